import { t } from "i18next";
import { Ellipsis } from "lucide-react";
import { type ComponentProps, type MouseEvent, useEffect, useState } from "react";
import { showError } from "../actions/toasts";
import { IconButton } from "../components/Button";
import { hasMod } from "../components/keyboard";
import { focusOn, useNavigation } from "../state/navigation";
import { type Entry, isSelected, trackEntry, useSelection } from "../state/selection";
import { startEditing } from "../title/editing";
import { watchForDrag } from "./drag";
import { choose, type Lines, lineId, toggleCollapsed } from "./lines";
import { openEntryMenu } from "./listKeys";

interface LineProps extends ComponentProps<"div"> {
  lines: Lines;
  index: number;
  entry: Entry;
}

/** The editor's popover is a portal, so its events bubble to the line too. */
const isOnControl = (event: MouseEvent) => (event.target as Element).closest("button, [data-title-editor]");

/** One line of the list, with everything that the pointer can do to it. */
export function Line({ lines, index, entry, children, ...props }: LineProps) {
  const selected = useSelection((selection) => !!entry.session && isSelected(selection, entry.key));
  const isCursor = useSelection((selection) => selection.cursor?.index === index);
  const isOpen = useNavigation((navigation) => navigation.opened?.link.targetKey === entry.key);
  // Most lines only ever scroll past, and their button would be a third of their cost.
  const [wasPointedAt, setPointedAt] = useState(false);
  useEffect(() => trackEntry(index, entry), [index, entry]);

  const showMenu = (anchor: DOMRect) => {
    focusOn("list");
    useSelection.setState({ cursor: { index, entry } });
    openEntryMenu(anchor, entry);
  };

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: The tree has the keyboard.
    <div
      id={lineId(index)}
      role="treeitem"
      aria-selected={selected}
      aria-current={isOpen}
      data-index={index}
      data-cursor={isCursor || undefined}
      onPointerEnter={() => setPointedAt(true)}
      onPointerDown={(event) => !isOnControl(event) && watchForDrag(event, lines, entry)}
      onClick={(event) => {
        if (isOnControl(event)) return;
        choose(lines, index, entry, { range: event.shiftKey, toggle: hasMod(event) }).catch(showError);
        if (!entry.session) toggleCollapsed(entry.key);
      }}
      onDoubleClick={(event) =>
        entry.session && !isOnControl(event) && !hasMod(event) && startEditing(entry.session, "list")
      }
      onContextMenu={(event) => {
        if (isOnControl(event)) return;
        event.preventDefault();
        showMenu(new DOMRect(event.clientX, event.clientY));
      }}
      {...props}
    >
      {children}
      {(wasPointedAt || isCursor) && (
        <IconButton
          icon={Ellipsis}
          label={t("common.more")}
          tabIndex={-1}
          aria-haspopup="menu"
          onClick={(event) => showMenu(event.currentTarget.getBoundingClientRect())}
        />
      )}
    </div>
  );
}
