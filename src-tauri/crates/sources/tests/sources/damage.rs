//! Files as they really are, for every reader.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;
use threadkeep_model::Cause;
use threadkeep_sources::ReadError;

use crate::formats::{Act, Format, LINE_FORMATS, chat, log_formats};
use crate::support::{Stored, lines};

const TEXTS: [&str; 6] = ["one", "two", "three", "four", "five", "six"];
const CLEAN: [&str; 6] = ["prompt: one", "reply: two", "prompt: three", "reply: four", "prompt: five", "reply: six"];

/// Reads the conversation in each line-based format after `spoil` has changed its text.
fn check(spoil: impl Fn(&str) -> Vec<u8>, expect: impl Fn(Stored, Format)) {
    for format in LINE_FORMATS {
        let clean = lines(&format.records(&chat(&TEXTS)));
        expect(format.home(spoil(&clean)).read_only(), format);
    }
}

fn reads_clean(spoil: impl Fn(&str) -> String) {
    check(
        |text| spoil(text).into(),
        |stored, format| {
            assert_eq!(stored.said(), CLEAN, "{format:?}");
            assert_eq!(stored.problems, [], "{format:?}");
        },
    );
}

fn each_line_with(text: &str, word: &str, change: impl Fn(&str) -> String) -> String {
    text.split_inclusive('\n').map(|line| if line.contains(word) { change(line) } else { line.to_owned() }).collect()
}

fn without(lost: &str) -> Vec<&'static str> {
    CLEAN.into_iter().filter(|said| !said.ends_with(lost)).collect()
}

#[test]
fn other_ways_of_saving_lines_change_nothing() {
    reads_clean(|text| format!("\u{FEFF}{text}"));
    reads_clean(|text| text.replace('\n', "\r\n"));
    reads_clean(|text| format!("\n{}", text.replace('\n', "\n\n \t\n")));
    reads_clean(|text| text.trim_end().to_owned());
    reads_clean(|text| format!("\u{FEFF}{}", text.replace('\n', "")));
    reads_clean(|text| text.replacen('\n', "", 2));
}

#[test]
fn ids_do_not_depend_on_how_lines_are_saved() {
    for format in LINE_FORMATS {
        let text = lines(&format.records(&chat(&["yes", "ok", "yes", "ok"])));
        let [plain, respaced] = [text.clone(), text.replace('\n', "\r\n\r\n")].map(|it| format.home(it).read_only());
        assert_eq!((plain.messages.len(), plain.messages), (4, respaced.messages), "{format:?}");
    }
}

#[test]
fn bad_characters_cost_only_themselves() {
    let cases: [(&[u8], &str); 6] = [
        (b"\xFFx\xC3", "\u{FFFD}x\u{FFFD}"),
        (br"\ud83d", "\u{FFFD}"),
        (br"\uDE00\ud83d\ud83d\ude00", "\u{FFFD}\u{FFFD}😀"),
        (br"\\ud83d", r"\ud83d"),
        ("\u{2028}x".as_bytes(), "\u{2028}x"),
        (br"\u0000x", "\0x"),
    ];
    for (written, read) in cases {
        let spoil = |text: &str| text.split("our").map(str::as_bytes).collect::<Vec<_>>().join(written);
        check(spoil, |stored, format| {
            assert_eq!(stored.said(), CLEAN.map(|said| said.replace("our", read)), "{format:?}");
            assert_eq!(stored.problems, []);
        });
    }
}

#[test]
fn a_run_of_nul_bytes_is_reported_and_hides_nothing() {
    for after in ["", "\n"] {
        check(
            |text| each_line_with(text, "three", |line| format!("{}{after}{line}", "\0".repeat(500))).into(),
            |stored, format| {
                assert_eq!(stored.said(), CLEAN, "{format:?}");
                assert!(stored.causes().contains(&Cause::BrokenRecord));
            },
        );
    }
}

#[test]
fn a_record_torn_anywhere_loses_only_itself() {
    for (after, step) in [("", 3), ("\n", 17), ("\0\0\0", 23)] {
        for kept in (1..200).step_by(step) {
            let tear = |line: &str| format!("{}{after}", &line[..kept.min(line.len() - 2)]);
            check(
                |text| each_line_with(text, "four", tear).into(),
                |stored, format| {
                    assert_eq!(stored.said(), without("four"), "{format:?} torn after {kept} bytes");
                    assert!(stored.problems.iter().all(|it| it.cause == Cause::BrokenRecord && it.line > Some(1)));
                    assert_ne!(stored.problems, []);
                },
            );
        }
    }
}

#[test]
fn a_broken_first_line_hides_nothing_else() {
    check(
        |text| format!("{}\n{text}", &text[..25]).into(),
        |stored, format| {
            assert_eq!(stored.said(), CLEAN, "{format:?}");
            assert_eq!(stored.problems.iter().map(|problem| problem.line).collect::<Vec<_>>(), [Some(1)]);
        },
    );
}

#[test]
fn a_missing_record_is_not_taken_for_a_rewind() {
    check(
        |text| each_line_with(text, "four", |_| String::new()).into(),
        |stored, format| assert_eq!(stored.said(), without("four"), "{format:?}"),
    );
}

#[test]
fn a_cycle_of_parents_loses_nothing() {
    for (format, field) in [(Format::Claude, "parentUuid"), (Format::ReasonixGraph, "parent")] {
        for (child, parent) in [(0, 5), (2, 3), (3, 3)] {
            let mut records = format.records(&chat(&TEXTS));
            records[child][field] = records[parent].get("uuid").unwrap_or(&records[parent]["id"]).clone();
            assert_eq!(format.home(lines(&records)).read_only().said(), CLEAN, "{format:?}");
        }
    }
}

#[test]
fn a_repeated_id_appears_once() {
    let have_ids = [
        Format::Claude,
        Format::CodexPaginated,
        Format::CodexLegacy,
        Format::ReasonixList,
        Format::ReasonixGraph,
        Format::ReasonixV3,
        Format::GeminiLog,
    ];
    for format in have_ids {
        let text = each_line_with(&lines(&format.records(&chat(&TEXTS))), "three", |line| line.repeat(2));
        assert_eq!(format.home(text).read_only().said(), CLEAN, "{format:?}");
    }
}

#[test]
fn unknown_kinds_and_fields_are_skipped() {
    let unknown = json!({"type": "novelty", "message": "words", "payload": [1], "attachment": 3});
    reads_clean(|text| each_line_with(text, "four", |line| format!("{line}{unknown}\n")));
    reads_clean(|text| text.replace("}\n", &format!(",\"novelty\":{}{}}}\n", "[".repeat(5000), "]".repeat(5000))));
}

#[test]
fn odd_timestamps_cost_no_message() {
    for odd in ["null", "\"yesterday\"", "0", "{}", "\"0001-01-01T00:00:00Z\"", "1e300"] {
        for format in LINE_FORMATS {
            let text = lines(&format.records(&chat(&TEXTS)));
            let pieces = text.split("\"2026-").enumerate().map(|(n, piece)| &piece[if n == 0 { 0 } else { 16 }..]);
            let stored = format.home(pieces.collect::<Vec<_>>().join(odd)).read_only();
            assert_eq!((stored.said(), stored.facts.updated_at), (CLEAN.map(String::from).into(), None), "{format:?}");
        }
    }
}

#[test]
fn times_are_read_in_each_spelling() {
    for time in [
        json!(1_780_000_000),
        json!(1_780_000_000_000_i64),
        json!("2026-05-28T22:26:40+02:00"),
        json!("2026-05-28 20:26:40"),
    ] {
        let record = json!({"type": "user", "timestamp": time, "message": {"content": "Hi"}});
        assert_eq!(
            Format::Claude.home(lines(&[record])).read_only().facts.created_at,
            Some(1_780_000_000_000),
            "{time}"
        );
    }
}

#[test]
fn any_change_but_growth_is_noticed() {
    // The changed word lies outside the windows that a checkpoint's fingerprint covers.
    let random = &mut StdRng::seed_from_u64(1);
    let padding: String = (0..9000).map(|_| random.random_range('a'..='z')).collect();
    for format in log_formats() {
        let with = |word| format.bytes(&chat(&[&padding, word, &padding]));
        let (before, same_size) = (with("left"), with("lift"));
        let longer = format.bytes(&chat(&["Something else", &padding, &padding, &padding]));
        for (changed, is_replaced) in
            [(&same_size[..], false), (&before[..100], false), (&longer, false), (&before, true)]
        {
            let home = format.home(&before);
            let (found, path) = (home.only(), home.path.join(format.path()));
            let mut stored = home.read(&found);
            let written = home.write(if is_replaced { "new" } else { format.path() }, changed);
            fs::rename(written, &path).unwrap();
            File::options()
                .write(true)
                .open(path)
                .unwrap()
                .set_modified(SystemTime::now() + Duration::from_secs(9))
                .unwrap();
            assert!(matches!(home.read_into(&found, &mut stored), Err(ReadError::Rewritten)), "{format:?}");
        }
    }
}

#[test]
fn a_line_far_longer_than_any_buffer_is_read_whole() {
    let long = "line\n".repeat(300_000) + ".";
    for format in LINE_FORMATS {
        let stored = format.home(format.bytes(&chat(&["a", &long, "b"]))).read_only();
        assert!(stored.said() == ["prompt: a", &format!("reply: {long}"), "prompt: b"], "{format:?}");
    }
}

#[test]
fn a_line_over_the_limit_is_skipped() {
    let text = lines(&Format::Claude.records(&chat(&["a", "b"])));
    let (first, second) = text.split_once('\n').unwrap();
    let home = Format::Claude.home(format!("{first}\n"));
    File::options().write(true).open(home.only().path).unwrap().set_len(257 << 20).unwrap();
    home.append(Format::Claude.path(), format!("\n{second}"));
    let stored = home.read_only();
    assert_eq!(stored.said(), ["prompt: a", "reply: b"]);
    assert_eq!(stored.causes(), [Cause::RecordTooLarge]);
}

#[test]
fn scrambled_bytes_never_panic_or_hide_what_precedes_them() {
    let mut acts = chat(&["first", "second", "third"]);
    acts.extend([Act::Tools(2), Act::Compact, Act::Interrupt, Act::Prompt("é😀\n".into()), Act::Reply("x".into())]);
    for format in log_formats() {
        let (clean, safe) = (format.bytes(&acts), format.bytes(&acts[..2]).len());
        let home = format.home("");
        for seed in 0..60 {
            let (random, mut bytes) = (&mut StdRng::seed_from_u64(seed), clean.clone());
            for _ in 0..random.random_range(1..6) {
                let at = random.random_range(safe..bytes.len());
                bytes[at] = *b"{}[]\"\\\n\0:,9\xFF".get(random.random_range(0..16)).unwrap_or(&random.random());
            }
            home.write(format.path(), bytes);
            assert_eq!(home.read(&home.discover().sessions[0]).messages[1].0.text(), "second", "{format:?} {seed}");
        }
    }
}
