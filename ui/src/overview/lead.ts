import { showError } from "../actions/toasts";
import { queries, queryClient } from "../api/queries";
import { focusWhenShown } from "../components/focus";
import { type ListFilter, setListFilter } from "../state/listing";
import { setQuery, showView } from "../state/navigation";
import { usePreferences } from "../state/preferences";

/** Lists a mark's conversations in the sidebar: in the archive, if that is where they all are. */
export async function leadTo(filter: ListFilter) {
  try {
    const workspaces = await queryClient.fetchQuery(queries.workspaces("active", filter));
    const holding = workspaces.filter(({ sessions }) => sessions > 0).map(({ workspaceId }) => workspaceId);
    usePreferences.setState(({ collapsed }) => ({ collapsed: collapsed.filter((id) => !holding.includes(id)) }));
    setQuery("");
    setListFilter(filter);
    showView(holding.length > 0 ? "active" : "archived");
    focusWhenShown("list");
  } catch (error) {
    showError(error);
  }
}
