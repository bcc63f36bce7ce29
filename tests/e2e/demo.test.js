import { expect, test } from "vitest";
import { writeDemoHome } from "../../scripts/demo/index.mjs";
import { useApp } from "./support/app.js";
import { ROW } from "./support/window.js";

const app = useApp(writeDemoHome);

test("the demo library reads without a problem", async () => {
  await app.find(".status-bar", "Up to date");
  await app.click(ROW);
  await app.find(".row");
  expect(app.rpc("list_problems").problems).toEqual([]);
  // `npm run screenshot` asks for this.
  if (!process.env.E2E_SCREENSHOT) return;
  const notice = await app.browser.$(".first-run > .icon-button");
  if (await notice.isExisting()) await notice.click();
  await app.click(".row button[aria-expanded]", "day.ts");
  await app.find("[class*=diff]");
  await app.centre("h1");
  // The driver waits for the next paint, which an idle page never makes.
  await app.browser.execute(() => {
    const corner = document.body.appendChild(document.createElement("div"));
    corner.style.cssText = "position: fixed; inset: 0 auto auto 0; width: 1px; height: 1px";
    corner.animate({ background: ["#80808001", "#80808002"] }, { duration: 200, iterations: Number.POSITIVE_INFINITY });
  });
  await app.browser.saveScreenshot(process.env.E2E_SCREENSHOT);
});
