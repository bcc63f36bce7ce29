//! Agents' sessions. An input is one byte that picks the format, one that says where a first read ends, and the records.

use std::fs;

use threadkeep_model::{Cause, Message};
use threadkeep_sources::ReadError;
use threadkeep_testbed::formats::Format::{self, ReasonixFrames};
use threadkeep_testbed::formats::{Act, chat, log_formats};
use threadkeep_testbed::reader::{Home, Stored};

use crate::Target;

fn conversations() -> [Vec<Act>; 3] {
    let [prompt, reply] = [Act::Prompt, Act::Reply].map(|act| act("é😀 \"x\"\n".into()));
    [
        chat(&["a", "b", "a", "b"]),
        vec![prompt.clone(), Act::Tools(2), Act::Compact, reply.clone()],
        vec![prompt.clone(), Act::Interrupt, prompt.clone(), reply, Act::Rewind, prompt],
    ]
}

pub fn target(formats: &'static [Format]) -> Target {
    let seeds = (0..).zip(formats).flat_map(|(index, format)| {
        conversations().map(|acts| [vec![index, 128], format.texts(&acts).join(&b'\n')].concat())
    });
    let homes: Vec<_> = formats.iter().map(|&format| (format, Home::new(format.agent()))).collect();
    let check = move |input: &[u8]| {
        let [pick, cut, records @ ..] = input else { return };
        let (format, home) = &homes[usize::from(*pick) % homes.len()];
        format.save(&home.path, &records.split(|&byte| byte == b'\n').map(Vec::from).collect::<Vec<_>>());
        check(*format, home, *cut);
    };
    Target { seeds: seeds.collect(), check: Box::new(check) }
}

/// The bytes of `events.frames` itself, where the other target only varies what sound frames hold.
pub fn frames_target() -> Target {
    let seeds = conversations().map(|acts| [vec![128], ReasonixFrames.bytes(&acts)].concat());
    let home = Home::new(ReasonixFrames.agent());
    ReasonixFrames.save(&home.path, &[]);
    let check = move |input: &[u8]| {
        let [cut, frames @ ..] = input else { return };
        fs::write(ReasonixFrames.file(&home.path), frames).unwrap();
        check(ReasonixFrames, &home, *cut);
    };
    Target { seeds: seeds.into(), check: Box::new(check) }
}

/// Each session reads without a fault, is consistent, and is the same when it is read in two steps.
fn check(format: Format, home: &Home, cut: u8) {
    let discovery = home.discover();
    assert!(discovery.problems.iter().all(|problem| problem.cause != Cause::ReaderFault));
    let path = format.file(&home.path);
    for found in &discovery.sessions {
        let read = |stored: &mut Stored| match (stored.checkpoint.is_some(), home.read_into(found, stored)) {
            (_, Ok(())) => true,
            (_, Err(ReadError::Unreadable(problem))) if problem.cause != Cause::ReaderFault => false,
            (true, Err(ReadError::NeedsFullRead | ReadError::Rewritten)) => false,
            (_, Err(error)) => panic!("{error:?}"),
        };
        let (mut whole, mut grown) = (Stored::default(), Stored::default());
        if !read(&mut whole) {
            continue;
        }
        assert_consistent(&whole);
        if log_formats().any(|log| log == format) {
            let bytes = fs::read(&path).unwrap();
            fs::write(&path, &bytes[..bytes.len() * usize::from(cut) / 256]).unwrap();
            let has_start = read(&mut grown);
            fs::write(&path, &bytes).unwrap();
            if has_start && read(&mut grown) {
                let count = grown.messages.len().max(whole.messages.len());
                (0..count).for_each(|at| assert_eq!(grown.messages.get(at), whole.messages.get(at), "message {at}"));
            }
        }
    }
}

pub fn assert_consistent(stored: &Stored) {
    let is_sent = |id: &String| stored.messages.iter().any(|(message, _)| message.id == *id);
    assert!(stored.turns.values().all(|end| is_sent(&end.prompt_id) && is_sent(&end.last_message_id)));
    for (Message { id, parts, .. }, _) in &stored.messages {
        assert!(!id.is_empty());
        assert!(parts.iter().all(|part| part.arguments.iter().all(|it| part.text.get(it.start..it.end).is_some())));
    }
}
