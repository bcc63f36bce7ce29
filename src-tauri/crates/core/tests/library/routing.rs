use std::fs;

use serde_json::json;
use threadkeep_model::ErrorCode::*;
use threadkeep_model::{SessionRef, Target};
use threadkeep_testbed::{Home, replace};

use crate::app::{App, child, code, on};

fn topic(id: &str) -> Target {
    Target { topic_id: Some(id.into()), ..Target::default() }
}

#[test]
fn ref_beats_path_and_path_beats_topic() {
    let home = Home::default();
    let (first, second) = (home.claude(1, "shop", &["by ref"]), home.claude(2, "shop", &["by path"]));
    home.legacy("third", "by topic", json!({ "topic_id": "t1" }));
    let app = App::open(&home);
    let session_ref = app.copy(&first.target(), "copy").unwrap().session_ref;

    let mut target = Target { session_ref, topic_id: Some("t1".into()), ..second.target() };
    assert_eq!(app.get(&target).title, "by ref");
    target.session_ref = None;
    assert_eq!(app.get(&target).title, "by path");
    target.session_path = None;
    assert_eq!(app.get(&target).title, "by topic");
}

#[test]
fn an_invalid_higher_selector_never_falls_through() {
    let home = Home::default();
    let session = home.legacy("notes", "kept", json!({ "topic_id": "t1" }));
    let app = App::synced(&home);
    let valid = Target { topic_id: Some("t1".into()), ..session.target() };
    let with_ref = |host: &str, id: &str| Target {
        session_ref: Some(SessionRef { host_id: host.into(), session_id: id.into() }),
        ..valid.clone()
    };
    let with_path = |path: &str| Target { session_path: Some(path.into()), ..valid.clone() };

    for (target, expected) in [
        (with_ref("local", "nothing"), TargetNotFound),
        (with_ref("local", ""), InvalidSelector),
        (with_ref("", "x"), InvalidSelector),
        (with_ref("laptop", "x"), Unsupported),
        (with_path(""), InvalidSelector),
        (with_path("notes.jsonl"), InvalidSelector),
        (with_path(session.path.with_file_name("other.jsonl").to_str().unwrap()), TargetNotFound),
        (with_path(session.meta_path().to_str().unwrap()), TargetNotFound),
        (Target::default(), InvalidSelector),
    ] {
        assert_eq!(code(app.rename(&target, "wrong", None)), expected, "{target:?}");
    }
    assert_eq!(app.get(&valid).title, "kept");
}

#[test]
fn a_topic_with_several_sessions_is_ambiguous_even_before_they_are_synced() {
    let home = Home::default();
    let first = home.legacy("first", "one", json!({ "topic_id": "shared" }));
    let app = App::synced(&home);
    assert_eq!(app.get(&topic("shared")).title, "one");
    home.legacy("second", "two", json!({ "topic_id": "shared" }));
    assert_eq!(code(app.archive_session(on(&topic("shared")))), AmbiguousTarget);
    assert_eq!(code(app.get_session(on(&topic("unknown")))), TargetNotFound);

    let copy = app.copy(&first.target(), "copy").unwrap();
    let by_id = topic(&format!("canonical-{}", copy.session_ref.as_ref().unwrap().session_id));
    assert_eq!(app.get(&by_id).target, child(&copy));
}

#[cfg(unix)]
#[test]
fn paths_that_leave_the_source_folders_are_refused_and_detours_inside_are_not() {
    let home = Home::default();
    let session = home.claude(1, "shop", &["inside"]);
    let (folder, name) = (session.path.parent().unwrap(), "00000009-0000-4000-8000-000000000000.jsonl");
    fs::copy(&session.path, home.path().join(name)).unwrap();
    std::os::unix::fs::symlink(home.path().join(name), folder.join(name)).unwrap();
    let app = App::synced(&home);
    let path = |path: std::path::PathBuf| Target::by_path(path.to_str().unwrap());

    for outside in [
        home.path().join(name),
        folder.join("../../..").join(name),
        folder.join(name),
        folder.join("no/../../../..").join(name),
    ] {
        assert_eq!(code(app.get_session(on(&path(outside.clone())))), InvalidSelector, "{outside:?}");
    }
    assert_eq!(app.get(&path(folder.join("../-work-shop").join(session.path.file_name().unwrap()))).title, "inside");
}

#[cfg(unix)]
#[test]
fn a_source_folder_may_itself_be_a_link() {
    let home = Home::default();
    let session = home.claude(1, "shop", &["inside"]);
    fs::rename(home.path().join(".claude"), home.path().join("dotfiles")).unwrap();
    std::os::unix::fs::symlink(home.path().join("dotfiles"), home.path().join(".claude")).unwrap();
    assert_eq!(App::synced(&home).get(&session.target()).title, "inside");
}

/// The rename is held at Reasonix's lock, which it opens only after resolving its target.
#[cfg(target_os = "linux")]
#[test]
fn a_file_replaced_during_an_operation_gives_target_changed() {
    let home = Home::default();
    let session = home.legacy("notes", "original", json!({}));
    let app = App::synced(&home);
    let lock = fs::File::create(session.lock_path()).unwrap();
    lock.lock().unwrap();

    let error = std::thread::scope(|scope| {
        let renaming = scope.spawn(|| app.rename(&session.target(), "Meant for the original", None));
        threadkeep_testbed::eventually("the rename waits for the lock", || {
            let open =
                fs::read_dir("/proc/self/fd").unwrap().filter_map(|entry| fs::read_link(entry.ok()?.path()).ok());
            (open.filter(|path| *path == session.lock_path()).count() == 2).then_some(())
        });
        replace(&session.path, "{\"role\":\"user\",\"content\":\"another conversation\"}\n");
        lock.unlock().unwrap();
        renaming.join().unwrap().unwrap_err()
    });
    assert_eq!((error.session_code, error.retryable), (TargetChanged, true));
    assert_eq!(error.target_key, Some(app.get(&session.target()).target_key));
    assert_eq!(session.meta().get("custom_title"), None);
}
