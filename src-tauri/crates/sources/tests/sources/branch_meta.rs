//! The title protocol of Reasonix's legacy sidecar.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use sha2::{Digest, Sha256};
use threadkeep_sources::{BranchMeta, BranchMetaLock, OwnedTitle, TitleError, TitleLock};

use crate::formats::Format::ReasonixPlain;
use crate::support::{Home, snapshot};

const OLD: &str = "{\n  \"id\": \"s\",\n  \"zeta\": [1.10, 123456789012345678901234567890],\n  \"custom_title\": \"A\",\n  \"updated_at\": \"2026-01-01T00:00:00Z\"\n}\n";

struct Session {
    home: Home,
    transcript: PathBuf,
    meta: PathBuf,
}

impl Session {
    fn new() -> Self {
        let home = ReasonixPlain.home("");
        let meta = home.write(".reasonix/sessions/s.jsonl.meta", OLD);
        Self { transcript: home.only().path, home, meta }
    }

    fn lock(&self) -> BranchMetaLock {
        BranchMetaLock::acquire(&self.transcript).unwrap()
    }

    fn lock_path(&self) -> PathBuf {
        let digest = hex::encode(Sha256::digest(self.transcript.to_str().unwrap()));
        self.transcript.with_file_name(format!(".{}.meta.lock", &digest[..16]))
    }

    fn now(&self) -> OwnedTitle {
        self.lock().read().unwrap()
    }

    /// What a pending write does: saves only if the token is still the one it saw.
    fn save_if(&self, seen: &str, title: &str) -> bool {
        let mut lock = self.lock();
        lock.read().unwrap().token.as_deref() == Some(seen) && lock.save(title).is_ok()
    }
}

#[test]
fn the_first_snapshot_makes_a_token_and_listing_does_not() {
    let session = Session::new();
    let stored = session.home.read_only();
    assert_eq!((stored.title(), stored.facts.title_token.as_deref()), (Some("A"), None));
    assert_eq!(snapshot(&session.home.path).into_values().collect::<Vec<_>>(), [b"", OLD.as_bytes()]);
    let token = session.lock().ensure_token().unwrap();
    assert!(token.len() == 32 && hex::decode(&token).is_ok());
    assert_eq!(session.lock().ensure_token().unwrap(), token);
    assert_eq!(session.home.read_only().facts.title_token, Some(token));
}

#[test]
fn a_save_changes_only_the_title_and_token() {
    let session = Session::new();
    let token = session.home.source.lock_title(&session.home.only()).unwrap().save("\"B\" 🎉").unwrap();
    let expected =
        OLD.replace("\"A\"", r#""\"B\" 🎉""#).replace("Z\"\n", &format!("Z\",\n  \"title_revision\": \"{token}\"\n"));
    assert_eq!(fs::read_to_string(&session.meta).unwrap(), expected);
    let files: Vec<_> = snapshot(&session.home.path).into_keys().collect();
    if cfg!(unix) {
        assert_eq!(files, [session.lock_path(), session.transcript.clone(), session.meta.clone()]);
    }
    #[cfg(unix)]
    for path in [session.lock_path(), session.meta] {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(path).unwrap()) & 0o777, 0o600);
    }
}

#[test]
fn a_same_value_save_a_round_trip_and_a_removed_token_each_reject_a_pending_write() {
    let session = Session::new();
    let interferences: [&dyn Fn(); 3] = [
        &|| drop(session.lock().save("A").unwrap()),
        &|| drop(["B", "A"].map(|title| session.lock().save(title).unwrap())),
        &|| fs::write(&session.meta, OLD).unwrap(),
    ];
    for interfere in interferences {
        let seen = session.lock().ensure_token().unwrap();
        interfere();
        assert!(!session.save_if(&seen, "Late"));
        assert_ne!(session.lock().ensure_token().unwrap(), seen);
        assert_eq!(session.now().title.as_deref(), Some("A"));
    }
}

#[test]
fn a_projection_writer_keeps_the_latest_title_and_token() {
    let session = Session::new();
    session.lock().ensure_token().unwrap();
    let mut stale = session.lock().load().unwrap();
    let token = session.lock().save("Newer").unwrap();
    stale.set("turns", 7);
    session.lock().save_projection(&stale).unwrap();
    assert_eq!(session.now().title.as_deref(), Some("Newer"));
    assert_eq!(session.lock().load().unwrap().get("turns"), Some(7));
    assert!(session.save_if(&token, "No conflict"));
}

#[test]
fn a_whole_record_save_honours_an_explicit_title() {
    let session = Session::new();
    let token = session.lock().ensure_token().unwrap();
    let mut record = BranchMeta::default();
    record.set("preview", "Hi");
    session.lock().save_record(&record).unwrap();
    assert_eq!(session.now(), OwnedTitle { title: Some("A".into()), token: Some(token.clone()) });
    record.set("custom_title", "Explicit");
    record.set("title_revision", token.as_str());
    session.lock().save_record(&record).unwrap();
    assert!(!session.save_if(&token, "Late"));
    assert_eq!(session.now().title.as_deref(), Some("Explicit"));
    assert!(fs::read_to_string(&session.meta).unwrap().contains("123456789012345678901234567890"));
}

#[test]
fn a_missing_record_is_created_and_a_damaged_one_left_alone() {
    let session = Session::new();
    fs::remove_file(&session.meta).unwrap();
    assert_eq!((session.now(), session.meta.exists()), (OwnedTitle { title: None, token: None }, false));
    session.lock().save("First").unwrap();
    let record = session.lock().load().unwrap();
    assert_eq!((record.get("id"), record.title()), (Some("s".to_owned()), Some("First".to_owned())));
    fs::write(&session.meta, "{torn").unwrap();
    assert!(matches!(session.lock().save("Second"), Err(TitleError::Damaged)));
    assert_eq!(fs::read(&session.meta).unwrap(), b"{torn");
}

#[test]
fn a_lock_that_reasonix_holds_means_busy() {
    let session = Session::new();
    let held = fs::File::create(session.lock_path()).unwrap();
    fs2::FileExt::lock_exclusive(&held).unwrap();
    assert!(matches!(BranchMetaLock::acquire(&session.transcript), Err(TitleError::Busy)));
}

#[test]
fn racing_writers_of_one_token_have_one_winner() {
    let session = Session::new();
    let seen = session.lock().ensure_token().unwrap();
    let race = |n: usize| session.save_if(&seen, &n.to_string()).then(|| n.to_string());
    let winners: Vec<_> = std::thread::scope(|scope| {
        let racers: Vec<_> = (0..8).map(|n| scope.spawn(move || race(n))).collect();
        racers.into_iter().filter_map(|racer| racer.join().unwrap()).collect()
    });
    assert_eq!(winners, [session.now().title.unwrap()]);
}

#[test]
fn a_crash_leaves_one_whole_record_and_a_retry_no_temporary_file() {
    if let (Ok(point), Some(transcript)) = (std::env::var("CRASH_AT"), std::env::var_os("TRANSCRIPT")) {
        fail::cfg_callback(point, || std::process::exit(9)).unwrap();
        BranchMetaLock::acquire(transcript.as_ref()).unwrap().save("B").unwrap();
        return;
    }
    for (point, title) in [("sidecar.locked", "A"), ("sidecar.written", "A"), ("sidecar.renamed", "B")] {
        let session = Session::new();
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.arg("a_crash_leaves_one_whole_record").env("CRASH_AT", point).env("TRANSCRIPT", &session.transcript);
        assert_eq!(child.output().unwrap().status.code(), Some(9));
        assert_eq!(session.now().title.as_deref(), Some(title));
        assert!(snapshot(&session.home.path).keys().all(|path| path.extension().unwrap() != "tmp"), "{point}");
    }
}
