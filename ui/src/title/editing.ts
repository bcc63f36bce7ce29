import { create } from "zustand";
import { announce } from "../actions/operations";
import { showError } from "../actions/toasts";
import { errorCode } from "../api/errors";
import { refreshAfterChange } from "../api/follow";
import { commands, type SessionLink, type TitleSnapshot } from "../bindings";
import { rememberFocus } from "../components/focus";
import { sessionTitle } from "../i18n/format";

export type Place = "list" | "header";

interface Edit {
  /** Stays the same object for the whole edit. */
  session: SessionLink;
  place: Place;
  text: string;
  /** The title that the user saw, whose version a save must still find. */
  seen: Promise<TitleSnapshot>;
  isTouched: boolean;
  isSaving: boolean;
  /** The title that was saved elsewhere in the meantime. */
  conflict?: TitleSnapshot;
  returnFocus: () => void;
}

/** Kept outside the editor, whose row may move or scroll away while the user types. */
export const useEditing = create<{ edit?: Edit }>(() => ({}));

function update(session: SessionLink, change: Partial<Edit>) {
  useEditing.setState(({ edit }) => (edit?.session === session ? { edit: { ...edit, ...change } } : {}));
}

function finish(session: SessionLink) {
  const { edit } = useEditing.getState();
  if (edit?.session !== session) return;
  const hadFocus = document.activeElement?.closest("[data-title-editor]");
  useEditing.setState({ edit: undefined });
  if (hadFocus) edit.returnFocus();
}

export function startEditing({ targetKey, target, title }: SessionLink, place: Place) {
  const session = { targetKey, target, title };
  const seen = commands.titleSnapshot({ target });
  const edit = { session, place, seen, text: title, isTouched: false, isSaving: false, returnFocus: rememberFocus() };
  useEditing.setState({ edit });
  seen.then(
    (snapshot) => useEditing.getState().edit?.isTouched || update(session, { text: snapshot.title }),
    (error) => {
      showError(error);
      finish(session);
    },
  );
}

export function typeTitle(text: string) {
  const { edit } = useEditing.getState();
  if (edit) update(edit.session, { text, isTouched: true });
}

export function cancelEditing() {
  const { edit } = useEditing.getState();
  if (edit) finish(edit.session);
}

export function dismissConflict() {
  const { edit } = useEditing.getState();
  if (edit) update(edit.session, { conflict: undefined });
}

/** Saves over the title that the user saw, or over the one that a conflict showed. A failure keeps the text. */
export async function saveTitle() {
  const { edit } = useEditing.getState();
  if (!edit || edit.isSaving) return;
  const { session, text } = edit;
  const { target } = session;
  update(session, { isSaving: true });
  try {
    const expectedVersion = (edit.conflict ?? (await edit.seen)).titleVersion;
    const saved = await commands.setTitle({ target, title: text, expectedVersion });
    finish(session);
    announce("rename", { operationId: saved.operationId, changed: 1, failures: [] }, sessionTitle(saved));
  } catch (error) {
    const canAsk = errorCode(error) === "title_conflict" && useEditing.getState().edit?.session === session;
    if (canAsk) await commands.titleSnapshot({ target }).then((conflict) => update(session, { conflict }), showError);
    else showError(error);
    update(session, { isSaving: false });
  }
  refreshAfterChange();
}

/** Clicking away saves what was typed, as in a file manager. */
export function leaveEditor() {
  const { edit } = useEditing.getState();
  if (!edit || edit.conflict || edit.isSaving) return;
  if (edit.isTouched) void saveTitle();
  else finish(edit.session);
}
