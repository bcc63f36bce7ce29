//! A following process such as the window, several commands and a writing agent, all at once.

use std::sync::mpsc::channel;

use serde_json::json;
use threadkeep_testbed::Home;

use super::rounds;
use crate::process::{Rpc, run, run_json, sessions};

const COMMAND_LINES: u32 = 3;

#[test]
fn every_change_of_a_crowd_is_kept() {
    let (home, steps) = (Home::default(), rounds(3, 12));
    let mut written: Vec<_> = (0..=COMMAND_LINES).map(|number| home.claude(number + 1, "shop", &["first"])).collect();
    let paths: Vec<_> = written.iter().map(|session| session.path.to_str().unwrap().to_owned()).collect();
    let mut follower = Rpc::start(&home);
    follower.call("sync", json!({}));

    let turns = std::thread::scope(|scope| {
        // The agent writes as each command starts, so that a slow machine does not get more to read.
        let (nudge, nudges) = channel();
        let agent = scope.spawn(move || {
            let write = |()| written.iter_mut().for_each(|session| drop(session.turn("more", "and more")));
            nudges.into_iter().map(write).fold(0, |turns, ()| turns + 1)
        });
        let (home, paths, follower) = (&home, &paths, &mut follower);
        let run = move |arguments: &[&str]| {
            nudge.send(()).unwrap();
            run(home, arguments)
        };
        let command_line = move |path: &str, number: usize| {
            for step in 0..steps {
                run(&["rename", path, &format!("Title {number} {step}")]);
                run(&["move", path, &format!("Place {number} {step}"), "--create"]);
                let copy = run_json(home, &["copy", path])["targetKey"].as_str().unwrap().to_owned();
                run(&[if step % 3 == 0 { "delete" } else { "archive" }, &copy]);
                if step % 3 == 0 {
                    run(&["purge", "--yes", &copy]);
                }
                assert!(!run(&["search", "first"]).is_empty());
            }
        };
        for (number, path) in paths.iter().enumerate().skip(1) {
            let command_line = command_line.clone();
            scope.spawn(move || command_line(path, number));
        }
        drop(command_line);
        for step in 0..steps {
            let target = json!({ "sessionPath": paths[0] });
            follower.call("set_title", json!({ "target": target, "title": format!("Title 0 {step}") }));
            follower.call("sync", json!({}));
        }
        agent.join().unwrap()
    });

    follower.call("sync", json!({}));
    assert!(follower.finish());
    let (all, workspaces) = (sessions(&home), run_json(&home, &["workspace", "list"])["workspaces"].take());
    for (number, path) in paths.iter().enumerate() {
        let [session] = &all.iter().filter(|session| session["sourcePath"] == **path).collect::<Vec<_>>()[..] else {
            panic!("{path} is missing or doubled");
        };
        let last = format!("{number} {}", steps - 1);
        assert_eq!((&session["title"], &session["userMessages"]), (&json!(format!("Title {last}")), &json!(turns + 1)));
        let place = workspaces.as_array().unwrap().iter().find(|place| place["workspaceId"] == session["workspaceId"]);
        assert_eq!(place.unwrap()["name"], if number == 0 { "shop".to_owned() } else { format!("Place {last}") });
    }
    let copies = (COMMAND_LINES * (steps - steps.div_ceil(3))) as usize;
    let archived = all.iter().filter(|session| session["lifecycle"] == "archived").count();
    assert_eq!((all.len(), archived), (paths.len() + copies, copies));
    run(&home, &["check"]);
    let changes = steps + COMMAND_LINES * (4 * steps + steps.div_ceil(3));
    println!("crowd: {changes} changes by {} processes, beside {} turns of an agent", COMMAND_LINES + 1, turns * 4);
}
