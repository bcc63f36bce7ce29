use std::sync::mpsc::{Receiver, channel};

use serde_json::json;
use threadkeep_core::Follower;
use threadkeep_model::api::LifecycleFilter::Active;
use threadkeep_model::api::*;
use threadkeep_testbed::{Home, eventually};

use crate::app::{App, on};

fn follow(app: &App) -> (Follower, Receiver<Hint>) {
    let (sender, hints) = channel();
    (app.library.follow(move |batch| batch.into_iter().for_each(|hint| drop(sender.send(hint)))), hints)
}

#[track_caller]
fn next<T>(hints: &Receiver<Hint>, mut wanted: impl FnMut(Hint) -> Option<T>) -> T {
    eventually("the hint arrives", || hints.try_iter().find_map(&mut wanted))
}

#[test]
fn new_growing_and_vanishing_conversations_are_noticed_even_in_folders_made_later() {
    let home = Home::default();
    let app = App::open(&home);
    let (_follower, hints) = follow(&app);
    next(&hints, |hint| {
        matches!(hint, Hint::SyncProgress(SyncStatus { scanned: true, reading: None, .. })).then_some(())
    });
    // Listing alone catches nothing up, so whatever it shows was brought by the watcher.
    let listed = || app.list_sessions(ListSessions::default()).unwrap().sessions;

    let mut session = home.claude(1, "shop", &["one"]);
    let legacy = home.legacy("notes", "two", json!({}));
    eventually("both are listed", || (listed().len() == 2).then_some(()));
    session.turn("appended", "at once");
    eventually("it is searchable", || {
        app.search(SearchParams { query: "appended".into(), ..Default::default() }).unwrap().hits.pop()
    });
    next(&hints, |hint| matches!(hint, Hint::SessionHistoryChanged(_)).then_some(()));
    legacy.rename_in_agent("Renamed", "0123456789abcdef0123456789abcdef");
    eventually("it is renamed", || app.titles(Active).contains(&"Renamed".to_owned()).then_some(()));

    std::fs::remove_dir_all(home.path().join(".claude")).unwrap();
    eventually("it is marked", || listed().iter().any(|session| session.source_missing).then_some(()));
    home.claude(2, "shop", &["three"]);
    eventually("the folder is followed again", || (listed().len() == 3).then_some(()));
    eventually("it is indexed", || home.library().join("index/meta.json").exists().then_some(()));
}

#[test]
fn each_change_gives_its_target_bound_hint_after_the_commit_and_then_a_tree_hint() {
    let home = Home::default();
    let target = home.claude(1, "shop", &["one"]).target();
    let (listener, other) = (App::synced(&home), App::open(&home));
    let workspace = other.workspace("Elsewhere");
    // Reading a delivered title back would add tree hints of its own.
    other.set_preferences(SetPreferences { deliver_titles: Some(false), ..Default::default() }).unwrap();
    let (_follower, hints) = follow(&listener);

    let changes: [(&dyn Fn() -> _, _); 5] = [
        (&|| other.rename(&target, "Named", None), "session_metadata_changed"),
        (&|| other.archive_session(on(&target)), "session_archived"),
        (&|| other.restore_session(on(&target)), "session_restored"),
        (&|| other.move_to(&target, &workspace, None), "session_moved"),
        (&|| other.delete_session(on(&target)), "session_deleted"),
    ];
    let mut last_sequence = None;
    for (change, method) in changes {
        let mutation = change().unwrap();
        let hint = next(&hints, |hint| Some(json!(hint)).filter(|hint| hint["params"]["targetKey"].is_string()));
        assert_eq!(hint["method"], method);
        let expected = [&mutation.target_key, &mutation.operation_id, &mutation.lifecycle_generation, "Named"];
        assert_eq!(
            ["targetKey", "operationId", "lifecycleGeneration", "title"]
                .map(|key| hint["params"][key].as_str().unwrap()),
            expected
        );
        let tree = next(&hints, |hint| if let Hint::ProjectTreeChanged(tree) = hint { Some(tree) } else { None });
        assert!(last_sequence.replace(tree.sequence).is_none_or(|last| last == tree.previous));
    }
}

#[test]
fn a_failed_change_gives_no_hint_and_a_bulk_action_reports_progress() {
    let home = Home::default();
    let target = home.claude(1, "shop", &["one"]).target();
    let app = App::synced(&home);
    let (_follower, hints) = follow(&app);
    app.rename(&target, "Lost", Some("stale")).unwrap_err();
    let selection = Selection { targets: Some(vec![target]), ..Default::default() };
    app.bulk(BulkParams { selection, operation_id: Some("op".into()), ..Default::default() }).unwrap();

    let mut seen = Vec::new();
    next(&hints, |hint| {
        seen.push(json!(hint)["method"].as_str().unwrap().to_owned());
        matches!(hint, Hint::ProjectTreeChanged(_)).then_some(())
    });
    seen.retain(|method| method != "sync_progress");
    assert_eq!(seen, ["operation_progress", "session_archived", "project_tree_changed"]);
}

#[test]
fn a_library_has_one_window_which_others_ask_to_open_a_session() {
    let home = Home::default();
    let target = home.claude(1, "shop", &["one"]).target();
    let (window, other) = (App::synced(&home), App::open(&home));
    let (claim, (_follower, hints)) = (window.library.claim_window().unwrap(), follow(&window));
    assert!(claim.is_some() && other.library.claim_window().unwrap().is_none());
    other.library.request_open(Some(&target)).unwrap();
    assert_eq!(
        next(&hints, |hint| if let Hint::OpenRequested(request) = hint { request.target } else { None }),
        target
    );
    drop(claim);
    assert!(other.library.claim_window().unwrap().is_some());
}
