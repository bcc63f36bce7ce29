//! Reading a file as it grows ends where one read of the whole file does.

use std::ops::ControlFlow;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use threadkeep_model::{Message, Problem, TurnEnd, Usage};
use threadkeep_sources::{ReadError, Sink};

use crate::formats::{Act, Format, chat, log_formats};
use crate::support::Stored;

fn conversation(random: &mut StdRng, may_rewind: bool) -> Vec<Act> {
    let mut acts = Vec::new();
    for _ in 0..random.random_range(1..7) {
        // Few words, so that messages repeat.
        let word = |random: &mut StdRng| ["yes", "再来 🎉", "a \"b\"\n{c}"][random.random_range(0..3)].to_owned();
        acts.push(Act::Prompt(word(random)));
        for _ in 0..random.random_range(0..3) {
            acts.push(if random.random_bool(0.2) { Act::Compact } else { Act::Tools(random.random_range(1..4)) });
        }
        match random.random_range(0..6) {
            0 => acts.push(Act::Interrupt),
            1 => {}
            _ => acts.push(Act::Reply(word(random))),
        }
        acts.extend((may_rewind && random.random_bool(0.3)).then_some(Act::Rewind));
    }
    acts
}

/// Appends in random pieces, compares after each with a read from the start, and counts the full reads needed.
fn grow(format: Format, seed: u64, may_rewind: bool) -> usize {
    let random = &mut StdRng::seed_from_u64(seed);
    let bytes = format.bytes(&conversation(random, may_rewind));
    let (home, found) = format.emptied();
    let (mut grown, mut rest, mut full_reads) = (home.read(&found), &bytes[..], 0);
    while !rest.is_empty() {
        let mut length = random.random_range(1..=rest.len().min(900));
        if random.random_bool(0.3) {
            length = rest.iter().position(|&byte| byte == b'\n').unwrap_or(length).max(1);
        }
        home.append(format.path(), rest.split_off(..length).unwrap());
        full_reads += usize::from(home.sync(&found, &mut grown));
        let whole = home.read(&found);
        let view = |it: &Stored| format!("{:#?}", (&it.messages, it.ends(), &it.usage, &it.facts, &it.problems));
        assert_eq!(view(&grown), view(&whole), "{format:?}, seed {seed}, {} bytes to go", rest.len());
        assert_eq!(whole.problems, []);
    }
    assert!(!grown.messages.is_empty());
    full_reads
}

#[test]
fn any_increments_equal_one_read() {
    for format in log_formats() {
        for seed in 0..12 {
            grow(format, seed, true);
        }
    }
}

#[test]
fn ordinary_growth_needs_no_full_read() {
    // Records with neither ids nor times can only be told apart by counting from the start.
    for format in log_formats().filter(|format| ![Format::CodexBare, Format::ReasonixPlain].contains(format)) {
        // A legacy Reasonix log takes over from its cache when its first line arrives.
        let allowed = usize::from([Format::ReasonixList, Format::ReasonixGraph].contains(&format));
        (100..108).for_each(|seed| assert_eq!(grow(format, seed, false), allowed, "{format:?}, seed {seed}"));
    }
}

#[test]
fn a_checkpoint_is_small_and_holds_no_text() {
    let turn = [Act::Prompt("wombat".into()), Act::Tools(2), Act::Reply("wombat".into())];
    let acts: Vec<_> = turn.into_iter().cycle().take(300).collect();
    for format in log_formats() {
        let home = format.home(format.bytes(&acts));
        let mut stored = home.read_only();
        assert_eq!((stored.prompts().len(), stored.sent), (100, stored.messages.len()), "{format:?}");
        let checkpoint = String::from_utf8(stored.checkpoint.clone().unwrap()).unwrap();
        assert!(checkpoint.len() < 8000 && !checkpoint.contains("wombat"), "{format:?}: {checkpoint}");
        assert!(!home.sync(&home.only(), &mut stored));
        assert_eq!(stored.sent, 0, "{format:?}");
    }
}

#[test]
fn a_checkpoint_that_makes_no_sense_asks_for_a_full_read() {
    for format in log_formats() {
        let home = format.home(format.bytes(&chat(&["a"])));
        let mut stored = Stored { checkpoint: Some(b"[1]".into()), ..Stored::default() };
        assert!(matches!(home.read_into(&home.only(), &mut stored), Err(ReadError::NeedsFullRead)));
    }
}

#[test]
fn a_sink_can_stop_a_read() {
    struct Impatient(usize);
    impl Sink for Impatient {
        fn message(&mut self, _: Message) -> ControlFlow<()> {
            self.0 += 1;
            ControlFlow::Break(())
        }
        fn partial_message(&mut self, message: Message) -> ControlFlow<()> {
            self.message(message)
        }
        fn retract(&mut self, _: &str) {}
        fn turn_end(&mut self, _: TurnEnd) {}
        fn usage(&mut self, _: &str, _: Option<&str>, _: Usage) {}
        fn problem(&mut self, _: Problem) {}
    }
    for format in log_formats() {
        let (home, mut sink) = (format.home(format.bytes(&chat(&["a", "b", "c", "d"]))), Impatient(0));
        let outcome = home.source.read(&home.scope(), &home.only(), None, &mut sink);
        assert!(matches!(outcome, Err(ReadError::Stopped)) && sink.0 == 1, "{format:?}");
    }
}
