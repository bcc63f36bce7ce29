//! The wrappings that Codex puts around what a tool printed or changed.

use serde::Deserialize;
use serde_json::value::RawValue;
use threadkeep_model::text::head;

use crate::reading::json::{self, Fields, Text};
use crate::reading::{parts, tags};

const HEADERS: &[&str] = &["Script ", "Exit code: ", "Chunk ID: ", "Wall time"];
const HEADER_END: &str = "\nOutput:\n";
const MAX_HEADER: usize = 400;

/// Takes output out of the JSON that old versions put it in, and says whether the tool failed.
pub fn unwrap(output: &mut String) -> bool {
    #[derive(Deserialize)]
    struct Wrapped {
        output: String,
        metadata: Metadata,
    }
    #[derive(Deserialize)]
    struct Metadata {
        exit_code: i64,
    }
    if output.starts_with('{')
        && let Ok(wrapped) = serde_json::from_str::<Wrapped>(&json::decode(output.as_bytes()))
    {
        *output = wrapped.output;
        return wrapped.metadata.exit_code != 0;
    }
    output[..body_start(output)].lines().any(|line| {
        let code = line.strip_prefix("Exit code: ").or(line.strip_prefix("Process exited with code "));
        code.is_some_and(|code| code != "0") || line == "Script failed"
    })
}

/// Where the tool's own text starts, after a header with its exit code and duration.
pub fn body_start(output: &str) -> usize {
    let header = Some(head(output, MAX_HEADER)).filter(|header| tags::starts_with_any(header, HEADERS));
    header.and_then(|header| header.find(HEADER_END)).map_or(0, |at| at + HEADER_END.len())
}

/// Whether the model's copy of some output is of no use beside the whole of it.
pub fn adds_nothing(body: &str) -> bool {
    matches!(body, "" | "{}")
        || tags::starts_with_any(body, &["Warning: truncated output", "Total output lines: "])
        || body.contains(" truncated…")
}

/// A `FileChange`'s changes as one unified diff.
pub fn diff(changes: Option<&RawValue>) -> String {
    #[derive(Default, Deserialize)]
    #[serde(default, bound(deserialize = "'de: 'a"))]
    struct Change<'a> {
        r#type: Text<'a>,
        unified_diff: Text<'a>,
        content: Text<'a>,
        move_path: Text<'a>,
    }
    let changes = changes.and_then(|changes| serde_json::from_str::<Fields<Change>>(changes.get()).ok());
    let mut diff = String::new();
    for (path, change) in changes.into_iter().flat_map(|changes| changes.0) {
        let whole = |sign| change.content.lines().map(|line| format!("{sign}{line}\n")).collect::<String>();
        let count = change.content.lines().count();
        let file = match &*change.r#type {
            "add" => format!("--- /dev/null\n+++ {path}\n@@ -0,0 +1,{count} @@\n{}", whole('+')),
            "delete" => format!("--- {path}\n+++ /dev/null\n@@ -1,{count} +0,0 @@\n{}", whole('-')),
            _ => {
                let new_path = change.move_path.non_empty();
                format!("--- {path}\n+++ {}\n{}", new_path.as_ref().unwrap_or(&path), &*change.unified_diff)
            }
        };
        parts::push_line(&mut diff, file);
    }
    diff
}
