//! A large backlog is listed before it is stored. The process is killed between the two to look at that state.

use serde_json::{Value, json};
use threadkeep_core::{Environment, Interface, Library};
use threadkeep_testbed::{Claude, Home};

use crate::crashes::kill_at;
use crate::process::{run, sessions};

/// Three sessions that together are worth a listing stage, and a small one.
fn backlog(home: &Home) -> Vec<Claude> {
    let large = |number| {
        let mut session = home.claude(number, "shop", &[&format!("opening {number}")]);
        session.prompt("second");
        session.call("c1", "Bash", json!({}));
        session.result("c1", &" ".repeat(6 << 20));
        session.turn("third", "closing words");
        session
    };
    let all = vec![large(1), large(2), large(3), home.claude(4, "blog", &["small"])];
    all[1].rename("Named at the end of its file");
    kill_at(home, "sync.listed", &["sync"]);
    all
}

/// Unlike the CLI, this does not catch up first.
fn call_as_it_stands(home: &Home, method: &str, params: Value) -> Value {
    let environment = Environment::isolated(home.path()).with("THREADKEEP_HOME", home.library());
    let client = Library::open(environment).unwrap().client(Interface::Rpc);
    serde_json::from_str(&client.call(method, params).ok().unwrap()).unwrap()
}

fn rows(sessions: &[Value]) -> Vec<Value> {
    let shown = ["targetKey", "title", "preview", "userMessages", "workspaceId", "project", "updatedAt"];
    sessions.iter().map(|row| shown.iter().map(|field| row.get(field).unwrap().clone()).collect()).collect()
}

fn listed_as_it_stands(home: &Home) -> Vec<Value> {
    call_as_it_stands(home, "list_sessions", json!({}))["sessions"].as_array().unwrap().clone()
}

#[test]
fn rows_are_final_before_their_messages_are_stored_and_one_that_is_opened_is_read_at_once() {
    let home = Home::default();
    let all = backlog(&home);
    let early = listed_as_it_stands(&home);
    let hits = || call_as_it_stands(&home, "search", json!({ "query": "closing" }))["hits"].as_array().unwrap().len();
    assert_eq!((early.len(), hits()), (4, 0));

    let page = call_as_it_stands(&home, "history_page", json!({ "target": all[0].target() }));
    assert_eq!((page["messages"].as_array().unwrap().len(), hits()), (7, 1));
    assert_eq!(rows(&sessions(&home)), rows(&early));
    run(&home, &["check"]);
}

#[test]
fn a_file_that_goes_between_listing_and_storing_leaves_no_empty_row() {
    let home = Home::default();
    let all = backlog(&home);
    std::fs::remove_file(&all[0].path).unwrap();
    assert_eq!(sessions(&home).len(), 3);
    run(&home, &["check"]);
}
