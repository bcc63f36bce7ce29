use std::fs;

use serde_json::json;
use threadkeep_model::api::LifecycleFilter::{Active, All, Archived, Trashed};
use threadkeep_model::api::*;
use threadkeep_model::{ErrorCode, Lifecycle};
use threadkeep_testbed::{Home, append};

use crate::app::{App, child, code, on};

#[test]
fn each_change_and_move_raises_the_generation_survives_a_restart_and_touches_no_agent_file() {
    let home = Home::default();
    let targets = [home.claude(1, "shop", &["one"]).target(), home.legacy("notes", "one", json!({})).target()];
    let untouched = home.agent_files();
    for target in &targets {
        let app = App::synced(&home);
        let workspace = app.workspace("Elsewhere");
        let changes: [(&dyn Fn() -> _, _); 5] = [
            (&|| app.archive_session(on(target)), Lifecycle::Archived),
            (&|| app.restore_session(on(target)), Lifecycle::Active),
            (&|| app.delete_session(on(target)), Lifecycle::Trashed),
            (&|| app.restore_session(on(target)), Lifecycle::Active),
            (&|| app.move_to(target, &workspace, None), Lifecycle::Active),
        ];
        for (generation, (change, lifecycle)) in (1..).zip(changes) {
            assert_eq!(change().unwrap().lifecycle_generation, format!("{generation}"));
            assert_eq!(App::open(&home).get(target).lifecycle, lifecycle);
        }
        assert_eq!(code(app.restore_session(on(target))), ErrorCode::TargetChanged);
    }
    assert_eq!(home.agent_files(), untouched);
}

#[test]
fn lists_and_growth_respect_the_lifecycle() {
    let home = Home::default();
    let [_, mut archived, trashed] =
        [(1, "a"), (2, "b"), (3, "c")].map(|(n, prompt)| home.claude(n, "shop", &[prompt]));
    let app = App::open(&home);
    app.archive_session(on(&archived.target())).unwrap();
    app.delete_session(on(&trashed.target())).unwrap();
    archived.prompt("more");
    app.sync_now();
    assert_eq!([Active, Archived, Trashed, All].map(|filter| app.titles(filter).concat()), ["a", "b", "c", "cba"]);
}

#[test]
fn everything_works_on_a_damaged_session_and_on_one_whose_source_is_gone() {
    let home = Home::default();
    let (damaged, gone) = (home.legacy("damaged", "one", json!({})), home.claude(1, "shop", &["two"]));
    let app = App::synced(&home);
    append(&damaged.path.with_extension("events.jsonl"), "{\"schema_version\":99,\"type\":\"log\"}\n");
    fs::write(damaged.meta_path(), "\0\0\0").unwrap();
    fs::remove_file(&gone.path).unwrap();
    assert!(app.sync_now().problems > 0);

    for target in [damaged.target(), gone.target()] {
        assert_eq!(app.history(&target).len(), 2);
        app.archive_session(on(&target)).unwrap();
        app.restore_session(on(&target)).unwrap();
        app.move_to(&target, &app.workspace("Kept"), None).unwrap();
        app.purge(&target);
    }
    assert_eq!(app.sync_now().sessions, 0);
    app.assert_sound();
}

#[test]
fn the_first_move_adopts_without_a_second_row_and_the_session_keeps_following_its_source() {
    let home = Home::default();
    let session = home.legacy("notes", "one", json!({ "custom_title": "Notes" }));
    let (app, untouched) = (App::synced(&home), home.agent_files());
    let linked = app.get(&session.target());
    assert_eq!(linked.target.session_ref, None);

    let workspace = app.workspace("Kept");
    let moved = app.move_to(&session.target(), &workspace, None).unwrap();
    assert_eq!(home.agent_files(), untouched);
    session.turn("two");
    let app = App::synced(&home);
    let adopted = app.get(&session.target());
    assert_eq!((&adopted.target, &adopted.target_key, adopted.user_messages), (&child(&moved), &linked.target_key, 2));
    assert_eq!((app.titles(All), app.titles_in(&workspace)), (vec!["Notes".to_owned()], vec!["Notes".to_owned()]));
    assert_eq!(app.move_to(&child(&moved), &linked.workspace_id, None).unwrap().session_ref, moved.session_ref);
}

#[test]
fn sessions_are_placed_by_hand_within_a_workspace_and_pinned_above_it() {
    let home = Home::default();
    let [a, b, c] = [(1, "a"), (2, "b"), (3, "c")].map(|(number, prompt)| {
        // All at the same instant, so that there is no gap to place one in.
        let mut session = home.claude(number, "shop", &[]);
        session.clock = 1_700_000_000;
        session.prompt(prompt);
        session.target()
    });
    let app = App::open(&home);
    let workspace = [&a, &b, &c].map(|target| app.get(target).workspace_id)[0].clone();
    let order = || app.titles_in(&workspace).concat();
    assert_eq!(order(), "cba");

    app.move_to(&a, &workspace, Some(&b)).unwrap();
    assert_eq!(order(), "cab");
    app.move_to(&b, &workspace, Some(&c)).unwrap();
    assert_eq!(order(), "bca");
    let destination = Destination { workspace_id: workspace.clone(), before: None, last: Some(true) };
    app.move_session(MoveSession { target: b.clone(), destination }).unwrap();
    assert_eq!(order(), "cab");
    app.pin_session(PinSession { target: b.clone(), pinned: true }).unwrap();
    assert_eq!(order(), "bca");

    assert_eq!(code(app.move_to(&a, &app.workspace("Other"), Some(&b))), ErrorCode::InvalidInput);
    assert_eq!(code(app.move_to(&a, "w999", None)), ErrorCode::TargetNotFound);
}
