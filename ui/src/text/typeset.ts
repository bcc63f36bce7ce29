import "temml/dist/Temml-Local.css";

import temml from "temml";

const MAX_LENGTH = 4000;

/** Replaces the content of `element`, and says whether it could. Links, images and styles in the TeX are refused. */
export function typeset(tex: string, element: HTMLElement, displayMode: boolean): boolean {
  element.replaceChildren();
  if (tex.length > MAX_LENGTH) return false;
  try {
    temml.render(tex, element, { displayMode, throwOnError: true, trust: false, maxSize: [20, 200], maxExpand: 500 });
    return true;
  } catch {
    return false;
  }
}
