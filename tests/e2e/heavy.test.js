// Without its guard, each of these holds the window for between seconds and hours. Time is not measured: the tests
// check the bounds that keep it short, and that the window goes on answering.
import { expect, test } from "vitest";
import { ClaudeSession } from "./support/agents.js";
import { useApp } from "./support/app.js";
import { HEAVY, image, png } from "./support/heavy.js";

const app = useApp((home) => {
  for (const [title, write] of Object.entries(HEAVY)) write(new ClaudeSession(home, "shop").turn(title));
  const list = `${"- a *long* list with $x^2$\n".repeat(300)}\nStill here`;
  new ClaudeSession(home, "shop").turn("After a hard one", "[*a ".repeat(15_000)).turn("Go on", list);
  new ClaudeSession(home, "shop").prompt([{ type: "text", text: "A photograph" }, image(png(4000, 3000))]);
});

async function open(title) {
  await app.press("Control", "k");
  await app.type(".palette-field input", title);
  await app.click(".palette-list [role=option]", title);
  await app.see("h1").toEqual([title]);
  await app.find(".row");
}

function measure() {
  const history = document.querySelector(".history");
  const words = history.textContent.match(/[^ \n]{1000,}/g) ?? [];
  return {
    hasFewElements: history.querySelectorAll("*").length < 20_000,
    hasLittleText: history.textContent.length < 1_000_000,
    hasCostlyWord: words.some((word) => /[\u0301\u05d0]/.test(word)),
    images: history.querySelectorAll("img").length,
  };
}

test.each(Object.keys(HEAVY))("%s: what is laid out is bounded", async (title) => {
  await open(title);
  if ((await app.texts(".fold")).length > 0) {
    await app.click(".fold button");
    await app.find(".fold-body .call > *");
  }
  await app.see(".row :is(.loading-state, div.picture)").toEqual([]);
  await app.centre(".conversation-header h1");
  const bounded = { hasFewElements: true, hasLittleText: true, hasCostlyWord: false, images: 0 };
  expect(await app.browser.execute(measure)).toEqual(bounded);
});

test("text that defeats the parser does not keep other text from being formatted", async () => {
  await open("After a hard one");
  await app.see(".markdown li em").toHaveLength(300);
  await app.see(".markdown li math").toHaveLength(300);
  await expect.poll(() => app.isInSight("Still here")).toBe(true);
});

test("what was held back is a click away", async () => {
  await open("Many parts");
  await app.click(".prompt > button", "Show more");
  const before = (await app.texts(".prompt .plain")).length;
  await app.click(".more button");
  await expect.poll(async () => (await app.texts(".prompt .plain")).length).toBeGreaterThan(before);

  await open("A large image");
  await app.click(".more button", "Show image");
  await app.find("img.picture");
  await open("A photograph");
  await app.find("img.picture");
});
