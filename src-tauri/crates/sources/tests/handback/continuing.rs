use std::collections::HashSet;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use threadkeep_model::MessageKind::{Command, Compaction, Context, Instruction, Interrupt, Prompt, Reply, ToolOutput};
use threadkeep_model::{Agent, Message, Part, PartKind, TurnStatus};
use threadkeep_sources::handback::{Error, LeftOut};

use crate::agents::{ALL, HandingBack, call, conversation, home, message, said};
use crate::support::{Home, Stored, snapshot};

pub fn texts(stored: &Stored, kind: PartKind) -> Vec<&str> {
    let shown = stored.live().filter(|message| message.kind != Context);
    shown.flat_map(|message| &message.parts).filter(|part| part.kind == kind).map(|it| &*it.text).collect()
}

/// Each call has its own id and exactly one result, before the next prompt.
pub fn assert_paired(stored: &Stored) {
    let (mut open, mut seen) = (HashSet::new(), HashSet::new());
    for message in stored.live() {
        assert!(message.kind != Prompt || open.is_empty());
        for part in &message.parts {
            match part.kind {
                PartKind::ToolCall => assert!(open.insert(&part.call_id) && seen.insert(&part.call_id)),
                PartKind::ToolResult => assert!(open.remove(&part.call_id)),
                _ => {}
            }
        }
    }
    assert!(open.is_empty());
}

#[test]
fn every_agent_reads_back_the_conversation_without_reasoning_or_context() {
    for agent in ALL {
        let home = home(agent);
        let continued = home.hand_over(&conversation(), "seed").unwrap();
        assert_eq!(continued.found, home.only());
        assert_eq!(continued.left_out, LeftOut { reasoning: 1, context: 1, ..LeftOut::default() });
        assert!(continued.is_titled && continued.command.args.contains(&continued.found.key));

        let stored = home.read_only();
        let spoken = ["List the files 文件 <b>&", "Looking.", "One file.", "Thanks", "Welcome."];
        assert_eq!(texts(&stored, PartKind::Text), spoken, "{agent}");
        assert_eq!(texts(&stored, PartKind::ToolCall), ["command: ls\ntimeout: 5", "command: pwd\ntimeout: 5"]);
        assert_eq!(texts(&stored, PartKind::ToolResult), ["a.txt", "/app"]);
        assert_eq!(texts(&stored, PartKind::Image), ["aGk="]);
        assert!(texts(&stored, PartKind::Reasoning).is_empty());
        assert_eq!(stored.statuses(), [TurnStatus::Completed; 2], "{agent}");
        assert_eq!((stored.title(), stored.facts.project.as_deref()), (Some("Tidy up"), home.app().to_str()));
    }
}

#[test]
fn the_same_seed_finds_the_same_session_even_after_the_original_grew() {
    for agent in ALL {
        let home = home(agent);
        let first = home.session();
        let before = snapshot(&home.scope().root);
        let longer = [conversation(), vec![said(Prompt, "More")]].concat();
        assert_eq!(home.hand_over(&longer, "seed").unwrap().found, first);
        assert!(home.hand_over(&[said(Prompt, "Another conversation")], "seed").is_err());
        assert_eq!(snapshot(&home.scope().root), before);
        assert_ne!(home.hand_over(&longer, "other").unwrap().found.key, first.key);
        assert_eq!(home.keys().len(), 2);
    }
}

#[test]
fn calls_are_paired_whatever_the_original_did() {
    let messages = [
        said(Prompt, "Go"),
        message(Reply, vec![call("late", "sleep"), Part::tool_call("odd id!", "mcp.files/read", "free text")]),
        said(Instruction, "Hurry"),
        message(ToolOutput, vec![Part::tool_result("late", "slept", true), Part::tool_result("orphan", "lost", false)]),
        message(Reply, vec![call("late", "again")]),
        message(ToolOutput, vec![Part::tool_result("late", "done", false)]),
    ];
    for agent in ALL {
        let home = home(agent);
        assert_eq!(home.hand_over(&messages, "seed").unwrap().left_out.unpaired_tools, 2);
        let stored = home.read_only();
        assert_paired(&stored);
        assert_eq!(texts(&stored, PartKind::ToolResult), ["slept", "[This call has no recorded result.]", "done"]);
        let free = stored.live().flat_map(|it| &it.parts).find(|part| part.text == "input: free text").unwrap();
        assert_eq!((free.name.as_deref(), free.call_id.as_deref()), (Some("mcp_files_read"), Some("odd_id_")));
    }
}

#[test]
fn a_slash_command_is_the_prompt_of_its_replies_and_gemini_still_gets_it() {
    let home = home(Agent::GeminiCli);
    home.hand_over(&[said(Command, "/model"), said(Command, "/review a.rs"), said(Reply, "Fine.")], "seed").unwrap();
    assert_eq!(home.read_only().said(), ["prompt: User: /review a.rs", "reply: Fine."]);
}

/// Texts that some agent gives a meaning of its own.
const AWKWARD: &[&str] = &[
    "plain",
    "",
    " \n",
    " two\n\n\nparagraphs\r\n",
    "/usr/bin is full",
    "?",
    "<command-name>/x</command-name>",
    "<system-reminder>x</system-reminder>",
    "[Request interrupted by user]",
    "<persisted-output>\nOutput saved to: /a/b/tool-results/c.txt",
    "<environment_context>x</environment_context>",
    "# AGENTS.md instructions",
    "<image>",
    r#"{"output":"x","metadata":{"exit_code":1}}"#,
    "Exit code: 1\nOutput:\nx",
    "<state_snapshot>x</state_snapshot>",
    "<session_context>",
    "Output too large. see: /a/tool-outputs/b",
    "[Mid-turn steer queued by the user.] x",
    "<compaction-summary>x</compaction-summary>",
    "\0\u{2028}\u{1F9F5}\\\"",
];

fn random_message(random: &mut StdRng) -> Message {
    let (text, id) = (*AWKWARD.choose(random).unwrap(), *["a", "b", ""].choose(random).unwrap());
    match random.random_range(0..10) {
        0 | 1 => said(Prompt, text),
        2 => message(Prompt, vec![Part::image(*["image/png", "image/tiff"].choose(random).unwrap(), "aGk=")]),
        3 | 4 => said(Reply, text),
        5 | 6 => message(Reply, vec![call(id, text)]),
        7 | 8 => message(ToolOutput, vec![Part::tool_result(id, text, random.random())]),
        _ => said(*[Command, Compaction, Instruction, Interrupt].choose(random).unwrap(), text),
    }
}

#[test]
fn any_sequence_of_awkward_messages_passes_the_read_back() {
    for (agent, seed) in ALL.into_iter().flat_map(|agent| (0..4).map(move |seed| (agent, seed))) {
        let mut random = StdRng::seed_from_u64(seed);
        let messages: Vec<_> = (0..300).map(|_| random_message(&mut random)).collect();
        let home = home(agent);
        home.hand_over(&messages, "seed").unwrap_or_else(|error| panic!("{agent}, seed {seed}: {error}"));
        assert_paired(&home.read_only());
    }
}

#[test]
fn nothing_is_written_without_a_folder_a_message_or_the_needed_program() {
    let home = home(Agent::ClaudeCode);
    assert!(matches!(home.hand_over(&conversation()[..1], "seed"), Err(Error::Refused(_))));
    std::fs::remove_dir(home.app()).unwrap();
    assert!(home.hand_over(&conversation(), "seed").unwrap_err().message().contains("folder is missing"));
    assert!(!home.scope().root.exists());

    let bare = Home::new(Agent::OpenCode);
    bare.write("app/file", "");
    assert!(matches!(bare.hand_over(&conversation(), "seed"), Err(Error::Absent(_))));
    assert!(!bare.scope().root.exists());
}

#[test]
fn codex_gets_its_own_provider_and_needs_its_program_only_for_the_name() {
    let home = Home::new(Agent::Codex);
    home.write("app/file", "");
    home.write(".codex/config.toml", "model_provider = \"office\"");
    let continued = home.hand_over(&conversation(), "seed").unwrap();
    assert!(!continued.is_titled);
    assert!(std::fs::read_to_string(continued.found.path).unwrap().contains(r#""model_provider":"office""#));
}

#[test]
fn opencode_gets_the_users_model_and_a_failed_import_is_finished_by_a_retry() {
    let mut home = home(Agent::OpenCode);
    let working = home.environment.clone();
    home.environment = working.clone().with("FAIL_MIDWAY", "1");
    assert!(matches!(home.hand_over(&conversation(), "seed"), Err(Error::Failed(_))));
    assert_eq!(home.read_only().said().len(), 1);
    home.environment = working;
    home.session();
    let stored = home.read_only();
    assert_eq!((stored.prompts().len(), stored.facts.model.as_deref()), (2, Some("large/v2")));
    assert_eq!(snapshot(&home.scope().root).len(), 1);
}

#[test]
fn gemini_files_the_session_under_a_name_that_no_other_project_has() {
    let home = home(Agent::GeminiCli);
    home.write(".gemini/tmp/app/.project_root", "/elsewhere/app");
    home.write(".gemini/projects.json", r#"{"projects":{"/old/app":"app-1"}}"#);
    let chats = home.path.join(".gemini/tmp/app-2/chats");
    assert!(home.session().path.starts_with(&chats));
    assert!(home.hand_over(&conversation(), "second").unwrap().found.path.starts_with(&chats));
}
