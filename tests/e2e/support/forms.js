// Dialogs that ask for paths and options, and the files that their tests need.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Key } from "webdriverio";
import { ClaudeSession } from "./agents.js";

export const PATH_FIELD = ".dialog .path-field input";
export const LISTED = ".listing-item";

/** Presses a dialog's button once it can be pressed. */
export function submit(app, label) {
  return app.click(".dialog-buttons button:not([aria-disabled=true])", label);
}

export function tick(app, label) {
  return app.click(".check-option label", label);
}

export function choose(app, label) {
  return app.click(".dialog [role=radio]", label);
}

export async function openPane(app, pane) {
  await app.press(Key.Ctrl, ",");
  await app.click(`[data-pane=${pane}]`);
}

export function makeFolder(home, name) {
  const folder = join(home, name);
  mkdirSync(folder, { recursive: true });
  return folder;
}

/** A Claude Code session of `turns`, recorded in `folder`. */
export function sessionIn(home, folder, turns) {
  const session = turns(new ClaudeSession(home, "any"));
  writeFileSync(session.path, readFileSync(session.path, "utf8").replaceAll("/projects/any", folder));
  return session;
}

/** WebDriver cannot drag from outside the window, so this hands the page the event that Tauri would. */
export function drop(app, paths) {
  return app.browser.execute(
    (payload) => {
      const listeners = window.__internal_unstable_listeners_object_id__["tauri://drag-drop"];
      for (const id of Object.getOwnPropertyNames(listeners))
        window.__TAURI_INTERNALS__.runCallback(listeners[id].handlerId, { payload });
    },
    { paths },
  );
}
