//! Huge records, whose long strings take a way of their own through each reader.

use serde_json::{Value, json};
use threadkeep_model::PartKind;

use crate::formats::Format::{self, *};
use crate::formats::{Act, all_formats, chat};
use crate::support::{Home, Stored};

const BYTES: usize = 300_000;

/// Reads a session after each `"ok"` and `"LONG"` in it has become the JSON string `literal`.
fn read(format: Format, records: Vec<Vec<u8>>, literal: &str) -> Stored {
    let home = Home::new(format.agent());
    let swap =
        |record| String::from_utf8(record).unwrap().replace("\"ok\"", "\"LONG\"").replace("LONG", literal).into();
    format.save(&home.path, &records.into_iter().map(swap).collect::<Vec<_>>());
    home.read_only()
}

#[test]
fn a_huge_prompt_reply_or_output_reads_like_a_small_one() {
    // Of a prime length, so that the pieces in which it is decoded end inside each kind of escape and character.
    let (written, meant) = (r#"a\n\"\\é😀\ud83d\ude00\u00e9\udead."#, "a\n\"\\é😀😀é\u{FFFD}.");
    let count = BYTES / written.len();
    let (literal, long) = (written.repeat(count), meant.repeat(count));
    let acts = [Act::Prompt("LONG".into()), Act::Tools(1), Act::Reply("LONG".into())];
    for format in all_formats() {
        let [huge, small] = [&literal, "LONG"].map(|literal| read(format, format.texts(&acts), literal));
        let expected: Vec<_> = small.said().iter().map(|said| said.replace("LONG", &long)).collect();
        assert!(huge.said() == expected && expected.iter().filter(|it| it.len() > 99).count() == 3, "{format:?}");
        assert_eq!((huge.statuses(), huge.problems), (small.statuses(), vec![]), "{format:?}");
    }
}

#[test]
fn huge_images_and_arguments_arrive_whole() {
    let (url, nested) = ("data:image/png;base64,LONG", json!({"text": "LONG", "list": ["LONG"]}));
    let image = json!({"type": "image", "source": {"media_type": "image/png", "data": "LONG"}});
    let call = json!({"type": "tool_use", "id": "c", "name": "Write", "input": nested});
    let codex = json!({"type": "message", "role": "user", "content": [{"image_url": url}, {"image_url": url}]});
    let inline = json!({"inlineData": {"mimeType": "image/png", "data": "LONG"}});
    let state = json!({"status": "completed", "input": nested, "attachments": [{"mime": "image/png", "url": url}]});
    let cases: [(Format, Value); 5] = [
        (Claude, json!({"type": "assistant", "message": {"content": [image, call]}})),
        (CodexLegacy, json!({"type": "response_item", "payload": codex})),
        (ReasonixPlain, json!({"role": "user", "images": [url, url]})),
        (GeminiLog, json!({"id": "g", "type": "user", "content": [inline, inline]})),
        (OpenCodeDatabase, json!({"type": "tool", "tool": "write", "callID": "c", "state": state})),
    ];
    let long = "A".repeat(BYTES / 2);
    for (format, record) in cases {
        let records = [format.texts(&chat(&["first"])), vec![record.to_string().into()]].concat();
        let [huge, small] = [&long, "LONG"].map(|literal| read(format, records.clone(), literal));
        let expected: Vec<_> = small.said().iter().map(|said| said.replace("LONG", &long)).collect();
        assert!(huge.said() == expected, "{format:?}");
        assert!(huge.live().flat_map(|message| &message.parts).any(|it| it.kind == PartKind::Image && it.text == long));
    }
}

#[test]
fn a_huge_torn_record_hides_no_record_on_its_line() {
    let mut records = Claude.texts(&chat(&["a", "LONG", "b"]));
    let last = records.pop().unwrap();
    let kept = records[1].len() - 30;
    records[1].splice(kept.., last);
    assert_eq!(read(Claude, records, &"A".repeat(BYTES)).said(), ["prompt: a", "prompt: b"]);
}
