//! Large tool results, which Claude Code moves to a side file and replaces by a preview.

use std::path::Path;

use threadkeep_model::{Part, PartKind, Problem};

use super::discover::SUBAGENTS;
use crate::Scope;
use crate::reading::files::{folder_of, optional, recorded_components};

pub const TOOL_RESULTS: &str = "tool-results";

/// Puts the whole output in place of a preview. Any other part is left as it is.
pub fn restore(scope: &Scope, transcript: &Path, part: &mut Part) -> Result<(), Problem> {
    let Some((session, name)) = recorded_place(part) else { return Ok(()) };
    let subagents =
        transcript.ancestors().take_while(|path| scope.contains(path)).find(|path| path.ends_with(SUBAGENTS));
    let own_folder = subagents.map_or_else(|| transcript.with_extension(""), |path| folder_of(path).to_owned());
    // The recorded path may be another machine's. A fork's names the session that it was copied from.
    let [own, original] = [&own_folder, &own_folder.with_file_name(session)].map(|at| at.join(TOOL_RESULTS).join(name));
    part.text = optional(scope.read_text(&own))?.map_or_else(|| scope.read_text(&original), Ok)?;
    Ok(())
}

/// The session and the file name in a preview's `…/<session>/tool-results/<name>`.
fn recorded_place(part: &Part) -> Option<(&str, &str)> {
    let preview = part.text.strip_prefix("<persisted-output>").filter(|_| part.kind == PartKind::ToolResult)?;
    let (_, path) = preview.trim_start().lines().next()?.split_once("saved to: ")?;
    let mut components = recorded_components(path.trim_end());
    let (name, _, session) = (components.next()?, components.next()?, components.next()?);
    let is_plain_name = |name: &str| Path::new(name).file_name().is_some_and(|last| last == name);
    Some((if is_plain_name(session) { session } else { "_" }, if is_plain_name(name) { name } else { "_" }))
}
