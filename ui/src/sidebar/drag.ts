import { type Context, contextOfEntry, describeSubject } from "../actions/subject";
import { workspaceName } from "../i18n/format";
import { landmarks } from "../state/navigation";
import { usePreferences } from "../state/preferences";
import type { Entry } from "../state/selection";
import { type Drop, dropOn } from "./drop";
import type { Lines } from "./lines";

const THRESHOLD = 6;
const SCROLL_EDGE = 28;

type Point = Pick<PointerEvent, "clientX" | "clientY">;

/**
 * Turns a press into a drag once the pointer moves. Pointer events are used because Tauri's handler for dropped
 * files disables HTML drag and drop on Windows.
 */
export function watchForDrag(press: Point & { button: number }, lines: Lines, entry: Entry) {
  const isSearchResult = entry.session && entry.offset === undefined;
  if (press.button !== 0 || isSearchResult || usePreferences.getState().grouping !== "workspace") return;
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  let drag: ReturnType<typeof beginDrag> | undefined;

  const end = (shouldDrop: boolean) => {
    listening.abort();
    void drag?.end(shouldDrop);
  };
  const follow = (point: Point) => {
    const distance = Math.hypot(point.clientX - press.clientX, point.clientY - press.clientY);
    if (distance > THRESHOLD) drag ??= beginDrag(lines, contextOfEntry(entry));
    drag?.moveTo(point);
  };
  const cancelOnEscape = (event: KeyboardEvent) => {
    if (event.key !== "Escape") return;
    event.preventDefault();
    end(false);
  };
  window.addEventListener("pointermove", follow, options);
  window.addEventListener("pointerup", () => end(true), options);
  window.addEventListener("pointercancel", () => end(false), options);
  window.addEventListener("keydown", cancelOnEscape, options);
}

function beginDrag(lines: Lines, dragged: Context) {
  const { workspace, sessions } = dragged;
  const list = document.getElementById(landmarks.list);
  const ghost = document.body.appendChild(document.createElement("div"));
  ghost.className = "popup drag-ghost truncate";
  ghost.textContent = workspace ? workspaceName(workspace) : sessions ? describeSubject(sessions) : "";
  let point: Point = { clientX: -1, clientY: -1 };
  let marked: HTMLElement | null | undefined;
  let aimed: Promise<Drop | undefined> | undefined;

  const aim = async () => {
    const line = document.elementFromPoint(point.clientX, point.clientY)?.closest<HTMLElement>("[data-index]");
    const box = line?.getBoundingClientRect();
    const isLowerHalf = !!box && point.clientY > box.top + box.height / 2;
    const aiming = line
      ? dropOn(lines, Number(line.dataset.index), isLowerHalf, dragged).catch(() => undefined)
      : undefined;
    aimed = aiming;
    const drop = await aiming;
    if (aimed !== aiming || !ghost.isConnected) return;
    marked?.removeAttribute("data-drop");
    marked = line;
    if (drop) line?.setAttribute("data-drop", drop.mark);
  };

  const scrolling = setInterval(() => {
    const box = list?.getBoundingClientRect();
    if (!box || point.clientX > box.right) return;
    const past =
      Math.min(0, point.clientY - box.top - SCROLL_EDGE / 4) + Math.max(0, point.clientY - box.bottom + SCROLL_EDGE);
    if (past === 0) return;
    list?.scrollBy(0, past);
    void aim();
  }, 24);

  return {
    moveTo(to: Point) {
      point = to;
      ghost.style.translate = `${to.clientX + 14}px ${to.clientY + 12}px`;
      void aim();
    },
    async end(shouldDrop: boolean) {
      clearInterval(scrolling);
      ghost.remove();
      marked?.removeAttribute("data-drop");
      if (shouldDrop) (await aimed)?.run();
    },
  };
}
