//! The search index is disposable: whatever happens to its files, it is rebuilt without being asked.

use std::path::PathBuf;

use rand::seq::IteratorRandom;
use serde_json::json;
use threadkeep_testbed::{Home, files};

use super::damage::Damage;
use super::ledger::words;
use super::{random, rounds};
use crate::process::{Rpc, attempt, run};

const SESSIONS: u32 = 6;

/// More than search reads without an index, with the same planted words at the start of each session.
fn indexed_library() -> Home {
    let (home, mut random) = (Home::default(), random(200));
    for number in 1..=SESSIONS {
        let mut session = home.claude(number, "shop", &["pelican crossing parseCartTotal 购物车"]);
        (0..100).for_each(|_| drop(session.turn("more", &words(&mut random, 10))));
    }
    let mut rpc = Rpc::start(&home);
    rpc.call("sync", json!({}));
    assert!(rpc.finish());
    home
}

fn index_files(home: &Home) -> Vec<PathBuf> {
    let mut all = files(&home.library().join("index"));
    all.retain(|file| file.metadata().unwrap().len() > 0);
    all.sort_by_key(|file| (file.extension().map(ToOwned::to_owned), file.metadata().unwrap().len()));
    all
}

#[test]
fn a_deleted_index_is_rebuilt_in_the_background_with_progress() {
    let home = indexed_library();
    std::fs::remove_dir_all(home.library().join("index")).unwrap();
    let mut rpc = Rpc::start(&home);
    rpc.wait_for(|line| line["method"] == "sync_progress" && line["params"]["indexing"].is_object());
    threadkeep_testbed::eventually("it is done", || {
        rpc.call("sync_status", json!({}))["indexing"].is_null().then_some(())
    });
    let page = rpc.call("search", json!({ "query": "pelican" }));
    assert_eq!((page["hits"].as_array().unwrap().len(), &page["complete"]), (SESSIONS as usize, &json!(true)));
}

#[test]
fn search_finds_everything_whatever_happened_to_the_index() {
    let (home, mut random, mut failures) = (indexed_library(), random(201), Vec::new());
    for (round, damage) in (0..rounds(8, 32)).zip(Damage::ALL.into_iter().cycle()) {
        let victims = index_files(&home).into_iter().sample(&mut random, if round % 3 == 0 { 100 } else { 1 });
        victims.iter().for_each(|file| damage.inflict(file, &mut random));
        let searches = ["pelican", "\"pelican crossing\"", "artTot", "购物"].map(|query| vec!["search", query]);
        for arguments in searches.into_iter().chain([vec!["sync"], vec!["check"]]) {
            let output = attempt(&home, &arguments);
            let (text, complaint) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
            let hits = text.lines().count() as u32 / 2;
            if !output.status.success() || !complaint.is_empty() || (arguments[0] == "search" && hits != SESSIONS) {
                let victim = if let [one] = &victims[..] { one.file_name().unwrap().to_str().unwrap() } else { "all" };
                failures.push(format!(
                    "{damage:?} in {victim}: {arguments:?} gave {hits} hits, {}, {complaint}",
                    output.status
                ));
                std::fs::remove_dir_all(home.library().join("index")).unwrap();
                run(&home, &["sync"]);
                break;
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    println!("damaged indexes: {}", rounds(8, 32));
}

#[test]
fn check_finds_rot_that_left_no_trace_in_the_files_dates_and_has_the_index_rebuilt() {
    let home = indexed_library();
    let largest = index_files(&home).into_iter().max_by_key(|file| file.metadata().unwrap().len()).unwrap();
    Damage::BitsFlipped.inflict(&largest, &mut random(202));
    std::fs::File::open(&largest).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    run(&home, &["check"]);
    assert_eq!(run(&home, &["search", "pelican"]).lines().count() as u32, 2 * SESSIONS);
    assert!(!largest.exists());
}
