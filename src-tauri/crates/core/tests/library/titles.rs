use serde_json::json;
use threadkeep_model::ErrorCode::*;
use threadkeep_model::api::LifecycleFilter::Active;
use threadkeep_model::{Target, TitleOrigin};
use threadkeep_testbed::Home;

use crate::app::{App, code, on};

/// Runs the check with `TitleSequence` as the token, and with `title_revision`. The closure appends a turn.
fn with_both_tokens(check: impl Fn(&App, &Target, &mut dyn FnMut())) {
    let home = Home::default();
    let (mut claude, legacy) = (home.claude(1, "shop", &["one"]), home.legacy("notes", "one", json!({})));
    let app = App::synced(&home);
    check(&app, &claude.target(), &mut || drop(claude.turn("more", "done")));
    check(&app, &legacy.target(), &mut || legacy.turn("more"));
}

#[test]
fn a_message_append_never_conflicts_with_a_title() {
    with_both_tokens(|app, target, append| {
        let version = app.version(target);
        append();
        let saved = app.rename(target, "Named", Some(&version)).unwrap();
        append();
        assert_eq!((app.get(target).title.as_str(), app.get(target).title_version), ("Named", saved.title_version));
    });
}

#[test]
fn a_same_value_save_and_a_return_to_the_old_title_both_conflict() {
    with_both_tokens(|app, target, _| {
        app.rename(target, "A", None).unwrap();
        for others in [&["A"][..], &["B", "A"]] {
            let seen = app.version(target);
            others.iter().for_each(|title| drop(app.rename(target, title, None).unwrap()));
            let error = app.rename(target, "Late", Some(&seen)).unwrap_err();
            assert_eq!((error.session_code, error.retryable), (TitleConflict, true));
            assert!(error.target_key.is_some() && error.operation_id.is_some());
            assert_eq!(app.get(target).title, "A");
        }
    });
}

#[test]
fn an_empty_title_shows_the_first_prompt_and_a_title_is_one_bounded_line() {
    with_both_tokens(|app, target, _| {
        assert_eq!(app.rename(target, " two\nlines ", None).unwrap().title.unwrap(), "two lines");
        assert_eq!(code(app.rename(target, &"长".repeat(501), None)), InvalidInput);
        app.rename(target, "", None).unwrap();
        assert_eq!((app.get(target).title.as_str(), app.get(target).title_origin), ("one", None));
    });
}

#[test]
fn renaming_never_moves_a_row() {
    let home = Home::default();
    let (oldest, older) = (home.claude(1, "shop", &["a"]), home.claude(2, "shop", &["b"]));
    let legacy = home.legacy("notes", "c", json!({}));
    home.claude(900, "shop", &["d"]);
    let app = App::synced(&home);
    let generation = app.get(&oldest.target()).lifecycle_generation;
    assert_eq!(app.rename(&oldest.target(), "A", None).unwrap().lifecycle_generation, generation);
    app.rename(&legacy.target(), "C", None).unwrap();
    older.rename("B");
    assert_eq!(App::synced(&home).titles(Active), ["d", "C", "B", "A"]);
}

#[test]
fn an_automatic_title_yields_to_a_chosen_one_and_a_rename_in_the_agent_does_not() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &["one"]);
    let (app, target) = (App::open(&home), session.target());
    let title = || (app.get(&target).title, app.get(&target).title_origin.unwrap());

    session.auto_title("Guessed");
    assert_eq!(title(), ("Guessed".into(), TitleOrigin::Automatic));
    app.rename(&target, "Mine", None).unwrap();
    session.auto_title("Guessed again");
    assert_eq!(title(), ("Mine".into(), TitleOrigin::Manual));
    session.rename("From the agent");
    assert_eq!(title().0, "From the agent");

    let version = app.rename(&target, "Mine again", None).unwrap().title_version.unwrap();
    session.rename("From the agent");
    session.prompt("two");
    assert_eq!((title().0, app.version(&target)), ("Mine again".into(), version));
}

#[test]
fn the_first_snapshot_gives_an_old_sidecar_its_token_and_listing_does_not() {
    let home = Home::default();
    let session = home.legacy("notes", "one", json!({ "custom_title": "Old", "future_field": { "kept": [1] } }));
    let untouched = home.agent_files();
    let app = App::synced(&home);
    assert_eq!((app.titles(Active), app.get(&session.target()).title_version), (vec!["Old".to_owned()], None));
    assert_eq!(home.agent_files(), untouched);

    let token = app.version(&session.target());
    assert_eq!(
        (session.meta()["title_revision"].as_str(), app.version(&session.target())),
        (Some(&*token), token.clone())
    );
    let saved = app.rename(&session.target(), "New", Some(&token)).unwrap();
    let meta = session.meta();
    assert_eq!(
        (meta["custom_title"].as_str(), meta["title_revision"].as_str()),
        (Some("New"), saved.title_version.as_deref())
    );
    assert_eq!((&meta["future_field"], &meta["updated_at"]), (&json!({ "kept": [1] }), &json!("2024-05-01T10:00:00Z")));
}

#[test]
fn a_save_in_reasonix_or_a_removed_token_rejects_a_pending_write() {
    let home = Home::default();
    let session = home.legacy("notes", "one", json!({ "custom_title": "Same" }));
    let (app, target) = (App::open(&home), session.target());

    let seen = app.version(&target);
    session.rename_in_agent("Same", "0123456789abcdef0123456789abcdef");
    assert_eq!(code(app.rename(&target, "Late", Some(&seen))), TitleConflict);
    let seen = app.version(&target);
    session.edit_meta(|meta| drop(meta.remove("title_revision")));
    assert_eq!(code(app.rename(&target, "Late", Some(&seen))), TitleConflict);
    assert_eq!(session.meta()["custom_title"], "Same");
}

#[test]
fn after_adoption_or_loss_of_the_source_the_sidecar_is_never_written() {
    let home = Home::default();
    let (adopted, lost) =
        (home.legacy("a", "one", json!({ "custom_title": "Old" })), home.legacy("b", "two", json!({})));
    let app = App::synced(&home);
    let token = app.version(&adopted.target());
    app.move_to(&adopted.target(), &app.workspace("Kept"), None).unwrap();
    std::fs::remove_file(&lost.path).unwrap();
    let untouched = home.agent_files();

    assert_eq!(code(app.rename(&adopted.target(), "Late", Some(&token))), TitleConflict);
    for target in [adopted.target(), lost.target()] {
        app.rename(&target, "Ours", Some(&app.version(&target))).unwrap();
    }
    assert_eq!(home.agent_files(), untouched);
    adopted.turn("more");
    assert_eq!(App::synced(&home).titles(Active), ["Ours", "Ours"]);
}

#[test]
fn archived_and_trashed_sessions_can_be_renamed() {
    with_both_tokens(|app, target, _| {
        app.archive_session(on(target)).unwrap();
        app.rename(target, "Archived", None).unwrap();
        app.delete_session(on(target)).unwrap();
        assert_eq!(app.rename(target, "Trashed", None).unwrap().title.unwrap(), "Trashed");
    });
}
