import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { expect, test, vi } from "vitest";
import { TextField } from "./TextField";

test("Enter that confirms an input method's candidate does nothing else", () => {
  const save = vi.fn();
  const host = document.body.appendChild(document.createElement("div"));
  flushSync(() => createRoot(host).render(<TextField value="" onText={() => {}} onKeys={{ Enter: save }} />));
  const press = (init) =>
    host.firstChild.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true, ...init }));

  press({ isComposing: true });
  press({ keyCode: 229 });
  expect(save).not.toHaveBeenCalled();
  press({ keyCode: 13 });
  expect(save).toHaveBeenCalledOnce();
});
