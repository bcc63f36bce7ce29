// What the first screen does not need is one chunk, loaded once the list is painted. React's own `lazy` would hold
// each component back for 300 ms, even if it loads at once.
import type { ComponentType } from "react";
import { create } from "zustand";

type Chunk = typeof import("./chunk");

const useChunk = create<{ chunk?: Chunk; failure?: unknown }>(() => ({}));

export async function loadDeferred() {
  try {
    const chunk = await import("./chunk");
    useChunk.setState({ chunk });
    chunk.followMenus();
  } catch (failure) {
    useChunk.setState({ failure });
  }
}

/** Stands in for a component of the chunk, and renders nothing until that is there. */
function deferred<Name extends keyof Chunk>(name: Name): Chunk[Name] {
  return function Deferred(props: object) {
    const { chunk, failure } = useChunk();
    if (failure) throw failure;
    const Component = chunk?.[name] as ComponentType | undefined;
    return Component && <Component {...props} />;
  } as Chunk[Name];
}

export const ActionMenu = deferred("ActionMenu");
export const BundleDialog = deferred("BundleDialog");
export const ConfirmDialog = deferred("ConfirmDialog");
export const ContinueDialog = deferred("ContinueDialog");
export const DeleteDialog = deferred("DeleteDialog");
export const ExportDialog = deferred("ExportDialog");
export const FailuresDialog = deferred("FailuresDialog");
export const FirstRunNotice = deferred("FirstRunNotice");
export const ImportDialog = deferred("ImportDialog");
export const MainPane = deferred("MainPane");
export const MergeDialog = deferred("MergeDialog");
export const MoveDialog = deferred("MoveDialog");
export const OverviewPage = deferred("OverviewPage");
export const Palette = deferred("Palette");
export const ProblemsDialog = deferred("ProblemsDialog");
export const PutBackDialog = deferred("PutBackDialog");
export const Recovery = deferred("Recovery");
export const RelinkDialog = deferred("RelinkDialog");
export const ResumeDialog = deferred("ResumeDialog");
export const SearchResults = deferred("SearchResults");
export const Settings = deferred("Settings");
export const ShortcutSheet = deferred("ShortcutSheet");
export const SyntaxHelp = deferred("SyntaxHelp");
export const TitleEditor = deferred("TitleEditor");
export const TitlesDialog = deferred("TitlesDialog");
export const WorkspaceDialog = deferred("WorkspaceDialog");
