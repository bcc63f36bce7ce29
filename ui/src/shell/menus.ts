import { Menu, type SubmenuOptions } from "@tauri-apps/api/menu";
import { t } from "i18next";
import { toast } from "sonner";
import type { Action } from "../actions/action";
import { choiceHeading, everyAction, labelOf, type MenuName, menuOf, resolveAction } from "../actions/catalogue";
import { ACTIONS } from "../actions/registry";
import { contextOfFocus } from "../actions/shortcuts";
import { IS_MAC } from "../components/keyboard";
import { en } from "../i18n/en";
import { useListFilter } from "../state/listing";
import { usePreferences } from "../state/preferences";

type Items = NonNullable<SubmenuOptions["items"]>;

const SEPARATOR = { item: "Separator" } as const;

/** Items stay enabled, since what applies changes with every move of the focus. One that does not apply says why. */
function choose(action: Action) {
  const focused = document.activeElement ?? document.body;
  const isCovered = focused.closest("[role=dialog], [role=alertdialog]") && !["zoom", "quit"].includes(action.group);
  const { run, reason } = resolveAction(action, contextOfFocus(focused));
  if (run && !isCovered) run();
  else toast(isCovered ? t("unavailable.covered") : reason, { id: "unavailable" });
  // The system ticks or unticks an item by itself.
  if (action.checked) update(true);
}

/** A menu takes its keys before the page sees them, so it only gets those that mean the same everywhere. */
function acceleratorOf({ id, keys: [chord] = [], global }: Action): string | undefined {
  const isShared = ACTIONS.some((other) => other.id !== id && chord && other.keys?.includes(chord));
  return global && !isShared ? chord?.replace("Mod", "CmdOrCtrl") : undefined;
}

function itemOf(action: Action) {
  const item = { text: labelOf(action), accelerator: acceleratorOf(action), action: () => choose(action) };
  return action.checked ? { ...item, checked: action.checked() } : item;
}

/** On macOS, text fields only get their editing keys through these. */
function editingItems(): Items {
  const names = IS_MAC ? (Object.keys(en.editing) as (keyof typeof en.editing)[]) : (["Cut", "Copy", "Paste"] as const);
  return [SEPARATOR, ...names.map((item) => ({ item, text: t(`editing.${item}`) }))];
}

function submenu(name: MenuName): SubmenuOptions {
  const actions = everyAction().filter((action) => menuOf(action) === name && !(IS_MAC && action.id === "quit"));
  const groups = [...new Set(actions.map((action) => action.group))].sort(
    (a, b) => Number(a === "quit") - Number(b === "quit"),
  );
  const items = groups.flatMap((group, index): Items => {
    const [text, members] = [choiceHeading(group), actions.filter((action) => action.group === group).map(itemOf)];
    if (text) return [{ text, items: members }];
    return index > 0 ? [SEPARATOR, ...members] : members;
  });
  return { text: t(`menu.${name}`), items: name === "edit" ? [...items, ...editingItems()] : items };
}

function menuBar(): Items {
  const menus = (Object.keys(en.menu) as MenuName[]).map(submenu);
  const application: Items = [{ item: { About: null } }, SEPARATOR, { item: "Hide" }, { item: "Quit" }];
  return IS_MAC ? [{ text: document.title, items: application }, ...menus] : menus;
}

let shown = "";
let updates: Promise<Menu | undefined> = Promise.resolve(undefined);

function update(isForced = false) {
  const state = JSON.stringify([t("menu.file"), ACTIONS.map((action) => action.checked?.())]);
  if (state === shown && !isForced) return;
  shown = state;
  updates = updates.then(async (previous) => {
    const menu = await Menu.new({ items: menuBar() });
    await menu.setAsAppMenu();
    await previous?.close();
    return menu;
  });
}

/** Keeps the native menus in the window's language, with the right items ticked. */
export function followMenus() {
  update();
  for (const store of [usePreferences, useListFilter]) store.subscribe(() => update());
}
