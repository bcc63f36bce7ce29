import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ClaudeSession, writeCodex } from "./support/agents.js";
import { useApp } from "./support/app.js";
import { choose, makeFolder, openPane, PATH_FIELD, submit, tick } from "./support/forms.js";

const app = useApp((home) => {
  new ClaudeSession(home, "shop").turn("A long one", Array.from({ length: 400 }, () => crypto.randomUUID()).join(" "));
  writeCodex(home, "shop", "Before the switch", "Done.");
});

const toggle = (label) => app.click(`[role=switch][aria-label^="${label}"]`);

test("the first run says what is kept, leads to the switch, and stays dismissed", async () => {
  await app.click(".first-run button", "Choose what is kept");
  await toggle("Keep Gemini CLI");
  await expect.poll(() => app.rpc("get_preferences").unkeptAgents).toEqual(["gemini-cli"]);
  await app.click(".dialog [data-dismiss]");
  await app.click(".first-run [aria-label=Dismiss]");
  await app.browser.refresh();
  await app.seeList().toContain("A long one");
  expect(await app.texts(".first-run")).toEqual([]);
});

test("start at login adds a background entry, and takes it away again", async () => {
  const entry = join(app.home, ".config/autostart/Threadkeep.desktop");
  await tick(app, "Start at login");
  const command = /^Exec=(\/[^ "]*threadkeep-desktop|"\/[^"]*threadkeep-desktop") --background$/m;
  await expect.poll(() => readFileSync(entry, "utf8")).toMatch(command);
  await openPane(app, "general");
  await app.click('[role=switch][aria-label="Start at login"][aria-checked=true]');
  await expect.poll(() => existsSync(entry)).toBe(false);
  await toggle("Show my titles");
  await expect.poll(() => app.rpc("get_preferences").deliverTitles).toBe(false);
});

test("a source that is off keeps what was read, and reads no more until it is on again", async () => {
  await openPane(app, "sources");
  await app.find(".settings-row:has([aria-label^='Read Codex'])", "1 conversation");
  await toggle("Read Codex");
  await app.find(".settings-row:has([aria-label^='Read Codex'])", "Off");
  writeCodex(app.home, "shop", "After the switch", "Done.");
  app.rpc("sync");
  expect(app.rpc("list_sessions", { agent: "codex" }).sessions).toMatchObject([{ title: "Before the switch" }]);
  await toggle("Read Codex");
  await app.seeList().toContain("After the switch");
});

test("a folder is added only if it holds the agent's conversations, and can be removed", async () => {
  const backup = makeFolder(app.home, "backup");
  writeCodex(backup, "old", "From the old laptop", "Done.");
  await openPane(app, "sources");
  await app.click(".settings-pane button", "Add a folder");
  await app.type(PATH_FIELD, backup);
  await submit(app, "Add");
  await app.find(".refusal", "holds no conversations");
  await choose(app, "Codex");
  await submit(app, "Add");
  await app.seeList().toContain("From the old laptop");
  await app.click(`[aria-label="Remove ${backup}/.codex"]`);
  await app.see(".settings-row").not.toContainEqual(expect.stringContaining(backup));
  await app.seeList().toContain("From the old laptop");
});

test("storage leads to the largest conversation", async () => {
  await openPane(app, "storage");
  await app.click(".large-session");
  await app.see("h1").toEqual(["A long one"]);
});
