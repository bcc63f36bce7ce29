//! Tells what a person typed from what Reasonix added to it or sent in their name.

use std::borrow::Cow;

use threadkeep_model::MessageKind;

use crate::reading::tags;

const STEER: &str = "[Mid-turn steer queued by the user.";

const LEADING_BLOCKS: &[&str] = &[
    "active-goal",
    "autoresearch-runtime",
    "background-jobs",
    "capability-route",
    "context-budget",
    "execution-policy",
    "hook-context",
    "interrupted-turn-recovery",
    "memory-update",
    "reasoning-language",
    "response-language",
    "subagent-context",
    "workspace-context",
];
const TRAILING_BLOCKS: &[&str] = &["completion-contract", "delivery-runtime", "execution-policy", "memory-recall"];

const SUMMARY_OPENINGS: &[&str] =
    &["<compaction-summary>", "Summary of earlier conversation (", "Summary of the later conversation ("];

/// Old records have no `origin`, and these openings are all that marks a message as Reasonix's own.
const HOST_OPENINGS: &[&str] = &[
    "<reasoning-language>",
    "<session-context",
    "A tool failed. Use ",
    "Auto recovery has reached ",
    "Continue pursuing the active goal",
    "Goal signaled complete ",
    "Host final-answer ",
    "Host progress ",
    "No tool calls in recent turns.",
    "Plan approved — ",
    "The agent signaled goal ",
    "The current task list still ",
    "The following tools are unavailable in ",
    "The host could not confirm ",
    "The previous assistant response ",
    "The tool timed out or hit ",
    "This task has reached its ",
    "This turn ended with work ",
    "You are already in the executor ",
    "Your tool-call round limit (",
];

/// The kind and text of a message with the role `user`. `typed` is its text if the record kept that apart.
pub fn classify<'a>(origin: &str, content: &'a str, typed: Option<&'a str>) -> (MessageKind, Cow<'a, str>) {
    let text = typed.map_or_else(|| without_additions(content), |typed| typed.trim().into());
    if origin != "user" && tags::starts_with_any(&text, SUMMARY_OPENINGS) {
        let summary = tags::inner(&text, "compaction-summary").map(|summary| summary.trim().to_owned());
        (MessageKind::Compaction, summary.map_or(text, Cow::Owned))
    } else if origin == "host" || text.is_empty() || origin.is_empty() && tags::starts_with_any(&text, HOST_OPENINGS) {
        (MessageKind::Context, content.into())
    } else if tags::strip_leading(content, LEADING_BLOCKS).starts_with(STEER) {
        let words = text.strip_prefix(STEER).and_then(|rest| Some(rest.split_once(']')?.1.trim().to_owned()));
        (MessageKind::Instruction, words.map_or(text, Cow::Owned))
    } else {
        (MessageKind::Prompt, text)
    }
}

fn without_additions(content: &str) -> Cow<'_, str> {
    let text = tags::strip_leading(content, LEADING_BLOCKS);
    match compiled_source(text) {
        Some(source) => without_blocks(&source).to_owned().into(),
        None => without_blocks(text).into(),
    }
}

fn without_blocks(text: &str) -> &str {
    let text = tags::strip_trailing(tags::strip_leading(text, LEADING_BLOCKS), TRAILING_BLOCKS);
    text.strip_prefix("Referenced context:").map_or(text, |rest| tags::strip_leading(rest, &["file", "dir"]))
}

fn compiled_source(text: &str) -> Option<String> {
    let block = tags::leading(text).filter(|block| block.name == "memory-compiler-execution")?;
    let plan: serde_json::Value = serde_json::from_str(block.inner).unwrap_or_default();
    Some(plan["planner_ir"]["source_event"].as_str().unwrap_or(block.after).to_owned())
}

/// The project folder that Reasonix told the model about.
pub fn workspace(content: &str) -> Option<String> {
    let context = tags::starts_with_any(content, &["<session-context", "<subagent-context"]).then_some(content)?;
    let quoted = context.lines().find_map(|line| line.strip_prefix("Current workspace: "))?.trim();
    // Go's quoting agrees with JSON's but for control characters.
    Some(serde_json::from_str(quoted).unwrap_or_else(|_| quoted.trim_matches('"').to_owned()))
}
