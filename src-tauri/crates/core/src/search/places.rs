//! Which text of a message a search looks at.

use std::ops::Range;

use threadkeep_model::api::SearchRole;
use threadkeep_model::{Message, Part, PartKind};

#[derive(Clone, Copy, PartialEq)]
pub struct Places {
    pub role: Option<SearchRole>,
    pub tool_output: bool,
    /// Only the paths and commands of tool calls.
    pub touched_files: bool,
}

impl Places {
    pub const ALL: Self = Self { role: None, tool_output: true, touched_files: false };

    /// The stretches of a message that count, each with its part and where in that it starts.
    pub(super) fn stretches(self, message: &Message) -> Vec<Stretch<'_>> {
        let mut stretches = Vec::new();
        for (index, part) in message.parts.iter().enumerate() {
            let is_tool = matches!(part.kind, PartKind::ToolCall | PartKind::ToolResult);
            let counts = match part.kind {
                PartKind::Image => false,
                kind if self.touched_files => kind == PartKind::ToolCall,
                PartKind::ToolResult if !self.tool_output => false,
                _ => self.role.is_none_or(|role| (role == SearchRole::Tool) == is_tool),
            };
            let ranges = if self.touched_files { naming_files(part) } else { Vec::from_iter(Some(0..part.text.len())) };
            let texts =
                ranges.into_iter().filter(|_| counts).filter_map(|range| Some((range.start, part.text.get(range)?)));
            stretches.extend(texts.map(|(start, text)| Stretch { part: index, start, text }));
        }
        stretches
    }
}

#[derive(Clone, Copy)]
pub struct Stretch<'a> {
    pub part: usize,
    pub start: usize,
    pub text: &'a str,
}

/// A call's path and command arguments, and the header lines of a patch; not the text that it writes.
fn naming_files(call: &Part) -> Vec<Range<usize>> {
    let names_a_file =
        |name: &str| ["path", "file", "command", "cmd"].iter().any(|word| name.to_lowercase().contains(word));
    let arguments = call
        .arguments
        .iter()
        .filter(|argument| names_a_file(&argument.name))
        .map(|argument| argument.start..argument.end);
    let lines =
        call.text.split_inclusive('\n').scan(0, |at, line| Some((std::mem::replace(at, *at + line.len()), line)));
    let headers = lines.filter(|(_, line)| ["*** ", "--- ", "+++ "].iter().any(|mark| line.starts_with(mark)));
    arguments.chain(headers.map(|(start, line)| start..start + line.len())).collect()
}
