//! Imports that are made to exhaust the computer, under a cap on memory and processor time.

use std::io::{Cursor, Write};

use serde_json::{Value, json};
use threadkeep_testbed::Home;
use zip::CompressionMethod::{self, Deflated, Stored};

use crate::process::after_shell;

const CAPS: &str = "ulimit -d 600000; ulimit -t 60";
const MANIFEST: &str = "threadkeep-bundle.json";

fn zip(method: CompressionMethod, files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(*name, zip::write::SimpleFileOptions::default().compression_method(method)).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Overwrites the unpacked size in the last entry's directory record.
fn declaring(size: u32, mut archive: Vec<u8>) -> Vec<u8> {
    let size_at = archive.windows(4).rposition(|magic| magic == b"PK\x01\x02").unwrap() + 24;
    archive.splice(size_at..size_at + 4, size.to_le_bytes());
    archive
}

/// The report or the error. A process that a cap has killed prints neither.
fn import(bytes: impl AsRef<[u8]>) -> Value {
    let home = Home::default();
    std::fs::write(home.path().join("download"), bytes).unwrap();
    let output = after_shell(&home, CAPS, &["import", "download", "--json"]).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, reason: &str) {
    let outcome = import(bytes);
    assert!(outcome["error"]["message"].as_str().is_some_and(|message| message.contains(reason)), "{outcome}");
}

/// Two ChatGPT conversations, the first of which has these parts.
fn export_with(parts: &str) -> String {
    let conversation = |id: &str, parts: &str| {
        let message = json!({ "author": { "role": "user" }, "content": { "parts": ["PARTS"] } });
        json!({ "id": id, "mapping": { "q": { "message": message } } }).to_string().replace("\"PARTS\"", parts)
    };
    format!("[{},{}]", conversation("first", parts), conversation("second", "\"hello\""))
}

#[test]
fn archives_that_expand_or_nest_too_far_are_refused() {
    let list = [("conversations.json", &b"[]"[..])];
    assert_refused(declaring(4_000_000_000, zip(Deflated, &list)), "expands to far more");
    let large = declaring(100 << 20, zip(Deflated, &list));
    assert_refused(zip(Deflated, &[("1.zip", &large), ("2.zip", &large), ("3.zip", &large)]), "expands to far more");
    let spaces = [("conversations.json", &vec![b' '; 4 << 20][..])];
    assert_refused(declaring(100, zip(Deflated, &spaces)), "damaged");

    let deep = (0..50).fold(zip(Deflated, &list), |inner, _| zip(Deflated, &[("inner.zip", &inner)]));
    assert_refused(deep, "three deep");
    let names: Vec<_> = (0..20).map(|number| format!("{number}.zip")).collect();
    let fan_out = |inner: Vec<u8>, _| zip(Stored, &names.iter().map(|name| (&**name, &*inner)).collect::<Vec<_>>());
    assert_refused((0..2).fold(zip(Stored, &list), fan_out), "more than 200");
}

#[test]
fn a_conversation_of_millions_of_values_or_levels_costs_only_itself() {
    let (wide, deep) =
        (format!("{}0", "{},".repeat(3_000_000)), r#"{"parts":["#.repeat(200_000) + &"]}".repeat(200_000));
    let wrapped = format!(r#"{{"conversations":{}}}"#, export_with(&wide));
    for export in [export_with(&wide), export_with(&deep), wrapped] {
        let report = import(export);
        assert_eq!((&report["sessions"], &report["problems"]), (&json!(1), &json!(1)), "{report}");
    }
    let commas_in_text = import(export_with(&format!(r#""\"{}""#, ",".repeat(3_000_000))));
    assert_eq!(commas_in_text["sessions"], 2);
}

#[test]
fn a_bundle_with_a_huge_manifest_is_refused() {
    // The padding keeps the archive within the limit on expansion.
    assert_refused([vec![0; 6 << 20], declaring(1 << 30, zip(Deflated, &[(MANIFEST, b"{}")]))].concat(), "1 GiB");
    let wide = format!(r#"{{"version":1,"sessions":[{}0]}}"#, "0,".repeat(10_000_000));
    assert_refused(zip(Stored, &[(MANIFEST, wide.as_bytes())]), "damaged");
}
