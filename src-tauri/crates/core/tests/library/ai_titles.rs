use serde_json::json;
use threadkeep_core::api::LifecycleFilter::Active;
use threadkeep_core::api::*;
use threadkeep_mock_model::{Gate, MockModel, Reply};
use threadkeep_model::ErrorCode::{self, *};
use threadkeep_model::{Error, TitleOrigin};
use threadkeep_testbed::{Claude, Home, Legacy, replace};

use crate::app::{App, code, on};
use crate::models::{said, serve, title};

#[test]
fn a_cold_title_sends_three_prompts_to_the_model_of_the_targets_own_workspace() {
    let home = Home::default();
    let server = serve(&home, "");
    let (long, elsewhere) = ("长".repeat(600), home.claude(2, "blog", &["other"]).target());
    let target = home.claude(1, "shop", &["one", &long, "three", "never sent"]).target();
    let app = App::synced(&home);
    app.choose_model(ChooseModel {
        workspace_id: Some(app.get(&target).workspace_id),
        model: Some("mock/large".into()),
    })
    .unwrap();
    server.respond_with(|_| Reply::new().text("<think>hm</think>\n**“购物车修复”**"));

    assert_eq!(title(&app, &target).unwrap().title.unwrap(), "购物车修复");
    title(&app, &elsewhere).unwrap();
    let requests = server.requests();
    assert_eq!((&requests[0].body["model"], &requests[1].body["model"]), (&json!("large"), &json!("small")));
    assert_eq!(said(&requests[0])[1..], [format!("user: one\n\n{}\n\nthree", "长".repeat(500))]);
    assert_eq!(app.get(&target).title_origin, Some(TitleOrigin::Requested));
    assert_eq!(app.chat_state(on(&target)).unwrap().status, ChatStatus::Closed);
}

#[test]
fn an_empty_answer_or_a_failure_keeps_the_old_title_and_no_prompt_sends_nothing() {
    let home = Home::default();
    let server = serve(&home, "");
    let (session, mut empty) = (home.claude(1, "shop", &["one"]), home.claude(2, "shop", &[]));
    empty.reply("unprompted");
    session.rename("Old");
    let app = App::open(&home);
    for reply in [Reply::new().text(" \"\" "), Reply::status(500, "at /srv/private with sk-leaked")] {
        server.push(reply);
        let error = title(&app, &session.target()).unwrap_err();
        assert!(error.session_code == ProviderUnavailable && !format!("{error:?}").contains("sk-leaked"));
    }
    assert_eq!((app.get(&session.target()).title.as_str(), code(title(&app, &empty.target()))), ("Old", NoMessages));
    assert_eq!(server.requests().len(), 2);
}

struct Scene {
    app: App,
    claude: Claude,
    legacy: Legacy,
    server: MockModel,
    _home: Home,
}

impl Scene {
    fn new() -> Self {
        let home = Home::default();
        let (claude, legacy) =
            (home.claude(1, "shop", &["one"]), home.legacy("notes", "one", json!({ "custom_title": "A" })));
        claude.rename("A");
        Self { server: serve(&home, ""), app: App::synced(&home), claude, legacy, _home: home }
    }

    /// Asks for a title, and lets the model answer only after `meanwhile`.
    fn title_after(&self, target: &Target, meanwhile: impl FnOnce()) -> Result<Mutation, Error> {
        let (gate, asked) = (Gate::default(), self.server.requests().len());
        self.server.push(Reply::new().hold(&gate).text("Late"));
        std::thread::scope(|scope| {
            let params = GenerateTitle { target: target.clone(), operation_id: Some(format!("run{asked}")) };
            let titling = scope.spawn(|| self.app.generate_title(params));
            self.server.wait_for_requests(asked + 1);
            meanwhile();
            gate.release();
            titling.join().unwrap()
        })
    }

    #[track_caller]
    fn rejects(&self, target: &Target, expected: ErrorCode, meanwhile: impl FnOnce()) {
        assert_eq!(code(self.title_after(target, meanwhile)), expected);
        assert_ne!(self.app.get(target).title, "Late");
        assert_ne!(self.legacy.meta()["custom_title"], "Late");
    }
}

#[test]
fn a_late_title_is_rejected_after_any_save_lifecycle_change_adoption_or_move() {
    let scene = Scene::new();
    let app = &scene.app;
    for target in &[scene.claude.target(), scene.legacy.target()] {
        for titles in [&["A"][..], &["B", "A"], &["Manual"]] {
            scene.rejects(target, TitleConflict, || {
                titles.iter().for_each(|title| drop(app.rename(target, title, None).unwrap()))
            });
        }
        scene.rejects(target, TargetChanged, || {
            app.archive_session(on(target)).unwrap();
            app.restore_session(on(target)).unwrap();
        });
        for workspace in ["Adopting", "Moving"] {
            scene
                .rejects(target, TargetChanged, || drop(app.move_to(target, &app.workspace(workspace), None).unwrap()));
        }
    }
}

#[test]
fn a_late_title_is_rejected_after_a_rename_in_the_agent_a_removed_token_or_a_replaced_file() {
    let scene = Scene::new();
    let Scene { claude, legacy, .. } = &scene;
    scene.rejects(&claude.target(), TitleConflict, || claude.rename("In the agent"));
    scene.rejects(&legacy.target(), TitleConflict, || legacy.rename_in_agent("A", "0123456789abcdef0123456789abcdef"));
    scene.rejects(&legacy.target(), TitleConflict, || legacy.edit_meta(|meta| drop(meta.remove("title_revision"))));
    scene.rejects(&claude.target(), TargetChanged, || {
        replace(&claude.path, &std::fs::read_to_string(&claude.path).unwrap())
    });
}

#[test]
fn a_new_message_does_not_reject_a_title() {
    let scene = Scene::new();
    let mut claude = scene.claude.clone();
    scene.title_after(&claude.target(), || drop(claude.turn("two", "done"))).unwrap();
    scene.title_after(&scene.legacy.target(), || scene.legacy.turn("two")).unwrap();
    assert_eq!(
        (scene.app.titles(Active).concat(), &scene.legacy.meta()["custom_title"]),
        ("LateLate".to_owned(), &json!("Late"))
    );
}

#[test]
fn there_is_one_run_per_target_and_a_cancel_or_a_change_of_provider_ends_it() {
    let scene = Scene::new();
    let (app, target) = (&scene.app, &scene.claude.target());
    scene.rejects(target, Cancelled, || {
        assert_eq!(code(title(&App::open(&scene._home), target)), OperationBusy);
        app.cancel_operation(CancelOperation { operation_id: "run0".into() }).unwrap();
    });
    scene.rejects(target, ProviderUnavailable, || {
        app.remove_provider(ProviderName { name: "mock".into() }).unwrap();
    });
}

fn all(only_untitled: bool) -> GenerateTitles {
    let selection = Selection { filter: Some(SessionFilter::default()), ..Default::default() };
    GenerateTitles { selection, only_untitled: Some(only_untitled), operation_id: Some(format!("all-{only_untitled}")) }
}

#[test]
fn a_bulk_run_spares_titles_that_a_person_gave_waits_out_a_limit_and_is_one_undo_step() {
    let home = Home::default();
    let server = serve(&home, "");
    let sessions =
        [(1, "a"), (2, "b"), (3, "c"), (4, "d")].map(|(number, prompt)| home.claude(number, "shop", &[prompt]));
    sessions[0].rename("Mine");
    sessions[1].auto_title("Auto");
    let app = App::synced(&home);
    let plan = app.plan_titles(all(true)).unwrap();
    assert_eq!(
        (plan.sessions, plan.skipped, plan.models[0].destination.as_str(), server.requests().len()),
        (2, 2, "127.0.0.1", 0)
    );

    server.push(Reply::status(429, "slow down").header("retry-after", "1"));
    server.respond_with(|request| Reply::new().text(&said(request)[1].replace("user: ", "T")));
    let report = app.generate_titles(all(true)).unwrap();
    assert_eq!((report.changed, report.skipped, report.failures.len(), server.requests().len()), (2, 2, 0, 3));
    assert_eq!(app.titles(Active), ["Td", "Tc", "Auto", "Mine"]);
    app.undo(UndoParams::default()).unwrap();
    assert_eq!(app.titles(Active), ["d", "c", "Auto", "Mine"]);
    app.generate_titles(all(false)).unwrap();
    assert_eq!(app.titles(Active), ["Td", "Tc", "Tb", "Mine"]);
}

#[test]
fn a_bulk_run_asks_four_at_a_time_can_be_cancelled_and_gives_up_on_a_refusing_model() {
    let home = Home::default();
    let (server, gate) = (serve(&home, ""), Gate::default());
    (1..=12).for_each(|number| drop(home.claude(number, "shop", &["prompt"])));
    let app = App::synced(&home);
    (0..4).for_each(|_| server.push(Reply::new().hold(&gate).text("Late")));

    let report = std::thread::scope(|scope| {
        let running = scope.spawn(|| app.generate_titles(all(true)).unwrap());
        server.wait_for_requests(4);
        app.cancel_operation(CancelOperation { operation_id: "all-true".into() }).unwrap();
        running.join().unwrap()
    });
    assert_eq!((report.cancelled, report.changed, report.skipped, server.requests().len()), (true, 0, 12, 4));

    // Asking for a longer wait than we would ever make counts as a refusal too.
    server.respond_with(|_| Reply::status(429, "come back tomorrow").header("retry-after", "86400"));
    assert_eq!(app.generate_titles(all(false)).unwrap().failures.len(), 12);
    assert!(server.requests().len() <= 8);
}
