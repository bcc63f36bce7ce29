//! A tool call in one line.

use crate::{Part, text};

const SUMMARY_CHARS: usize = 160;
/// The arguments that say best what a call does, most telling first.
const TELLING_ARGUMENTS: [&str; 10] =
    ["command", "cmd", "pattern", "query", "file_path", "filePath", "path", "url", "description", "prompt"];

impl Part {
    /// A call's command, path or query.
    pub fn call_summary(&self) -> String {
        let named = |name: &&str| self.arguments.iter().find(|argument| argument.name == **name);
        let value = TELLING_ARGUMENTS.iter().find_map(named).and_then(|argument| {
            // The text may be only the start of a long call.
            self.text.get(argument.start..argument.end.min(self.text.len()))
        });
        let patched = || {
            let mut headers = self.text.lines().filter(|line| line.starts_with("*** "));
            headers.find_map(|line| Some(line.split_once(" File: ")?.1))
        };
        text::one_line(value.or_else(patched).unwrap_or(&self.text), SUMMARY_CHARS)
    }
}
