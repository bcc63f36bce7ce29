import { useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import { X } from "lucide-react";
import { queries } from "../api/queries";
import type { Lifecycle } from "../bindings";
import { focusWhenShown } from "../components/focus";
import { useWorkspaceName } from "../components/WorkspaceLabel";
import { AGENT_NAMES } from "../i18n/agents";
import { formatDate, formatNumber } from "../i18n/format";
import { isNarrowing, type ListFilter, setListFilter, useListFilter } from "../state/listing";
import { asLiteral } from "../text/display";

export function FilterChips() {
  const filter = useListFilter();
  const { agent, model, workspaceId, after } = filter;
  const workspace = useWorkspaceName(workspaceId);
  if (!isNarrowing(filter)) return null;
  return (
    <ul className="filter-chips" aria-label={t("listing.filters")}>
      {agent && <Chip name={AGENT_NAMES[agent]} without={{ agent: undefined }} />}
      {model && <Chip name={asLiteral(model)} without={{ model: undefined }} />}
      {workspaceId && <Chip name={workspace ?? t("menu.workspace")} without={{ workspaceId: undefined }} />}
      {typeof after === "number" && (
        <Chip name={formatDate(after, "date")} without={{ after: undefined, before: undefined }} />
      )}
    </ul>
  );
}

function Chip({ name, without }: { name: string; without: ListFilter }) {
  const remove = () => {
    setListFilter({ ...useListFilter.getState(), ...without });
    focusWhenShown("list");
  };
  return (
    <li>
      <button type="button" aria-label={t("listing.remove", { name })} onClick={remove}>
        <span className="truncate">{name}</span>
        <X />
      </button>
    </li>
  );
}

/** Says that a filter has matches in another view too, as the overview counts archived conversations. */
export function MatchCount({ view }: { view: Lifecycle }) {
  const filter = useListFilter();
  const { data: counts } = useQuery({
    ...queries.countsByActivity({ ...filter, lifecycle: view }, []),
    enabled: isNarrowing(filter),
  });
  return isNarrowing(filter) && !!counts?.[0] && <span className="match-count">{formatNumber(counts[0])}</span>;
}
