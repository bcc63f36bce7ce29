//! Ends a child process at each passing of each fail point, and then repeats its call.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};

use threadkeep_model::{Agent, MessageKind};
use threadkeep_sources::handback::{FAIL_POINTS, files};

use crate::agents::{ALL, HandingBack, add_programs, conversation, home, said};
use crate::keeping::claude_with_side_files;
use crate::support::{Home, snapshot};

const CRASHED: i32 = 77;

fn act(action: &str, home: &Home) {
    let (scope, agent) = (home.scope(), home.agent());
    let session = || home.discover().sessions.into_iter().find(|found| found.facts.parent.is_none());
    match action {
        "continue" => {
            let with_blob = [conversation(), vec![said(MessageKind::Prompt, &"word ".repeat(20_000))]].concat();
            home.hand_over(&with_blob, "seed").unwrap();
        }
        "title" => home.title(&home.only(), "New").unwrap(),
        "relink" => {
            let plan = agent.relink_plan(&scope, &session().unwrap(), &home.path.join("bin")).unwrap();
            plan.iter().for_each(|(from, to)| files::rename(&scope, from, to).unwrap());
        }
        _ => {
            let all = session().map(|found| home.removable(&found).unwrap()).unwrap_or_default();
            all.iter().rev().for_each(|path| files::remove(&scope, path).unwrap());
        }
    }
}

#[test]
#[ignore = "the child process of the tests below"]
fn child() {
    let Ok(order) = std::env::var("CRASH") else { return };
    let (action, agent, path, passings): (String, Agent, PathBuf, usize) = serde_json::from_str(&order).unwrap();
    static PASSED: AtomicUsize = AtomicUsize::new(0);
    for point in FAIL_POINTS {
        let crash = move || {
            if PASSED.fetch_add(1, Ordering::Relaxed) == passings {
                eprint!("{point}");
                std::process::exit(CRASHED);
            }
        };
        fail::cfg_callback(*point, crash).unwrap();
    }
    let mut home = Home::at(&path, agent);
    add_programs(&mut home);
    act(&action, &home);
}

/// Everything that must be the same with and without a crash.
fn outcome(home: &Home) -> (Vec<String>, Vec<String>) {
    let scratch = home.path.file_name().unwrap().to_str().unwrap().trim_start_matches('.');
    let names = snapshot(&home.scope().root).into_keys().map(|path| path.to_str().unwrap().replace(scratch, ""));
    let stored = home.discover().sessions.into_iter().map(|found| home.read(&found));
    (names.collect(), stored.map(|it| format!("{:?} {:?}", it.title(), it.said())).collect())
}

/// Returns the fail points that were passed.
fn crash_everywhere(action: &str, fresh: impl Fn() -> Home) -> BTreeSet<String> {
    let undisturbed = fresh();
    act(action, &undisturbed);
    let crash = |passings: usize| {
        let home = fresh();
        let order = serde_json::to_string(&(action, home.source.agent(), &home.path, passings)).unwrap();
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["--ignored", "--exact", "--nocapture", "crashes::child"]).env("CRASH", order).stdout(Stdio::null());
        let output = child.output().unwrap();
        let point = String::from_utf8(output.stderr).unwrap();
        (!output.status.success()).then(|| {
            assert_eq!(output.status.code(), Some(CRASHED), "{point}");
            act(action, &home);
            assert_eq!(outcome(&home), outcome(&undisturbed), "{action} in {} at {point}", home.source.agent());
            point
        })
    };
    (0..).map_while(crash).collect()
}

#[test]
fn a_retry_after_any_crash_ends_as_if_there_had_been_none() {
    let mut passed = BTreeSet::new();
    for agent in ALL {
        passed.extend(crash_everywhere("continue", || home(agent)));
    }
    for agent in ALL.into_iter().filter(|agent| *agent != Agent::OpenCode) {
        passed.extend(crash_everywhere("title", || {
            let home = home(agent);
            home.session();
            home
        }));
    }
    for action in ["relink", "remove"] {
        passed.extend(crash_everywhere(action, || claude_with_side_files().0));
    }
    assert_eq!(passed, FAIL_POINTS.iter().map(|&point| point.to_owned()).collect());
}
