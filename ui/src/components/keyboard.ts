type KeyEvent = Pick<KeyboardEvent, "key" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

export const IS_MAC = navigator.platform.startsWith("Mac");
const MAC_SYMBOLS: Record<string, string> = { Mod: "⌘", Alt: "⌥", Shift: "⇧", Delete: "⌫" };
const SYMBOLS: Record<string, string> = {
  Mod: "Ctrl",
  Delete: "Del",
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  Escape: "Esc",
};

/** The key belongs to an input method. WebKit ends the composition first, and leaves only key code 229 to tell. */
export function isComposing(event: Pick<KeyboardEvent, "isComposing" | "keyCode">): boolean {
  return event.isComposing || event.keyCode === 229;
}

/** Command on macOS, Ctrl elsewhere. */
export function hasMod(event: Pick<KeyEvent, "ctrlKey" | "metaKey">): boolean {
  return IS_MAC ? event.metaKey : event.ctrlKey;
}

/** The pressed keys as actions name them, such as `Mod+Shift+Z`. */
export function chordOf(event: KeyEvent): string {
  const named = IS_MAC && event.key === "Backspace" ? "Delete" : event.key;
  const key = named.length === 1 ? named.toUpperCase() : named;
  return [hasMod(event) && "Mod", event.altKey && "Alt", event.shiftKey && "Shift", key].filter(Boolean).join("+");
}

export function describeChord(chord: string): string {
  const keys = chord.split(/\+(?=.)/).map((key) => (IS_MAC && MAC_SYMBOLS[key]) || SYMBOLS[key] || key);
  return keys.join(IS_MAC ? "" : "+");
}
