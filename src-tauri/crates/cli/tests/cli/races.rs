use std::collections::HashSet;

use serde_json::{Value, json};
use threadkeep_testbed::Home;

use crate::process::{Rpc, run, sessions};

/// Eight processes, all started and ready before any of them gets its request.
fn race(home: &Home, method: &str, params: impl Fn(usize) -> Value) -> Vec<Value> {
    let mut racers: Vec<_> = (0..8).map(|_| Rpc::start(home)).collect();
    racers.iter_mut().for_each(|racer| drop(racer.call("sync", json!({}))));
    let ids: Vec<_> = racers.iter_mut().enumerate().map(|(index, racer)| racer.send(method, params(index))).collect();
    racers.iter_mut().zip(ids).map(|(racer, id)| racer.reply_to(id)).collect()
}

#[test]
fn eight_processes_racing_one_title_token_give_one_winner_for_both_kinds_of_token() {
    let home = Home::default();
    let legacy = home.legacy("notes", "two", json!({}));
    for target in [home.claude(1, "shop", &["one"]).target(), legacy.target()] {
        let version = Rpc::start(&home).call("title_snapshot", json!({ "target": target }))["titleVersion"].clone();
        let replies = race(
            &home,
            "set_title",
            |index| json!({ "target": target, "title": format!("T{index}"), "expectedVersion": version }),
        );

        let (won, lost): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.get("result").is_some());
        assert_eq!(won.len(), 1, "{replies:?}");
        assert!(lost.iter().all(|reply| reply["error"]["data"]["sessionCode"] == "title_conflict"), "{lost:?}");
        assert_eq!(
            Rpc::start(&home).call("get_session", json!({ "target": target }))["title"],
            won[0]["result"]["title"]
        );
    }
    run(&home, &["check"]);
}

#[test]
fn eight_processes_racing_one_copy_id_make_one_child() {
    let home = Home::default();
    let target = home.claude(1, "shop", &["one"]).target();
    let replies = race(&home, "copy_session", |_| json!({ "target": target, "operationId": "once" }));
    let children: HashSet<_> =
        replies.iter().map(|reply| reply["result"]["ref"]["sessionId"].as_str().unwrap()).collect();
    assert_eq!((children.len(), sessions(&home).len()), (1, 2));
    run(&home, &["check"]);
}

#[test]
fn eight_processes_racing_to_adopt_give_one_identity() {
    let home = Home::default();
    let target = home.claude(1, "shop", &["one"]).target();
    let replies = race(&home, "move_session", |_| json!({ "target": target, "workspaceId": "w1" }));
    let identities: HashSet<_> =
        replies.iter().filter_map(|reply| reply["result"]["ref"]["sessionId"].as_str()).collect();
    assert_eq!((identities.len(), sessions(&home).len()), (1, 1));
    run(&home, &["check"]);
}
