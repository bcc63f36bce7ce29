import { expect, test } from "vitest";
import css from "./tokens.css?raw";

function luminance(hex) {
  const [r, g, b] = hex.match(/\w\w/g).map((pair) => {
    const value = Number.parseInt(pair, 16) / 255;
    return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
  });
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}

test.each(["light", "dark"])("all text in the %s theme has AA contrast", (theme) => {
  const block = css.split(`[data-theme="${theme}"]`)[1].split("}")[0];
  const colours = Object.fromEntries([...block.matchAll(/--([\w-]+): #(\w{6});/g)].map(([, name, hex]) => [name, hex]));
  const named = (prefix) => Object.keys(colours).filter((name) => name.startsWith(prefix));
  const pairs = [
    ...named("ink").flatMap((ink) => named("surface").map((surface) => [ink, surface])),
    ...named("fill").map((fill) => ["on-fill", fill]),
    ["ink", "mark"],
  ];
  const isTooFaint = (pair) => {
    const [darker, lighter] = pair.map((name) => luminance(colours[name])).sort((a, b) => a - b);
    return (lighter + 0.05) / (darker + 0.05) < 4.5;
  };
  expect(pairs.length).toBeGreaterThan(50);
  expect(pairs.filter(isTooFaint)).toEqual([]);
});
