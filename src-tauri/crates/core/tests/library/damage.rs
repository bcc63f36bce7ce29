//! Records as they really are, in every format of every agent, as the library then shows them.

use threadkeep_model::api::*;
use threadkeep_testbed::Home;
use threadkeep_testbed::formats::Format::{self, *};
use threadkeep_testbed::formats::{all_formats, chat};

use crate::app::{App, texts};

/// A home with one session in each format. Each begins with its format's name, which is then its title.
pub struct Everyone {
    pub home: Home,
    pub app: App,
}

pub fn records(format: Format, said: &[&str]) -> Vec<Vec<u8>> {
    format.texts(&chat(&[&[format!("{format:?}").as_str()], said].concat()))
}

impl Everyone {
    pub fn with(records: impl Fn(Format) -> Vec<Vec<u8>>) -> Self {
        let home = Home::default();
        all_formats().for_each(|format| format.save(home.path(), &records(format)));
        Self { app: App::synced(&home), home }
    }

    pub fn saying(said: &[&str]) -> Self {
        Self::with(|format| records(format, said))
    }

    pub fn session(&self, format: Format) -> SessionSummary {
        let sessions = self.app.list_sessions(ListSessions::default()).unwrap().sessions;
        assert_eq!(sessions.len(), all_formats().count());
        sessions.into_iter().find(|session| session.title == format!("{format:?}")).unwrap()
    }

    /// The messages after the first. A retracted one starts with `~`, and `?` marks an unreadable record.
    pub fn shown(&self, format: Format) -> Vec<String> {
        let messages = self.app.page(&self.session(format).target, 50, None).unwrap().messages;
        let marked =
            |(text, message): (String, &MessageView)| [Some(text), message.unreadable_after.then(|| "?".into())];
        texts(&messages).into_iter().zip(&messages).flat_map(marked).flatten().skip(1).collect()
    }
}

fn position(bytes: &[u8], word: &str) -> Option<usize> {
    bytes.windows(word.len()).position(|window| window == word.as_bytes())
}

fn replaced(record: &[u8], old: &str, new: &[u8]) -> Vec<u8> {
    position(record, old).map_or(record.into(), |at| [&record[..at], new, &record[at + old.len()..]].concat())
}

/// Passes the JSON of each record that holds the middle message through `spoil`.
#[track_caller]
fn check(spoil: impl Fn(&[u8]) -> Vec<u8>, expected: impl Fn(Format) -> Vec<&'static str>) {
    let spoiled = |record: Vec<u8>| match position(&record, "middle").and(position(&record, "{")) {
        Some(start) => [&record[..start], &spoil(&record[start..])].concat(),
        None => record,
    };
    let everyone =
        Everyone::with(|format| records(format, &["before", "middle", "after"]).into_iter().map(spoiled).collect());
    for format in all_formats() {
        assert_eq!(everyone.shown(format), expected(format), "{format:?}");
        assert_eq!(everyone.session(format).problems > 0, expected(format).contains(&"?"), "{format:?}");
    }
    everyone.app.assert_sound();
}

#[test]
fn a_bad_character_costs_only_itself() {
    let cases: [(&[u8], _); 3] =
        [(b"a\xFFb", "a\u{FFFD}b"), (br"a\ud83d", "a\u{FFFD}"), ("a\u{2028}b".as_bytes(), "a\u{2028}b")];
    for (written, read) in cases {
        check(|record| replaced(record, "middle", written), |_| vec!["before", read, "after"]);
    }
}

#[test]
fn white_space_and_unknown_fields_cost_nothing() {
    let clean = |_| vec!["before", "middle", "after"];
    check(|record| [record, b" \r\n\r"].concat(), clean);
    let deep = format!(r#","novelty":{}{}}}"#, "[".repeat(10_000), "]".repeat(10_000));
    check(|record| [&record[..record.len() - 1], deep.as_bytes()].concat(), clean);
}

#[test]
fn a_broken_record_is_counted_and_marked_in_its_place() {
    let marked = |_| vec!["before", "?", "after"];
    check(|record| record[..position(record, "middle").unwrap() + 3].into(), marked);
    check(|record| vec![0; record.len()], marked);
}

#[test]
fn a_record_that_is_gone_is_marked_in_its_place_where_the_format_numbers_them() {
    let is_kept = |record: &Vec<u8>| position(record, "middle").is_none();
    let everyone =
        Everyone::with(|format| records(format, &["before", "middle", "after"]).into_iter().filter(is_kept).collect());
    for format in all_formats() {
        let is_numbered = [ReasonixList, ReasonixV3].contains(&format);
        let expected = if is_numbered { &["before", "?", "after"][..] } else { &["before", "after"] };
        assert_eq!(everyone.shown(format), expected, "{format:?}");
    }
}

#[test]
fn nesting_past_the_limit_costs_one_record_at_most() {
    let nest = format!("{}{}", r#"[{"content":"#.repeat(10_000) + "0", "}]".repeat(10_000));
    let everyone = Everyone::with(|format| {
        let records = records(format, &["before", "middle", "after"]);
        records.iter().map(|record| replaced(record, "\"middle\"", nest.as_bytes())).collect()
    });
    for format in all_formats() {
        let mut shown = everyone.shown(format);
        shown.retain(|text| text != "?");
        assert_eq!(shown, ["before", "after"], "{format:?}");
    }
}

#[test]
fn a_broken_record_in_the_file_that_a_codex_fork_inherits_is_marked_in_its_place() {
    let home = Home::default();
    let mut parent = records(CodexPaginated, &["before", "middle", "after"]);
    parent.iter_mut().filter(|record| position(record, "middle").is_some()).for_each(|record| record.truncate(30));
    CodexPaginated.save(home.path(), &parent);
    let name = CodexPaginated.file(home.path()).file_stem().unwrap().to_str().unwrap().to_owned();
    let base = format!(
        r#""history_base":{{"thread_id":"{}","end_ordinal_exclusive":99,"end_byte_offset":0}},"cwd""#,
        &name[name.len() - 36..]
    );
    let mut fork = CodexLegacy.texts(&chat(&["own"]));
    fork[0] = replaced(&fork[0], "\"cwd\"", base.as_bytes());
    CodexLegacy.save(home.path(), &fork);

    let target = threadkeep_model::Target::by_path(CodexLegacy.file(home.path()).to_str().unwrap());
    let messages = App::open(&home).page(&target, 9, None).unwrap().messages;
    assert_eq!(texts(&messages), ["CodexPaginated", "before", "after", "own"]);
    assert_eq!(messages.iter().map(|it| it.unreadable_after).collect::<Vec<_>>(), [false, true, false, false]);
}
