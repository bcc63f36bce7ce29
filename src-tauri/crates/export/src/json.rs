//! One JSON object whose `messages` are `{role, content, ...}`, one to a line. Fields are named as in chat APIs,
//! which is also what an import reads.

use std::io::{Result, Write};

use serde::Serialize;
use serde_json::{Value, json};
use threadkeep_model::{Message, MessageKind, Part, PartKind, Role};

use crate::exporter::Document;
use crate::heading::{Heading, timestamp};

pub struct Json<W> {
    out: W,
    separator: &'static str,
}

#[derive(Serialize)]
struct Entry<'a> {
    role: Role,
    content: &'a str,
    id: &'a str,
    kind: MessageKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    timestamp: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    rewound: bool,
    #[serde(flatten)]
    extras: Extras<'a>,
}

#[derive(Default, Serialize)]
struct Extras<'a> {
    #[serde(skip_serializing_if = "String::is_empty")]
    reasoning_content: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    images: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_call_id: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_error: bool,
}

impl<W: Write> Json<W> {
    pub fn begin(mut out: W, heading: &Heading) -> Result<Self> {
        let facts = [
            ("title", json!(heading.title)),
            ("agent", json!(heading.agent)),
            ("project", json!(heading.project)),
            ("model", json!(heading.model)),
            ("created_at", json!(iso_time(heading.created_at))),
            ("updated_at", json!(iso_time(heading.updated_at))),
        ];
        writeln!(out, "{{")?;
        facts.iter().try_for_each(|(name, value)| writeln!(out, "  \"{name}\": {value},"))?;
        write!(out, "  \"messages\": [")?;
        Ok(Self { out, separator: "\n    " })
    }
}

impl<W: Write> Document for Json<W> {
    /// Each tool result is an entry of its own, so that its text is that entry's `content`.
    fn message(&mut self, message: Message, rewound: bool) -> Result<()> {
        let of = |kind| message.parts.iter().filter(move |part| part.kind == kind);
        let mut images: Vec<_> =
            of(PartKind::Image).map(|image| json!({ "media_type": image.name, "base64": image.text })).collect();
        let (text, mut entries) = (message.text(), Vec::new());
        let is_only_results =
            message.parts.iter().all(|part| matches!(part.kind, PartKind::ToolResult | PartKind::Image))
                && of(PartKind::ToolResult).next().is_some();
        if !is_only_results {
            let extras = Extras {
                reasoning_content: of(PartKind::Reasoning)
                    .map(|part| part.text.as_str())
                    .collect::<Vec<_>>()
                    .join("\n\n"),
                tool_calls: of(PartKind::ToolCall).map(call).collect(),
                images: std::mem::take(&mut images),
                ..Extras::default()
            };
            entries.push((message.kind, text.as_str(), extras));
        }
        for result in of(PartKind::ToolResult) {
            let (tool_call_id, images) = (result.call_id.as_deref(), std::mem::take(&mut images));
            let extras = Extras { tool_call_id, is_error: result.is_error, images, ..Extras::default() };
            entries.push((MessageKind::ToolOutput, &result.text, extras));
        }
        for (number, (kind, content, extras)) in (1..).zip(entries) {
            let id = if number == 1 { &message.id } else { &format!("{}#{number}", message.id) };
            let (timestamp, model) = (message.at.and_then(iso_time), message.model.as_deref());
            self.out.write_all(std::mem::replace(&mut self.separator, ",\n    ").as_bytes())?;
            let entry = Entry { role: kind.role(), content, id, kind, timestamp, model, rewound, extras };
            serde_json::to_writer(&mut self.out, &entry)?;
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.out.write_all(b"\n  ]\n}\n")?;
        self.out.flush()
    }
}

fn call(part: &Part) -> Value {
    let arguments = part.arguments.iter().map(|argument| {
        let text = part.text.get(argument.start..argument.end).unwrap_or_default();
        let parsed = argument.is_json.then(|| serde_json::from_str(text).ok()).flatten();
        (argument.name.clone(), parsed.unwrap_or_else(|| Value::from(text)))
    });
    let is_free_text = part.arguments.is_empty() && !part.text.is_empty();
    let input = if is_free_text { Value::from(part.text.as_str()) } else { arguments.collect() };
    json!({ "id": part.call_id, "name": part.name, "arguments": input })
}

fn iso_time(unix_milliseconds: i64) -> Option<String> {
    timestamp(unix_milliseconds).map(|time| time.to_string())
}
