import "./sidebar.css";
import "./list.css";

import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { ArrowUpDown, ListFilter } from "lucide-react";
import { Tabs } from "radix-ui";
import { useEffect, useRef } from "react";
import { ActionButtons, MenuButton } from "../actions/ActionButtons";
import { type Subject, selectedSubject } from "../actions/subject";
import { onHint } from "../api/follow";
import { queries } from "../api/queries";
import type { Lifecycle } from "../bindings";
import { SearchResults } from "../deferred";
import { SearchBox } from "../search/SearchBox";
import { useListFilter } from "../state/listing";
import { showView, useNavigation } from "../state/navigation";
import { usePreferences } from "../state/preferences";
import { deselect, useSelection } from "../state/selection";
import { FilterChips, MatchCount } from "./FilterChips";
import type { ListHandle } from "./List";
import { Resizer } from "./Resizer";
import { SessionList } from "./SessionList";
import { StatusBar } from "./StatusBar";

const VIEWS: Lifecycle[] = ["active", "archived", "trashed"];
const LEAVING_HINTS = ["session_archived", "session_restored", "session_deleted"];

export function Sidebar() {
  const view = useNavigation((navigation) => navigation.view);
  const isSearching = useNavigation((navigation) => navigation.query !== "");
  const width = usePreferences((preferences) => preferences.sidebarWidth);
  const list = useRef<ListHandle>(null);
  useEffect(
    () =>
      onHint(
        ({ method, params }) => LEAVING_HINTS.includes(method) && "targetKey" in params && deselect(params.targetKey),
      ),
    [],
  );

  return (
    <Tabs.Root asChild value={view} onValueChange={(value) => showView(value as Lifecycle)}>
      <nav className="sidebar" style={{ width }} aria-label={t("sidebar.label")}>
        <header className="sidebar-top">
          <SearchBox onLeave={() => list.current?.enter()} />
          <ActionButtons ids={["newChat"]} context={{}} />
          <MenuButton context={{ place: "list" }} groups={["library", "undo"]} />
        </header>
        <div className="views-bar">
          <Tabs.List className="views" aria-label={t("view.label")}>
            {VIEWS.map((name) => (
              <Tabs.Trigger key={name} value={name} data-view={name}>
                {t(`view.${name}`)}
                {name === "archived" && !isSearching && <MatchCount view={name} />}
              </Tabs.Trigger>
            ))}
          </Tabs.List>
          {!isSearching && <MenuButton icon={ListFilter} label={t("listing.filter")} groups={["agent"]} />}
          {!isSearching && (
            <MenuButton icon={ArrowUpDown} label={t("listing.arrange")} groups={["grouping", "sorting"]} />
          )}
        </div>
        {!isSearching && <FilterChips />}
        <Tabs.Content className="sidebar-body" value={view} tabIndex={-1}>
          {isSearching ? (
            <SearchResults key={view} ref={list} view={view} />
          ) : (
            <SessionList key={view} ref={list} view={view} />
          )}
        </Tabs.Content>
        <SelectionBar view={view} />
        <StatusBar />
        <Resizer />
      </nav>
    </Tabs.Root>
  );
}

function SelectionBar({ view }: { view: Lifecycle }) {
  const isMany = useSelection((selection) => selection.all || selection.rows.size > 1);
  return isMany && <ManySelected view={view} />;
}

function ManySelected({ view }: { view: Lifecycle }) {
  // The subject is made from both of these.
  useSelection();
  useQuery(queries.workspaces(view, useListFilter()));
  const sessions = selectedSubject();
  if (!sessions) return null;
  return (
    <div className="selection-bar">
      <span className="truncate grow" role="status">
        {describeSelection(sessions)}
      </span>
      <ActionButtons
        ids={["aiTitle", "move", "restore", "archive", "delete", "purge", "clearSelection"]}
        context={{ sessions }}
      />
    </div>
  );
}

function describeSelection({ count, selection }: Subject): string {
  if (count !== undefined) return t("sidebar.selected", { count });
  const except = selection.except?.length;
  return except ? t("sidebar.allResultsBut", { count: except }) : t("sidebar.allResults");
}
