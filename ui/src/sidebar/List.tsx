import { type ReactElement, type Ref, useEffect, useImperativeHandle, useMemo, useRef } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { focusOn, landmarks } from "../state/navigation";
import { useSelection } from "../state/selection";
import { type Lines, lineId, shownList } from "./lines";
import { handleListKey, moveCursor } from "./listKeys";

export interface ListHandle {
  /** Takes the focus, on the first line. */
  enter: () => void;
  reveal: (index: number) => void;
}

interface ListProps {
  ref?: Ref<ListHandle>;
  label: string;
  lines: Lines;
  lineHeight: number;
  /** Space at the top that something floats over. */
  inset?: number;
  /** The list goes back to its top when this changes. */
  resetKey?: string;
  onScroll?: (first: number, last: number) => void;
  children: (index: number) => ReactElement;
}

/** A virtualised tree with one tab stop. Sessions and search results both use it. */
export function List({ ref, label, lines, lineHeight, inset = 0, resetKey, onScroll, children }: ListProps) {
  const list = useRef<VirtualizerHandle>(null);
  const cursor = useSelection((selection) => selection.cursor?.index ?? -1);
  const hasCursor = cursor >= 0 && cursor < lines.length;
  const data = useMemo(() => ({ length: lines.length }), [lines]);

  useEffect(() => {
    if (resetKey !== undefined && list.current?.scrollOffset) list.current.scrollTo(0);
  }, [resetKey]);

  const reveal = (index: number) => {
    if (!list.current) return;
    const top = list.current.getItemOffset(index) - inset;
    if (top < list.current.scrollOffset) list.current.scrollToIndex(index, { offset: -inset });
    else list.current.scrollToIndex(index, { align: "nearest" });
  };
  useEffect(() => {
    shownList.current = { lines, reveal };
    return () => {
      shownList.current = undefined;
    };
  });
  useImperativeHandle(ref, () => ({
    reveal,
    enter() {
      focusOn("list");
      moveCursor(lines, Number.NEGATIVE_INFINITY, reveal);
    },
  }));

  return (
    <div
      id={landmarks.list}
      className="list"
      role="tree"
      tabIndex={0}
      aria-label={label}
      aria-multiselectable
      aria-activedescendant={hasCursor ? lineId(cursor) : undefined}
      onKeyDown={(event) => {
        if (event.target === event.currentTarget && handleListKey(event, lines, reveal)) event.preventDefault();
      }}
    >
      <Virtualizer
        ref={list}
        data={data}
        itemSize={lineHeight}
        keepMounted={hasCursor ? [cursor] : undefined}
        onScroll={(offset) => {
          const { current } = list;
          if (current) onScroll?.(current.findItemIndex(offset), current.findItemIndex(offset + current.viewportSize));
        }}
      >
        {(_, index) => children(index)}
      </Virtualizer>
    </div>
  );
}
