use jiff::tz::TimeZone;
use threadkeep_export::Exporter;
use threadkeep_model::api::{ExportFormat, ExportOptions, SessionSummary};
use threadkeep_model::{Agent, Lifecycle, Message, MessageKind, Part};

/// Keys are put together here, so that no scanner takes this source for a leak.
pub fn key(prefix: &str, length: usize) -> String {
    prefix.chars().chain("a1B2c3D4e5F6g7H8i9J0".chars().cycle().take(length)).collect()
}

pub fn session(title: &str) -> SessionSummary {
    SessionSummary {
        target_key: "key".into(),
        target: Default::default(),
        agent: Agent::ClaudeCode,
        source_path: None,
        title: title.into(),
        title_version: None,
        title_origin: None,
        preview: String::new(),
        project: Some("/work/shop".into()),
        workspace_id: "w1".into(),
        topic_id: None,
        model: None,
        user_messages: 1,
        usage: Default::default(),
        bytes: 0,
        created_at: 1_700_000_000_000,
        updated_at: 1_700_000_060_000,
        lifecycle: Lifecycle::Active,
        lifecycle_generation: "0".into(),
        pinned: false,
        source_missing: false,
        can_chat: false,
        can_put_back: false,
        problems: 0,
        parent: None,
    }
}

pub fn message(kind: MessageKind, parts: impl Into<Vec<Part>>) -> Message {
    Message::new("m", kind, Some(1_700_000_000_000), parts.into())
}

pub fn reply(text: &str) -> Message {
    message(MessageKind::Reply, [Part::text(text)])
}

pub fn result(call_id: &str, output: &str) -> Message {
    message(MessageKind::ToolOutput, [Part::tool_result(call_id, output, false)])
}

pub fn call(call_id: &str, tool: &str, arguments: &[(&str, &str, bool)]) -> Message {
    let mut part = Part::tool_call(call_id, tool, "");
    arguments.iter().for_each(|&(name, value, is_json)| part.push_argument(name, value, is_json));
    message(MessageKind::Reply, [part])
}

/// The document, and how many secrets were masked in it.
pub fn export_with(format: ExportFormat, options: ExportOptions, title: &str, messages: &[Message]) -> (String, u32) {
    let mut out = Vec::new();
    let mut exporter = Exporter::begin(&mut out, &session(title), format, options, &TimeZone::UTC).unwrap();
    messages.iter().for_each(|message| exporter.message(message.clone(), false).unwrap());
    let masked = exporter.finish().unwrap();
    (String::from_utf8(out).unwrap(), masked)
}

pub fn export(format: ExportFormat, title: &str, messages: &[Message]) -> String {
    export_with(format, ExportOptions::default(), title, messages).0
}

/// Text made of the pieces that Markdown and HTML give a meaning.
pub fn tangle(random: &mut impl rand::Rng) -> String {
    const PIECES: &[&str] = &[
        "\n",
        "\n",
        "\n\n",
        " ",
        "    ",
        "\t",
        "\r",
        "`",
        "``",
        "```",
        "````",
        "~~~",
        "\\",
        "> ",
        "- ",
        "1. ",
        "|",
        "|-|-|\n",
        "!",
        "[",
        "]",
        "(",
        ")",
        "[x]",
        "[x]: ",
        "[^n]: ",
        "<",
        ">",
        "\"",
        "*",
        "#",
        "é",
        "word",
        "<img src=//host.test/a>",
        "<script>",
        "</pre>",
        "<!--",
        "<div>",
        "![a](http://host.test/a.png)",
        "javascript:go()",
        "[a](javascript:go())",
        "<javascript:go()>",
        "http://host.test/",
        "\x1b[31m",
    ];
    let count = rand::RngExt::random_range(random, 1..14);
    (0..count).map(|_| *rand::seq::IndexedRandom::choose(PIECES, random).unwrap()).collect()
}
