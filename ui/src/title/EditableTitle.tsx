import type { ReactNode } from "react";
import { TitleEditor } from "../deferred";
import { type Place, useEditing } from "./editing";

/** Shows `children`, or the title editor while this session is being renamed in this place. */
export function EditableTitle(props: { targetKey: string; place: Place; children: ReactNode }) {
  const isEdited = useEditing(({ edit }) => edit?.session.targetKey === props.targetKey && edit.place === props.place);
  return isEdited ? <TitleEditor /> : props.children;
}
