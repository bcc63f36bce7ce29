use serde_json::json;
use threadkeep_core::api::*;
use threadkeep_mock_model::{Gate, MockModel, Reply};
use threadkeep_model::ErrorCode::*;
use threadkeep_model::{Error, TurnStatus};
use threadkeep_testbed::{Home, eventually};

use crate::app::{App, child, code, on};
use crate::models::{said, serve, title};

fn send(app: &App, target: &Target, text: &str) -> Result<ChatState, Error> {
    app.send_message(ChatText { target: target.clone(), text: text.into() })
}

fn switch(app: &App, target: &Target, model: &str) -> Result<ChatState, Error> {
    app.set_chat_model(SetChatModel { target: target.clone(), model: model.into() })
}

fn settled(app: &App, target: &Target) -> ChatState {
    eventually("the reply ends", || {
        app.chat_state(on(target)).ok().filter(|state| state.status != ChatStatus::Replying)
    })
}

fn exchange(app: &App, server: &MockModel, target: &Target, prompt: &str, reply: &str) -> ChatState {
    server.push(Reply::new().text(reply));
    send(app, target, prompt).unwrap();
    settled(app, target)
}

/// A new chat whose reply has got as far as `Half`, and goes on with ` done` once the gate is released.
fn half_answered(app: &App, server: &MockModel, prompt: &str) -> (Target, Gate) {
    let (target, gate) = (app.new_chat(NewChat::default()).unwrap().target, Gate::default());
    server.push(Reply::new().text("Half").hold(&gate).text(" done"));
    send(app, &target, prompt).unwrap();
    eventually("half has come", || app.chat_state(on(&target)).unwrap().reply.filter(|reply| reply.text == "Half"));
    (target, gate)
}

fn statuses(app: &App, target: &Target) -> Vec<TurnStatus> {
    app.turns(target).iter().map(|turn| turn.status).collect()
}

#[test]
fn a_chat_keeps_its_context_through_a_title_request_and_a_change_of_model() {
    let home = Home::default();
    let (server, app) = (serve(&home, ""), App::open(&home));
    let target = app.new_chat(NewChat::default()).unwrap().target;
    assert_eq!(app.titles(LifecycleFilter::All).len(), 0);

    exchange(&app, &server, &target, "one", "first");
    server.push(Reply::new().text("Titled"));
    title(&app, &target).unwrap();
    switch(&app, &target, "mock/large").unwrap();
    exchange(&app, &server, &target, "two", "second");

    let requests = server.requests();
    assert_eq!(
        (said(&requests[2]), &requests[2].body["model"]),
        (vec!["user: one".into(), "assistant: first".into(), "user: two".into()], &json!("large"))
    );
    assert_eq!(
        (app.history(&target).concat(), app.found("second")),
        ("onefirsttwosecond".to_owned(), vec!["Titled".to_owned()])
    );
    assert_eq!(app.history(&child(&app.fork(&target, &app.turns(&target)[0].turn_id, "f").unwrap())), ["one", "first"]);

    server.push(Reply::new().text("Cold"));
    title(&app, &home.claude(1, "shop", &["one"]).target()).unwrap();
    assert_eq!(server.requests()[3].body, requests[1].body, "a cold and a live title send the same input");
    app.assert_sound();
}

#[test]
fn runtime_commands_need_an_open_ready_binding_and_persistent_ones_do_not() {
    let home = Home::default();
    let (server, app) = (serve(&home, ""), App::open(&home));
    let (target, gate) = half_answered(&app, &server, "one");
    assert_eq!(
        [send(&app, &target, "two"), switch(&app, &target, "mock/large"), app.retry_reply(on(&target))].map(code),
        [RuntimeNotReady; 3]
    );

    let other = App::open(&home);
    assert_eq!(
        [send(&other, &target, "two"), switch(&other, &target, "mock/large"), other.stop_reply(on(&target))].map(code),
        [RuntimeNotOpen; 3]
    );
    other.open_chat(on(&target)).unwrap();
    assert_eq!(code(send(&other, &target, "two")), RuntimeNotReady);
    assert_eq!(other.history(&target), ["one"], "the prompt is durable, and the reply is left running");

    app.rename(&target, "Named", None).unwrap();
    app.move_to(&target, &app.workspace("Elsewhere"), None).unwrap();
    let copy = child(&app.copy(&target, "copy").unwrap());
    gate.release();
    settled(&app, &target);
    assert_eq!(
        (app.history(&target).concat(), app.history(&copy).concat()),
        ("oneHalf done".to_owned(), "one".to_owned())
    );
    app.close_chat(on(&target)).unwrap();
    assert_eq!(code(send(&app, &target, "two")), RuntimeNotOpen);
}

#[test]
fn several_chats_stream_at_once_and_stop_keeps_the_partial_text_until_a_retry_replaces_it() {
    let home = Home::default();
    let (server, app) = (serve(&home, ""), App::open(&home));
    let ((stopped, _never), (finished, gate)) =
        (half_answered(&app, &server, "one"), half_answered(&app, &server, "two"));

    assert_eq!(app.stop_reply(on(&stopped)).unwrap().status, ChatStatus::Ready);
    assert_eq!(
        (app.history(&stopped).concat(), statuses(&app, &stopped)),
        ("oneHalf".to_owned(), vec![TurnStatus::Interrupted])
    );
    gate.release();
    settled(&app, &finished);
    assert_eq!(statuses(&app, &finished), [TurnStatus::Completed]);

    server.push(Reply::new().text("Again"));
    app.retry_reply(on(&stopped)).unwrap();
    settled(&app, &stopped);
    assert_eq!(
        (said(&server.requests()[2]), app.history(&stopped)),
        (vec!["user: one".into()], ["one", "~Half", "~", "Again"].map(String::from).into())
    );
    assert_eq!(statuses(&app, &stopped), [TurnStatus::Completed]);
}

#[test]
fn archive_and_delete_stop_the_reply_first_also_from_another_process() {
    let home = Home::default();
    let (server, app) = (serve(&home, ""), App::open(&home));
    let _follower = app.library.follow(|_| {});
    let (here, _gate) = half_answered(&app, &server, "one");
    app.archive_session(on(&here)).unwrap();
    assert_eq!((app.history(&here).concat(), code(app.open_chat(on(&here)))), ("oneHalf".to_owned(), Archived));

    let (there, _gate) = half_answered(&app, &server, "two");
    App::open(&home).delete_session(on(&there)).unwrap();
    assert_eq!([statuses(&app, &here), statuses(&app, &there)], [[TurnStatus::Interrupted]; 2]);
    eventually("the binding closes", || {
        (app.chat_state(on(&there)).unwrap().status == ChatStatus::Closed).then_some(())
    });
}

#[test]
fn a_failure_keeps_the_prompt_and_the_partial_text_and_says_why_without_the_providers_words() {
    let home = Home::default();
    let (server, app) = (serve(&home, ""), App::open(&home));
    let target = app.new_chat(NewChat::default()).unwrap().target;
    for reply in [Reply::status(401, "zqbody"), Reply::new().text("Half").unfinished()] {
        server.push(reply);
        send(&app, &target, "ask").unwrap();
        let error = settled(&app, &target).error.unwrap();
        assert_eq!(
            (error.session_code, app.history(&target).pop().as_deref()),
            (ProviderUnavailable, Some(error.message))
        );
    }
    assert_eq!((statuses(&app, &target), &app.history(&target)[3]), (vec![TurnStatus::Failed; 2], &"Half".to_owned()));
    assert_eq!(home.traces_of("zqbody"), [""; 0]);
}

#[test]
fn continuing_an_agents_session_chats_in_a_copy_and_tells_tool_calls_as_text() {
    let home = Home::default();
    let server = serve(&home, "");
    let mut session = home.claude(1, "shop", &[]);
    session.prompt("list");
    session.call("c1", "Bash", json!({ "command": "ls" }));
    session.result("c1", "a.txt");
    let (app, untouched) = (App::open(&home), home.agent_files());
    assert_eq!(code(app.open_chat(on(&session.target()))), Unsupported);

    let continued = |target: &Target| {
        app.continue_here(ContinueHere { target: target.clone(), operation_id: "c".into() }).unwrap().target
    };
    let target = continued(&session.target());
    assert_eq!([continued(&session.target()), continued(&target)], [target.clone(), target.clone()]);
    exchange(&app, &server, &target, "more", "done");
    let request = server.requests().remove(0);
    assert_eq!(
        said(&request),
        ["user: list", "assistant: [Called Bash]\ncommand: ls\n\n[Result]\na.txt", "user: more"]
    );
    assert!(request.body.get("tools").is_none() && home.agent_files() == untouched);
    assert_eq!(app.history(&session.target()).len(), 3);
}

#[test]
fn history_that_is_too_long_is_trimmed_at_turn_boundaries_and_the_chat_says_so() {
    let home = Home::default();
    let (server, app) = (serve(&home, "context_window = 1200"), App::open(&home));
    let (target, long) = (app.new_chat(NewChat::default()).unwrap().target, "x".repeat(1200));
    let omitted =
        ["one", "two", "three", "four"].map(|prompt| exchange(&app, &server, &target, prompt, &long).omitted_turns);
    assert_eq!((omitted, &said(&server.requests()[3])[0]), ([0, 0, 0, 1], &"user: two".to_owned()));

    server.push(Reply::status(
        400,
        json!({ "error": { "code": "context_length_exceeded", "message": "maximum context length" } }),
    ));
    let state = exchange(&app, &server, &target, "five", "fits");
    assert!(state.error.is_none() && state.omitted_turns > 2 && said(&server.requests()[5])[0].starts_with("user: "));
}

#[test]
fn a_draft_survives_a_restart_until_it_is_sent() {
    let home = Home::default();
    let (server, app) = (serve(&home, ""), App::open(&home));
    let target = app.new_chat(NewChat::default()).unwrap().target;
    app.save_draft(ChatText { target: target.clone(), text: "unsent".into() }).unwrap();
    let app = App::open(&home);
    assert_eq!(app.open_chat(on(&target)).unwrap().draft, "unsent");
    assert_eq!(exchange(&app, &server, &target, "sent", "done").draft, "");
}
