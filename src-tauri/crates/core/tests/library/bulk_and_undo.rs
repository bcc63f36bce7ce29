use serde_json::json;
use threadkeep_core::Interface;
use threadkeep_model::ErrorCode::*;
use threadkeep_model::api::LifecycleFilter::{Active, All, Archived, Trashed};
use threadkeep_model::api::*;
use threadkeep_testbed::Home;

use crate::app::{App, code, on};

const LATEST: UndoParams = UndoParams { operation_id: None };

fn three(home: &Home) -> [Target; 3] {
    [(1, "shop", "a"), (2, "shop", "b"), (3, "blog", "c")]
        .map(|(n, project, prompt)| home.claude(n, project, &[prompt]).target())
}

fn bulk(app: &App, action: Action, selection: Selection) -> BulkReport {
    app.bulk(BulkParams { action, selection, ..Default::default() }).unwrap()
}

fn everything() -> Selection {
    Selection { filter: Some(SessionFilter::default()), ..Default::default() }
}

#[test]
fn a_bulk_action_reports_each_failure_and_is_one_undo_step_that_survives_a_restart() {
    let home = Home::default();
    let [a, b, _] = three(&home);
    let app = App::synced(&home);
    let targets = Some(vec![a.clone(), Target::by_path("/nowhere"), b, a]);
    let report = bulk(&app, Action::Archive, Selection { targets, ..Default::default() });
    assert_eq!((report.changed, report.failures.len(), report.failures[0].error.session_code), (2, 1, InvalidSelector));

    let app = App::open(&home);
    assert_eq!((app.undo(LATEST).unwrap().changed, app.titles(Active).concat()), (2, "cba".to_owned()));
    assert_eq!(code(app.undo(LATEST)), NothingToUndo);
    assert_eq!(
        (App::open(&home).redo(LATEST).unwrap().operation_id, app.titles(Archived).concat()),
        (report.operation_id, "ba".to_owned())
    );
}

#[test]
fn a_filter_or_search_selects_all_its_results_but_the_exceptions() {
    let home = Home::default();
    let [a, b, _] = three(&home);
    home.claude(4, "blog", &["d"]).delegate("call", "task", "found in a subagent");
    let app = App::synced(&home);

    let filter = Some(SessionFilter { workspace_id: Some(app.get(&a).workspace_id), ..Default::default() });
    bulk(&app, Action::Archive, Selection { filter, except: Some(vec![app.get(&b).target_key]), ..Default::default() });
    bulk(&app, Action::Delete, Selection { query: Some("subagent".into()), ..everything() });
    assert_eq!([Active, Archived, Trashed].map(|filter| app.titles(filter).concat()), ["cb", "a", "d"]);
    assert_eq!(code(app.bulk(BulkParams::default())), InvalidInput);

    let all = Some(SessionFilter { lifecycle: Some(All), ..Default::default() });
    let report = bulk(&app, Action::Purge, Selection { filter: all, ..Default::default() });
    assert_eq!((report.changed, report.failures.len(), app.titles(All).concat()), (1, 3, "cba".to_owned()));
}

#[test]
fn a_bulk_move_adopts_and_its_undo_returns_each_session_to_its_own_workspace() {
    let home = Home::default();
    let targets = three(&home);
    let app = App::synced(&home);
    let before = targets.each_ref().map(|target| app.get(target).workspace_id);
    let workspace_id = app.workspace("All");
    let destination = Some(Destination { workspace_id: workspace_id.clone(), ..Default::default() });

    app.bulk(BulkParams {
        action: Action::Move,
        selection: everything(),
        destination,
        operation_id: Some("mine".into()),
    })
    .unwrap();
    assert_eq!(app.titles_in(&workspace_id).concat(), "cba");
    app.undo(UndoParams { operation_id: Some("mine".into()) }).unwrap();
    assert_eq!(targets.each_ref().map(|target| app.get(target).workspace_id), before);
    assert!(targets.iter().all(|target| app.get(target).target.session_ref.is_some()));
}

#[test]
fn undo_and_redo_walk_the_whole_history_renames_of_both_kinds_included() {
    let home = Home::default();
    let (claude, legacy) =
        (home.claude(1, "shop", &["one"]), home.legacy("notes", "two", json!({ "custom_title": "Old" })));
    let app = App::synced(&home);
    let state = || (app.titles(Active), legacy.meta()["custom_title"].clone());
    let mut states = vec![state()];
    let actions: [&dyn Fn() -> _; 6] = [
        &|| app.rename(&claude.target(), "First", None),
        &|| app.rename(&legacy.target(), "New", None),
        &|| app.rename(&claude.target(), "Second", None),
        &|| app.rename(&legacy.target(), "Newer", None),
        &|| app.archive_session(on(&claude.target())),
        &|| app.restore_session(on(&claude.target())),
    ];
    for action in actions {
        action().unwrap();
        states.push(state());
    }
    for expected in states.iter().rev().skip(1) {
        app.undo(LATEST).unwrap();
        assert_eq!(&state(), expected);
    }
    for expected in &states[1..] {
        app.redo(LATEST).unwrap();
        assert_eq!(&state(), expected);
    }
    app.undo(LATEST).unwrap();
    app.rename(&claude.target(), "A new action", None).unwrap();
    assert_eq!(app.undo_state(NoParams {}).unwrap().redo, None);
}

#[test]
fn undo_never_overwrites_a_later_change_made_elsewhere() {
    let home = Home::default();
    let [a, b, _] = three(&home);
    let legacy = home.legacy("notes", "notes", json!({}));
    let app = App::synced(&home);
    let window = app.library.client(Interface::Window);

    let archived = bulk(&app, Action::Archive, everything());
    app.rename(&legacy.target(), "Ours", None).unwrap();
    legacy.rename_in_agent("Ours", "0123456789abcdef0123456789abcdef");
    window.restore_session(on(&a)).unwrap();
    window.archive_session(on(&a)).unwrap();
    window.set_title(SetTitle { target: b, title: "Another facet".into(), expected_version: None }).unwrap();

    assert_eq!(code(app.undo(LATEST)), TitleConflict);
    let report = app.undo(LATEST).unwrap();
    assert_eq!(
        (report.operation_id, report.changed, report.failures[0].title.as_deref()),
        (archived.operation_id, 3, Some("a"))
    );
    assert_eq!(
        (app.titles(Archived), app.titles(Active).concat()),
        (vec!["a".to_owned()], "OurscAnother facet".to_owned())
    );
}

#[test]
fn each_interface_undoes_its_own_work_and_an_id_undoes_exactly_that_action() {
    let home = Home::default();
    let [a, b, c] = three(&home);
    let script = App::synced(&home);
    let window = script.library.client(Interface::Window);
    let first = window.archive_session(on(&a)).unwrap();
    window.archive_session(on(&b)).unwrap();
    script.archive_session(on(&c)).unwrap();

    let by_id = UndoParams { operation_id: Some(first.operation_id) };
    window.undo(by_id.clone()).unwrap();
    assert_eq!((script.titles(Archived).concat(), code(window.undo(by_id))), ("cb".to_owned(), NothingToUndo));
    window.undo(LATEST).unwrap();
    assert_eq!((script.titles(Archived).concat(), code(window.undo(LATEST))), ("c".to_owned(), NothingToUndo));
}
