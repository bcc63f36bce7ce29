use threadkeep_model::MessageKind::{Compaction, Prompt, Reply, ToolOutput};
use threadkeep_model::{Agent, Message, Part, PartKind};
use threadkeep_sources::handback::LeftOut;

use crate::agents::{ALL, HandingBack, call, home, message, said};
use crate::continuing::{assert_paired, texts};
use crate::support::Stored;

fn step(number: usize, bytes: usize) -> [Message; 2] {
    let id = format!("c{number}");
    let output = format!("{number} {}", "字".repeat(bytes / 3));
    [message(Reply, vec![call(&id, "cat")]), message(ToolOutput, vec![Part::tool_result(id, output, false)])]
}

/// Fourteen of these fit.
fn turns(numbers: std::ops::Range<usize>) -> Vec<Message> {
    numbers.flat_map(|n| [&[said(Prompt, &format!("Task {n}"))], &step(n, 21_000)[..]].concat()).collect()
}

fn handed_over(agent: Agent, messages: &[Message]) -> (LeftOut, Stored) {
    let home = home(agent);
    let left_out = home.hand_over(messages, "seed").unwrap().left_out;
    let stored = home.read_only();
    assert_paired(&stored);
    assert!(stored.said().concat().len() < 310_000);
    (left_out, stored)
}

#[test]
fn a_history_that_fits_is_kept_whole_despite_a_compaction_or_a_long_output() {
    let messages = [turns(0..2), vec![said(Compaction, "So far")], turns(2..3), step(3, 90_000).into()].concat();
    for agent in ALL {
        let (left_out, stored) = handed_over(agent, &messages);
        assert_eq!(left_out, LeftOut { context: 1, ..LeftOut::default() });
        assert_eq!(texts(&stored, PartKind::ToolResult)[3].len(), 90_002);
    }
}

#[test]
fn a_long_history_starts_from_its_last_compaction() {
    let compaction = |text| vec![said(Compaction, text)];
    let messages = [turns(0..10), compaction("Older"), turns(10..20), compaction("So far"), turns(20..22)].concat();
    let (left_out, stored) = handed_over(Agent::ClaudeCode, &messages);
    assert!(left_out.starts_from_compaction && left_out.earlier_turns == 20);
    let first = "[Summary of the earlier conversation]\nSo far\n[End of the summary]\n\nTask 20";
    assert_eq!(texts(&stored, PartKind::Text), [first, "Task 21"]);
}

#[test]
fn a_compaction_in_the_middle_of_a_turn_keeps_its_prompt_and_later_steps() {
    let messages = [turns(0..20), vec![said(Compaction, "So far")], step(99, 0).into()].concat();
    let (_, stored) = handed_over(Agent::Codex, &messages);
    assert!(stored.prompts()[0].text().ends_with("Task 19"));
    assert_eq!(texts(&stored, PartKind::ToolResult), ["99 "]);
}

#[test]
fn without_a_compaction_whole_turns_go_and_the_first_prompt_says_so() {
    let (left_out, stored) = handed_over(Agent::GeminiCli, &turns(0..40));
    assert_eq!(left_out, LeftOut { earlier_turns: 26, ..LeftOut::default() });
    assert_eq!(stored.prompts()[0].text(), "[26 earlier turns were left out for length.]\n\nTask 26");
    assert_eq!(stored.prompts().len(), 14);
}

#[test]
fn one_huge_output_is_cut_rather_than_costing_turns() {
    let (left_out, stored) = handed_over(Agent::ClaudeCode, &[turns(0..3), step(3, 3_000_000).into()].concat());
    assert_eq!(left_out, LeftOut { shortened: 1, ..LeftOut::default() });
    assert!(texts(&stored, PartKind::ToolResult)[3].contains("bytes were left out for length"));
}

#[test]
fn one_huge_turn_keeps_its_prompt_and_its_last_steps() {
    let steps = (0..50).flat_map(|number| step(number, 21_000));
    let messages: Vec<_> = [said(Prompt, &"long ".repeat(200_000))].into_iter().chain(steps).collect();
    let (left_out, stored) = handed_over(Agent::Reasonix, &messages);
    assert_eq!(left_out, LeftOut { shortened: 2, ..LeftOut::default() });
    assert!(texts(&stored, PartKind::Text)[1].starts_with("[Earlier steps of this turn were left out"));
    assert!(texts(&stored, PartKind::ToolResult).last().unwrap().starts_with("49 "));
}
