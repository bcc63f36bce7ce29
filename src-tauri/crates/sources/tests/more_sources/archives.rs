//! Exports as ZIPs and folders, and the archives that are refused.

use std::io::{Cursor, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;
use threadkeep_model::Agent;
use threadkeep_sources::imports::{Archive, ImportError};
use zip::CompressionMethod::{self, Deflated, Stored};
use zip::write::SimpleFileOptions;

use crate::importing::{Outcome, chatgpt, exchange, stored};
use crate::support::{Home, snapshot};

fn zip(method: CompressionMethod, files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let level = (method == Deflated).then_some(1);
    for (name, bytes) in files {
        writer
            .start_file(*name, SimpleFileOptions::default().compression_method(method).compression_level(level))
            .unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn list(key: &str) -> Vec<u8> {
    json!([exchange(key)]).to_string().into()
}

fn with_files() -> Vec<u8> {
    let pointer = |id| json!({"content_type": "image_asset_pointer", "asset_pointer": format!("sediment://{id}")});
    let content = json!({"content_type": "multimodal_text", "parts": [pointer("file_2"), pointer("file_1"), "What?"]});
    let metadata = json!({"attachments": [{"id": "file-n", "name": "n.txt"}]});
    let prompt = json!({"author": {"role": "user"}, "content": content, "metadata": metadata});
    json!([chatgpt("a", "q", &[("q", "root", prompt)])]).to_string().into()
}

/// Overwrites the unpacked size in the last entry's directory record.
fn declaring(mut archive: Vec<u8>, size: u32) -> Vec<u8> {
    let record = archive.windows(4).rposition(|magic| magic == b"PK\x01\x02").unwrap();
    archive[record + 24..record + 28].copy_from_slice(&size.to_le_bytes());
    archive
}

#[test]
fn every_packaging_gives_the_same_conversations_and_files() {
    // Long enough that going back to an image inside a deflated archive needs a bookmark.
    let random = &mut StdRng::seed_from_u64(1);
    let long: Vec<u8> = b"\x89PNG".iter().copied().chain((0..1_200_000).map(|_| random.random())).collect();
    let (first, second) = (with_files(), list("b"));
    let files: [(&str, &[u8]); 7] = [
        ("export/file_1.dat", &long),
        ("export/file_12.dat", b"GIF8 another"),
        ("export/images/file_2-x.jpg", b"\xFF\xD8\xFF"),
        ("export/file-n-n.txt", b"Notes"),
        ("export/conversations-001.json", &second),
        ("export/conversations-000.json", &first),
        ("export/upload.zip", b"not ours"),
    ];
    let home = Home::new(Agent::OpenCode);
    files.iter().for_each(|(name, bytes)| drop(home.write(name, bytes)));
    let inner = zip(Deflated, &files);
    home.write("parts/1.zip", zip(Stored, &files[..5]));
    home.write("parts/2.zip", zip(Stored, &files[5..]));
    home.write("stored.zip", zip(Stored, &[("inner.zip", &inner)]));
    home.write("deflated.zip", zip(Deflated, &[("inner.zip", &inner)]));
    home.write("plain.zip", inner);
    let before = snapshot(&home.path);
    let expected =
        [format!("prompt: What? | /9j/ | {}", BASE64_STANDARD.encode(&long)), "instruction: [n.txt]\n\nNotes".into()];
    for name in ["export", "plain.zip", "parts", "stored.zip", "deflated.zip", "export/conversations-000.json"] {
        let mut outcome = Outcome::of(&home.path.join(name));
        outcome.conversations.sort_by(|a, b| a.key.cmp(&b.key));
        let count = if name.ends_with(".json") { 1 } else { 2 };
        assert_eq!((outcome.conversations.len(), outcome.error, &outcome.problems), (count, None, &vec![]), "{name}");
        assert!(
            stored(&outcome.conversations[0]).said() == expected && outcome.conversations[0].partial.is_empty(),
            "{name}"
        );
    }
    assert!(snapshot(&home.path) == before);
}

#[test]
fn a_message_whose_files_are_missing_is_partial() {
    let stored = Outcome::of_bytes(with_files()).only();
    assert_eq!(stored.said(), ["prompt: What?", "instruction: [n.txt] | [image] | [image]"]);
    assert!(stored.partial.contains(&"q".into()) && stored.problems.is_empty());
}

fn refusal(archive: Vec<u8>) -> ImportError {
    let outcome = Outcome::of_bytes(archive);
    assert_eq!(outcome.conversations, []);
    outcome.error.unwrap()
}

#[test]
fn an_entry_that_leaves_its_folder_refuses_the_whole_archive() {
    for name in ["../x", "a/../../x", "/etc/x", "..\\x", "C:x", "\\\\host\\x"] {
        let archive = zip(Deflated, &[("conversations.json", &list("a")), (name, b"")]);
        assert_eq!(Archive::open(Cursor::new(&archive)).err(), Some(ImportError::EscapesFolder), "{name}");
        let good = zip(Stored, &[("conversations.json", &list("b"))]);
        assert_eq!(refusal(zip(Stored, &[("1.zip", &good), ("2.zip", &archive)])), ImportError::EscapesFolder);
    }
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    writer.add_symlink("conversations.json", "../x", SimpleFileOptions::default()).unwrap();
    assert_eq!(refusal(writer.finish().unwrap().into_inner()), ImportError::EscapesFolder);
}

#[test]
fn expansion_is_bounded_whatever_an_archive_declares() {
    let archive = zip(Deflated, &[("conversations.json", &list("a")), ("zeros", &[0; 100])]);
    assert_eq!(refusal(declaring(archive.clone(), 1 << 30)), ImportError::ExpandsTooFar);
    // Each is within the limit; together they are not.
    let large = declaring(archive, 200 << 20);
    assert_eq!(refusal(zip(Stored, &[("1.zip", &large), ("2.zip", &large)])), ImportError::ExpandsTooFar);
    assert_eq!(
        refusal(declaring(zip(Deflated, &[("conversations.json", &list("a"))]), 10)),
        ImportError::DamagedArchive
    );
    let nest = (0..4).fold(Vec::new(), |inner, _| zip(Stored, &[("inner.zip", &inner)]));
    assert_eq!(refusal(nest), ImportError::TooManyArchives);
}

#[test]
fn an_incomplete_download_says_so() {
    let archive = zip(Deflated, &[("conversations.json", &list("a"))]);
    assert_eq!(refusal(archive[..archive.len() / 2].into()), ImportError::DamagedArchive);
}
