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
  await app.centre("h1");
  await app.browser.saveScreenshot(process.env.E2E_SCREENSHOT);
});
