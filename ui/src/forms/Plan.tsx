import "./forms.css";

import { t } from "i18next";
import type { ReactNode } from "react";
import { VList } from "virtua";
import { errorMessage } from "../api/errors";
import type { Failure } from "../bindings";
import { sessionTitle } from "../i18n/format";
import { asLiteral } from "../text/display";

/** Up to this many, a list takes only the height that it needs. */
const SHORT = 30;

interface ListingProps<Item> {
  title: string;
  items: Item[];
  children: (item: Item) => ReactNode;
}

/** Everything that an action touches, however much that is. */
export function Listing<Item>({ title, items, children }: ListingProps<Item>) {
  if (items.length === 0) return null;
  const row = (item: Item, index: number) => (
    <div key={index} className="listing-item">
      {children(item)}
    </div>
  );
  const scroller = { className: "listing-items selectable", role: "group", "aria-label": title, tabIndex: 0 };
  return (
    <div className="labelled listing">
      <span aria-hidden>{title}</span>
      {items.length > SHORT ? (
        <VList data={items} style={{ height: 150 }} {...scroller}>
          {row}
        </VList>
      ) : (
        <div {...scroller}>{items.map(row)}</div>
      )}
    </div>
  );
}

export function FileListing({ title, files }: { title: string; files: string[] }) {
  return (
    <Listing title={title} items={files}>
      {(path) => <code>{asLiteral(path)}</code>}
    </Listing>
  );
}

export function FailureListing({ failures, title }: { failures: Failure[]; title?: string }) {
  return (
    <Listing title={title ?? t("form.filesStay", { count: failures.length })} items={failures}>
      {(failure) => (
        <>
          <bdi>{sessionTitle(failure)}</bdi>
          <span className="muted">{errorMessage(failure.error)}</span>
        </>
      )}
    </Listing>
  );
}
