//! Gemini CLI's files while they grow, and after they were damaged.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use threadkeep_model::{Agent, Cause};

use crate::gemini::{FILE, ID, compression, header, home, notice, reply, tool_use, user};
use crate::support::{Home, Stored, lines};

pub fn view(stored: &Stored) -> String {
    format!("{:#?}", (&stored.messages, stored.ends(), &stored.usage, &stored.facts, &stored.problems))
}

fn session(random: &mut StdRng, is_plain: bool) -> Vec<Value> {
    let mut records = Vec::new();
    for turn in 0..random.random_range(2..7) {
        let (id, text) = (|name: &str| format!("{name}{turn}"), ["yes", "再来 🎉"][random.random_range(0..2)]);
        records.push(user(&id("q"), text));
        (0..random.random_range(0..3)).for_each(|call| records.extend(tool_use(&id(&format!("t{call}-")), "out")));
        records.push(if random.random_bool(0.2) {
            notice(&id("a"), "info", "Request cancelled.")
        } else {
            reply(&id("a"), text)
        });
        match random.random_range(0..if is_plain { 2 } else { 6 }) {
            0 => records.push(json!({"$set": {"summary": id("Title")}})),
            1 => records.push(json!({"$patch": {"updates": [{"id": id("q"), "content": text}], "removeIds": ["q0"]}})),
            2 => records.push(json!({"$rewindTo": id("q")})),
            3 => records.extend(compression(&id("s"), text)),
            4 => records.push(json!({"$patch": {"id": id("q"), "content": "reworded"}})),
            _ => {}
        }
    }
    records
}

#[test]
fn any_increments_equal_one_read_and_plain_growth_needs_no_other() {
    for seed in 0..40 {
        let (random, is_plain) = (&mut StdRng::seed_from_u64(seed), seed % 4 == 0);
        let (text, home) = (lines(&session(random, is_plain)), home(lines(&[header()])));
        let (mut grown, mut rest) = (home.read_only(), text.as_bytes());
        while !rest.is_empty() {
            home.append(FILE, rest.split_off(..random.random_range(1..=rest.len().min(500))).unwrap());
            assert!(!(home.sync(&home.only(), &mut grown) && is_plain), "seed {seed}");
            assert_eq!(view(&grown), view(&home.read_only()), "seed {seed}, {} bytes to go", rest.len());
        }
        assert!(!grown.messages.is_empty() && grown.problems.is_empty());
    }
}

/// Each way of spoiling `text`, with what becomes of the word "middle" and whether a problem is due.
/// `record` is the part of `text` that holds the word.
pub fn spoiled(text: &str, record: &str) -> Vec<(Vec<u8>, Option<&'static str>, bool)> {
    let with = |word: &[u8]| text.split("middle").map(str::as_bytes).collect::<Vec<_>>().join(word);
    let mut all = vec![
        (format!("\u{FEFF}{}", text.trim_end().replace('\n', "\r\n\r\n")).into(), Some("middle"), false),
        (with(b"a\xFFb"), Some("a\u{FFFD}b"), false),
        (with(br"a\ud83d"), Some("a\u{FFFD}"), false),
        (with("a\u{2028}b".as_bytes()), Some("a\u{2028}b"), false),
        (text.replace(record, &format!("{}{record}", "\0".repeat(300))).into(), Some("middle"), true),
        (text.replace(record, &"\0".repeat(record.len())).into(), None, true),
    ];
    let whole = record.rfind('}').unwrap();
    all.extend((1..whole).map(|kept| (text.replace(record, &record[..kept]).into(), None, true)));
    all
}

#[test]
fn damage_costs_only_the_broken_record() {
    let messages = [user("q", "first"), reply("a", "middle"), user("r", "last")];
    let log = (FILE, lines(&[header()]) + &lines(&messages), lines(&messages[1..2]));
    let mut document = header();
    document["messages"] = json!(messages);
    for (file, text, record) in [log, (FILE.trim_end_matches('l'), document.to_string(), format!("{},", messages[1]))] {
        for (bytes, word, is_reported) in spoiled(&text, &record) {
            let home = Home::new(Agent::GeminiCli);
            home.write(file, &bytes);
            let (stored, mut expected) = (home.read_only(), vec!["prompt: first".to_owned(), "prompt: last".into()]);
            expected.splice(1..1, word.map(|word| format!("reply: {word}")));
            let seen = (stored.said(), stored.causes().contains(&Cause::BrokenRecord), home.only().key);
            assert_eq!(seen, (expected, is_reported, ID.into()), "{}", String::from_utf8_lossy(&bytes));
        }
    }
}

#[test]
fn odd_records_cost_nothing_else() {
    let mut undated = reply("a", "Hello");
    (undated["timestamp"], undated["tokens"], undated["thoughts"]) = (json!("soon"), json!([1]), json!(null));
    let records = [user("q", "Hi"), user("q", "Hi"), json!({"$novelty": 1}), notice("n", "novelty", "x"), undated];
    let stored = home(lines(&records)).read_only();
    assert_eq!((stored.said(), stored.problems), (vec!["prompt: Hi".into(), "reply: Hello".into()], vec![]));
}

#[test]
fn a_rewind_to_a_lost_record_takes_back_nothing() {
    let text = format!(
        "{}{{\"id\":\"r\",\"ty\n{}",
        lines(&[header(), user("q", "Kept")]),
        lines(&[json!({"$rewindTo": "r"})])
    );
    assert_eq!(home(text).read_only().said(), ["prompt: Kept"]);
}

#[test]
fn a_file_rewritten_at_the_same_size_is_read_again() {
    let home = home(lines(&[header(), user("q", "left")]));
    let mut stored = home.read_only();
    let path = home.write(FILE, lines(&[header(), user("q", "lift")]));
    std::fs::File::options().write(true).open(path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    assert!(home.sync(&home.only(), &mut stored));
    assert_eq!(stored.said(), ["prompt: lift"]);
}

#[cfg(unix)]
#[test]
fn a_pipe_and_a_loop_of_links_hide_no_session() {
    let home = home(lines(&[header()]));
    let chats = home.path.join(".gemini/tmp/app/chats");
    assert!(std::process::Command::new("mkfifo").arg(chats.join("session-pipe.jsonl")).status().unwrap().success());
    std::os::unix::fs::symlink(&chats, chats.join("loop")).unwrap();
    assert_eq!((home.keys(), home.discover().problems[0].cause), (vec![ID.into()], Cause::NotAFile));
}
