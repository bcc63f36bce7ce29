import type { PointerEvent, ReactNode } from "react";
import { TitlingMark } from "../ai/Busy";
import type { SessionLink } from "../bindings";
import { sessionTitle } from "../i18n/format";
import { EditableTitle } from "./EditableTitle";

/** A title in the sidebar. It gets a tooltip only when it is cut off. */
export function RowTitle({ session, children }: { session: SessionLink; children?: ReactNode }) {
  const explain = ({ currentTarget: name }: PointerEvent<HTMLElement>) => {
    name.title = name.scrollWidth > name.clientWidth ? sessionTitle(session) : "";
  };
  return (
    <div className="line-title">
      <EditableTitle targetKey={session.targetKey} place="list">
        <span className="truncate name" onPointerEnter={explain}>
          {children || sessionTitle(session)}
        </span>
      </EditableTitle>
      <TitlingMark targetKey={session.targetKey} />
    </div>
  );
}
