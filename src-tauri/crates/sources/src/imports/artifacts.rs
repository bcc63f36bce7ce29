//! Claude.ai records a document as a first version and edits to it. Replaying them gives the text that the user saw.

use std::collections::HashMap;

use threadkeep_model::{Part, PartKind};

use super::draft::Step;
use crate::reading::parts;

/// Each edit searches the whole document.
const MAX_DOCUMENT_BYTES: usize = 4 << 20;

struct Document {
    text: String,
    last_edit: Option<String>,
}

/// Adds each edited document's final text to the result of its last edit on the live branch.
pub fn show_final_texts(steps: &mut [Step]) {
    let mut documents = HashMap::new();
    for step in steps.iter_mut().filter(|step| step.is_live) {
        let failed: Vec<_> = step
            .parts_mut(PartKind::ToolResult)
            .filter(|result| result.is_error)
            .map(|result| result.call_id.clone())
            .collect();
        for call in step.parts_mut(PartKind::ToolCall).filter(|call| !failed.contains(&call.call_id)) {
            apply(&mut documents, call);
        }
    }
    let mut texts: HashMap<_, _> =
        documents.into_values().filter_map(|document| Some((document.last_edit?, document.text))).collect();
    for result in steps.iter_mut().filter(|step| step.is_live).flat_map(|step| step.parts_mut(PartKind::ToolResult)) {
        if let Some(text) = result.call_id.as_ref().and_then(|id| texts.remove(id)) {
            parts::push_line(&mut result.text, text);
        }
    }
}

fn apply(documents: &mut HashMap<String, Document>, call: &Part) -> Option<()> {
    let argument = |names: &[&str]| {
        let argument = call.arguments.iter().find(|argument| !argument.is_json && names.contains(&&*argument.name))?;
        Some(&call.text[argument.start..argument.end])
    };
    matches!(call.name.as_deref()?, "artifacts" | "create_file" | "str_replace" | "Write" | "Edit").then_some(())?;
    let name = argument(&["id", "path", "file_path"])?;
    let Some(old) = argument(&["old_str", "old_string"]).filter(|old| !old.is_empty()) else {
        let text = argument(&["content", "file_text"])?.to_owned();
        documents.insert(name.to_owned(), Document { text, last_edit: None });
        return Some(());
    };
    let document = documents.get_mut(name).filter(|document| document.text.len() <= MAX_DOCUMENT_BYTES)?;
    let new = argument(&["new_str", "new_string"]).unwrap_or_default();
    let is_everywhere =
        call.arguments.iter().any(|flag| flag.name == "replace_all" && &call.text[flag.start..flag.end] == "true");
    let count = if is_everywhere { MAX_DOCUMENT_BYTES / new.len().max(1) } else { 1 };
    *document = Document { text: document.text.replacen(old, new, count), last_edit: call.call_id.clone() };
    Some(())
}
