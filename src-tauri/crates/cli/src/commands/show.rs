//! `show`: a conversation from its start, page by page, so that memory stays flat.

use std::io::Write;

use console::style;
use threadkeep_model::api::*;
use threadkeep_model::{MessageKind, PartKind, text};

use super::gather;
use crate::context::{Context, Outcome};
use crate::terminal;

const FOLDED_CHARS: usize = 100;

#[derive(clap::Args)]
pub struct Show {
    pub session: String,
    /// Only the last N messages
    #[arg(long, value_name = "N")]
    pub last: Option<u32>,
    /// Print reasoning, tool calls and their output in full
    #[arg(long)]
    pub full: bool,
    /// Also print what the agent injected
    #[arg(long)]
    pub context: bool,
}

pub fn conversation(context: &Context, show: &Show) -> Outcome {
    let target = context.target(&show.session)?;
    let session = context.client.get_session(TargetParams { target: target.clone() })?;
    let mut out = std::io::BufWriter::new(std::io::stdout().lock());
    if context.json {
        write!(out, r#"{{"session":{},"messages":["#, terminal::json(&session)?)?;
    } else {
        let facts = [Some(session.agent.name()), session.model.as_deref(), session.project.as_deref()];
        let facts = terminal::line(&facts.into_iter().flatten().collect::<Vec<_>>().join(" · "));
        writeln!(out, "{}\n{}", style(terminal::line(&session.title)).bold(), style(facts).dim())?;
    }

    let window =
        HistoryWindowParams { target, include_context: Some(show.context), limit: Some(100), ..Default::default() };
    let message_id = show.last.map(|count| nth_from_end(context, &window, count)).transpose()?.flatten();
    let mut next = Some(HistoryWindowParams { message_id, direction: Some(Direction::Newer), ..window.clone() });
    let (mut is_first, mut speaker) = (true, "");
    while let Some(params) = next.take() {
        let page = context.client.history_window(params)?;
        next = page.newer.map(|cursor| HistoryWindowParams { cursor: Some(cursor), ..window.clone() });
        for mut message in page.messages {
            for part in &mut message.parts {
                if part.kind == PartKind::Text || (part.kind != PartKind::Image && (show.full || context.json)) {
                    complete(context, &window.target, part)?;
                }
            }
            if context.json {
                write!(out, "{}{}", if std::mem::take(&mut is_first) { "" } else { "," }, terminal::json(&message)?)?;
            } else {
                write_message(&mut out, &message, show.full, &mut speaker)?;
            }
        }
    }
    if context.json {
        writeln!(out, "]}}")?;
    }
    Ok(out.flush()?)
}

fn nth_from_end(context: &Context, window: &HistoryWindowParams, count: u32) -> Outcome<Option<String>> {
    let (mut ids, _) = gather(count, |limit, cursor| {
        let page =
            context.client.history_window(HistoryWindowParams { limit: Some(limit), cursor, ..window.clone() })?;
        Ok((page.messages.into_iter().rev().map(|message| message.id).collect(), page.older))
    })?;
    Ok(ids.pop())
}

fn complete(context: &Context, target: &Target, part: &mut PartView) -> Outcome {
    let Some(capability) = part.content.take() else { return Ok(()) };
    let mut params =
        ReadContent { target: target.clone(), capability, offset: Some(part.text.len() as u64), limit: None };
    while params.offset.is_some() {
        let content = context.client.read_content(params.clone())?;
        part.text.push_str(&content.text);
        params.offset = content.next_offset;
    }
    Ok(())
}

fn write_message(out: &mut impl Write, message: &MessageView, full: bool, speaker: &mut &str) -> std::io::Result<()> {
    let name = match message.kind {
        _ if message.retracted => "Rewound",
        MessageKind::Prompt | MessageKind::Instruction => "You",
        MessageKind::Reply | MessageKind::ToolOutput => "Assistant",
        MessageKind::Command => "Command",
        MessageKind::Context => "Context",
        MessageKind::Compaction => "Compacted",
        MessageKind::Interrupt => "Interrupted",
        MessageKind::Failure => "Failed",
    };
    if std::mem::replace(speaker, name) != name || message.kind == MessageKind::Prompt {
        let time = message.at.map(terminal::time).unwrap_or_default();
        writeln!(out, "\n{}  {}", style(name).cyan().bold(), style(time).dim())?;
    }
    for part in &message.parts {
        let label = match part.kind {
            PartKind::Text => {
                writeln!(out, "{}", terminal::block(part.text.trim_end()))?;
                continue;
            }
            PartKind::Reasoning => "thinking",
            PartKind::ToolCall => part.name.as_deref().unwrap_or("tool"),
            PartKind::ToolResult if part.is_error => "error",
            PartKind::ToolResult => "output",
            PartKind::Image => "image",
        };
        let label = format!("  [{}]", terminal::line(label));
        if full {
            writeln!(out, "{}\n{}", style(label).dim(), terminal::block(part.text.trim_end()))?;
        } else {
            let folded = text::one_line(&terminal::block(part.summary.as_ref().unwrap_or(&part.text)), FOLDED_CHARS);
            writeln!(out, "{}", style(format!("{label} {folded}")).dim())?;
        }
    }
    Ok(())
}
