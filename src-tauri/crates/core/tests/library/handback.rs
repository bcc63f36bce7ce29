use std::fs;

use serde_json::json;
use threadkeep_core::api::*;
use threadkeep_model::{Agent, ErrorCode::*, TitleOrigin};
use threadkeep_testbed::{Claude, Home, append, eventually};

use crate::app::{App, child, code, on};

fn only(target: &Target) -> SelectionParams {
    SelectionParams { selection: Selection { targets: Some(vec![target.clone()]), ..Default::default() } }
}

fn titles_in_file(session: &Claude) -> Vec<String> {
    let lines = fs::read_to_string(&session.path).unwrap();
    let records = lines.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    records.filter_map(|record| record["customTitle"].as_str().map(str::to_owned)).collect()
}

#[test]
fn a_title_reaches_its_agent_once_and_never_echoes_back() {
    let home = Home::default();
    let session = home.claude(1, "shop", &["one"]);
    let (app, target) = (App::synced(&home), session.target());
    let follower = app.library.follow(|_| {});
    let saved = app.rename(&target, "Ours", None).unwrap();
    eventually("it is delivered", || (titles_in_file(&session) == ["Ours"]).then_some(()));
    drop(follower);

    let app = App::synced(&home);
    assert_eq!((app.get(&target).title_version, titles_in_file(&session).len()), (saved.title_version, 1));
    app.undo(UndoParams::default()).unwrap();
    app.sync_now();
    assert_eq!(
        (app.get(&target).title.as_str(), titles_in_file(&session)),
        ("one", vec!["Ours".to_owned(), String::new()])
    );
}

#[test]
fn a_title_waits_for_an_absent_agent_unless_overtaken_or_switched_off() {
    let home = Home::default();
    let [waiting, overtaken, unwanted] = [1, 2, 3].map(|number| home.claude(number, "shop", &["one"]));
    let app = App::synced(&home);
    fs::rename(home.path().join(".claude"), home.path().join("unmounted")).unwrap();
    [&waiting, &overtaken].iter().for_each(|session| drop(app.rename(&session.target(), "Ours", None).unwrap()));
    app.sync_now();
    fs::rename(home.path().join("unmounted"), home.path().join(".claude")).unwrap();
    overtaken.rename("Newer");

    let app = App::synced(&home);
    assert_eq!([titles_in_file(&waiting), titles_in_file(&overtaken)], [["Ours"], ["Newer"]]);
    assert_eq!(
        (app.get(&overtaken.target()).title, app.get(&waiting.target()).title_origin),
        ("Newer".into(), Some(TitleOrigin::Manual))
    );
    app.set_preferences(SetPreferences { deliver_titles: Some(false), ..Default::default() }).unwrap();
    app.rename(&unwanted.target(), "Only here", None).unwrap();
    app.sync_now();
    assert_eq!(titles_in_file(&unwanted).len(), 0);
}

#[test]
fn the_resume_command_uses_the_workspaces_folder_and_a_missing_one_is_explained() {
    let home = Home::default();
    let session = home.claude(1, "/gone/shop", &["one"]);
    let (app, target) = (App::open(&home), session.target());
    let resume = |target: &Target| app.resume_command(ResumeParams { target: target.clone(), open_terminal: None });
    assert!(resume(&target).unwrap_err().message.contains("folder"));

    let root = home.folder("it's here");
    app.move_to(
        &target,
        &app.create_workspace(CreateWorkspace { name: "Here".into(), root: Some(root.clone()) }).unwrap().workspace_id,
        None,
    )
    .unwrap();
    let Resume { command, folder } = resume(&target).unwrap();
    assert!(folder == root && command.contains(&format!("--resume {}", session.id)), "{command}");
    assert_eq!(code(resume(&child(&app.copy(&target, "copy").unwrap()))), Unsupported);
}

#[test]
fn a_conversation_or_a_fork_of_it_continues_as_one_new_session_of_another_agent() {
    let home = Home::default();
    let project = home.folder("shop");
    let mut session = home.claude(1, &project, &["one", "two"]);
    let app = App::synced(&home);
    let params = |agent: Agent, turn_id: Option<String>| ContinueIn {
        target: session.target(),
        operation_id: format!("{agent}{turn_id:?}"),
        agent,
        turn_id,
        folder: None,
    };
    let written = |continued: &Continuation| Target::by_path(continued.source_path.clone().unwrap());

    for agent in [Agent::ClaudeCode, Agent::Codex, Agent::GeminiCli, Agent::Reasonix] {
        let continued = written(&app.continue_in(params(agent, None)).unwrap());
        let summary = app.get(&continued);
        assert!(summary.title_origin.is_some(), "{agent} has the title, or will be given it");
        assert_eq!((summary.agent, summary.project.as_ref(), summary.user_messages), (agent, Some(&project), 2));
        assert_eq!(app.history(&continued), ["one", "About one", "two", "About two"]);
    }
    let fork = params(Agent::Codex, Some(app.turns(&session.target()).remove(0).turn_id));
    assert_eq!(app.history(&written(&app.continue_in(fork).unwrap())), ["one", "About one"]);

    let (retry, reused) =
        (params(Agent::Codex, None), ContinueIn { agent: Agent::Reasonix, ..params(Agent::Codex, None) });
    assert_eq!(code(app.continue_in(params(Agent::ChatGpt, None))), Unsupported);
    session.turn("three", "grown");
    assert_eq!(app.history(&written(&app.continue_in(retry).unwrap())).len(), 4);
    assert_eq!((code(app.continue_in(reused)), app.sync_now().sessions), (InvalidInput, 6));
}

#[test]
fn removal_takes_exactly_the_previewed_files_and_is_undoable_until_a_purge() {
    let home = Home::default();
    home.claude(2, "shop", &["bystander"]);
    let others = home.agent_files();
    let mut session = home.claude(1, "shop", &["zqremoved"]);
    session.delegate("call", "task", "report");
    let (app, target, all) = (App::open(&home), session.target(), home.agent_files());
    app.set_preferences(SetPreferences { unkept_agents: Some(vec![Agent::ClaudeCode]), ..Default::default() }).unwrap();
    app.sync_now();

    assert_eq!(app.preview_removal(only(&target)).unwrap().files.len(), all.len() - others.len());
    assert_eq!(app.remove_from_agent(only(&target)).unwrap().failures[0].error.session_code, InvalidInput);
    let bring_backs: [&dyn Fn(); 2] =
        [&|| drop(app.undo(UndoParams::default()).unwrap()), &|| drop(app.restore_session(on(&target)).unwrap())];
    for bring_back in bring_backs {
        app.delete_session(on(&target)).unwrap();
        assert_eq!((app.remove_from_agent(only(&target)).unwrap().changed, home.agent_files()), (1, others.clone()));
        bring_back();
        assert_eq!((home.agent_files(), app.get(&target).source_missing), (all.clone(), false));
    }
    app.delete_session(on(&target)).unwrap();
    app.remove_from_agent(only(&target)).unwrap();
    app.purge_session(on(&target)).unwrap();
    assert_eq!((home.agent_files(), home.traces_of("zqremoved").len()), (others, 0));
}

#[test]
fn a_session_that_is_in_use_is_neither_removed_nor_moved() {
    let home = Home::default();
    let session = home.claude(1, "/gone/shop", &["one"]);
    session.hold_open();
    let (app, untouched) = (App::synced(&home), home.agent_files());
    let relink = RelinkParams {
        workspace_id: app.get(&session.target()).workspace_id,
        root: home.folder("shop"),
        move_files: Some(true),
    };
    assert_eq!(app.relink_workspace(relink).unwrap().failures[0].error.session_code, OperationBusy);
    app.delete_session(on(&session.target())).unwrap();
    assert_eq!(app.remove_from_agent(only(&session.target())).unwrap().failures[0].error.session_code, OperationBusy);
    assert_eq!(home.agent_files(), untouched);
}

#[test]
fn a_renamed_folder_is_noticed_suggested_and_relinked_with_its_files_in_one_undoable_step() {
    let home = Home::default();
    let old = home.folder("code/shop");
    home.folder("code/unrelated");
    append(&home.path().join("code/shop/src/cart.py"), "");
    let mut session = home.claude(1, &old, &["one"]);
    session.call("c1", "Read", json!({ "file_path": format!("{old}/src/cart.py") }));
    session.delegate("c2", "task", "walrus");
    let (app, target) = (App::synced(&home), session.target());
    let before = app.get(&target);
    assert_eq!(app.missing_folders(NoParams {}).unwrap().workspaces, []);

    let root = old.replace("code/shop", "code/store");
    fs::rename(&old, &root).unwrap();
    let untouched = home.agent_files();
    let workspace_id = app.missing_folders(NoParams {}).unwrap().workspaces.remove(0).workspace_id;
    assert_eq!(
        app.suggest_folders(WorkspaceParams { workspace_id: workspace_id.clone() }).unwrap().folders,
        [root.as_str()]
    );
    let params = RelinkParams { workspace_id, root: root.clone(), move_files: Some(true) };
    let plan = app.preview_relink(params.clone()).unwrap();
    assert_eq!((plan.sessions, home.agent_files()), (1, untouched.clone()));

    assert_eq!(app.relink_workspace(params).unwrap().failures, []);
    let after = App::synced(&home).get(&target);
    assert_eq!(
        (&after.target_key, after.source_path.as_ref()),
        (&before.target_key, plan.moves.last().map(|moved| &moved.to))
    );
    assert_eq!(app.resume_command(ResumeParams { target: target.clone(), open_terminal: None }).unwrap().folder, root);
    assert_eq!((app.sync_now().sessions, app.find("walrus").len(), home.agent_files().len()), (1, 1, untouched.len()));

    app.undo(UndoParams::default()).unwrap();
    assert_eq!((home.agent_files(), app.missing_folders(NoParams {}).unwrap().workspaces.len()), (untouched, 1));
    assert_eq!(app.get(&target), before);
    app.redo(UndoParams::default()).unwrap();
    assert_eq!(app.get(&target), after);
    app.assert_sound();
}
