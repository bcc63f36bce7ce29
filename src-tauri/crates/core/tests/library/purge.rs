use serde_json::json;
use threadkeep_model::ErrorCode::*;
use threadkeep_model::api::LifecycleFilter::All;
use threadkeep_testbed::Home;

use crate::app::{App, child, code, on};

const NOWHERE: [&str; 0] = [];

#[test]
fn purged_text_is_in_no_file_of_ours_and_does_not_come_back() {
    let home = Home::default();
    (2..40).for_each(|number| drop(home.claude(number, "shop", &["bystander"])));
    let mut session = home.claude(1, "shop", &["zqprompt"]);
    session.call("c1", "Bash", json!({ "command": "zqinput" }));
    session.result("c1", &format!("{} zqoutput", "filler ".repeat(90_000)));
    session.delegate("c2", "task", "zqsubagent");
    session.rename("zqagenttitle");
    let (app, target) = (App::synced(&home), session.target());
    app.rename(&target, "zqoldtitle", None).unwrap();
    app.sync_now();
    app.rename(&target, "zqtitle", None).unwrap();
    app.sync_now();
    let words = ["zqprompt", "zqinput", "zqoutput", "zqsubagent", "zqagenttitle", "zqoldtitle", "zqtitle"];
    words.iter().for_each(|word| assert_ne!(home.traces_of(word), NOWHERE, "{word}"));
    let untouched = home.agent_files();

    app.purge(&target);
    words.iter().for_each(|word| assert_eq!(home.traces_of(word), NOWHERE, "{word}"));
    assert_eq!(home.agent_files(), untouched);
    assert_eq!(code(app.get_session(on(&target))), TargetNotFound);
    assert_eq!(App::synced(&home).titles(All).len(), 38);

    session.turn("said afterwards", "kept");
    let app = App::synced(&home);
    assert_eq!(app.history(&target), ["said afterwards", "kept"]);
    assert_eq!((app.get(&target).title.as_str(), app.titles(All).len()), ("said afterwards", 39));
    words.iter().for_each(|word| assert_eq!(home.traces_of(word), NOWHERE, "{word}"));
    assert_eq!(app.found("bystander").len(), 38);
    app.assert_sound();
}

#[test]
fn only_a_trashed_session_can_be_purged() {
    let home = Home::default();
    let session = home.claude(1, "shop", &["kept"]);
    let app = App::open(&home);
    assert_eq!(code(app.purge_session(on(&session.target()))), InvalidInput);
    assert_eq!(app.history(&session.target()).len(), 2);
}

#[test]
fn a_purge_leaves_a_fork_or_copy_exactly_what_it_contains() {
    let home = Home::default();
    let mut session = home.claude(1, "shop", &[]);
    let turn = session.prompt("zqshared");
    session.delegate("early", "task", "zqearlyagent");
    session.reply(&"long reply ".repeat(9000));
    session.prompt("zqlater");
    session.delegate("late", "task", "zqlateagent");
    let app = App::synced(&home);
    let fork = child(&app.fork(&session.target(), &turn, "fork").unwrap());
    let copy = child(&app.copy(&session.target(), "copy").unwrap());
    let (forked, copied) = (app.history(&fork), app.history(&copy));
    app.sync_now();

    app.purge(&session.target());
    assert_eq!((app.history(&copy), app.find("zqlateagent").len()), (copied, 1));
    app.purge(&copy);
    assert_eq!((app.history(&fork), app.find("zqearlyagent").len()), (forked, 1));
    assert_eq!([home.traces_of("zqlater"), home.traces_of("zqlateagent")], [NOWHERE; 2]);
    app.assert_sound();
    app.purge(&fork);
    assert_eq!([home.traces_of("zqshared"), home.traces_of("zqearlyagent")], [NOWHERE; 2]);
}

#[test]
fn a_purge_takes_a_hidden_twin_and_a_title_from_another_file_along() {
    let home = Home::default();
    let successor = home.legacy("old", "zqtwin", json!({})).import("0123abcd", "more");
    let (summarised, later) = (home.claude(1, "shop", &["one"]), home.claude(2, "shop", &["two"]));
    later.line(&json!({ "type": "summary", "summary": "zqsummary", "leafUuid": summarised.leaf }));
    // The vault would hold the other session's file exactly as it is, with that line in it.
    threadkeep_testbed::append(&home.library().join("config.toml"), "unkept_agents = ['claude-code']\n");
    let app = App::synced(&home);
    app.purge(&successor);
    app.purge(&summarised.target());

    threadkeep_testbed::replace(&later.path, &std::fs::read_to_string(&later.path).unwrap());
    assert_eq!(App::synced(&home).titles(All), ["two"]);
    assert_eq!([home.traces_of("zqtwin"), home.traces_of("zqsummary")], [NOWHERE; 2]);
}
