import "temml/dist/Temml-Local.css";

import temml from "temml";

const MAX_LENGTH = 4000;
/** A short formula can use its own macros to grow without bound. */
const DEFINES_MACRO = /\\([egx]?def|(future)?let|(new|renew|provide)command)(?![a-zA-Z])/;

/** Replaces the content of `element`, and says whether it could. Links, images and styles in the TeX are refused. */
export function typeset(tex: string, element: HTMLElement, displayMode: boolean): boolean {
  element.replaceChildren();
  if (tex.length > MAX_LENGTH || DEFINES_MACRO.test(tex)) return false;
  try {
    temml.render(tex, element, { displayMode, throwOnError: true, trust: false, maxSize: [20, 200], maxExpand: 500 });
    return true;
  } catch {
    return false;
  }
}
