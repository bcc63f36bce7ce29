//! `kill -9` at random moments. This tests the order of our writes; it does not simulate losing power.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use rand::RngExt;
use serde_json::json;
use threadkeep_testbed::Home;

use super::ledger::Ledger;
use super::{random, rounds};
use crate::process::{Rpc, run};

const KILLS_PER_LIBRARY: u32 = 10;
const MOMENTS: [&str; 5] = ["sync", "operation", "indexing", "operation", "backup"];

/// How long each kind of work took when last it was left to finish, so that kills fall within it on any machine.
#[derive(Default)]
struct Durations(BTreeMap<&'static str, Duration>);

impl Durations {
    fn wait_within(&self, ledger: &mut Ledger, work: &str) {
        let usual = self.0.get(work).copied().unwrap_or(Duration::from_millis(5));
        std::thread::sleep(usual.mul_f64(ledger.random.random()));
    }

    fn measure<T>(&mut self, work: &'static str, run: impl FnOnce() -> T) -> T {
        let (began, outcome) = (Instant::now(), run());
        self.0.insert(work, began.elapsed());
        outcome
    }
}

#[test]
fn nothing_acknowledged_is_lost_and_nothing_is_doubled_by_a_kill_at_any_moment() {
    let (mut durations, mut counts, mut acknowledged) = (Durations::default(), BTreeMap::<_, [u32; 2]>::new(), 0);
    for library in 0..rounds(1, 22) {
        let mut ledger = Ledger::new(Home::default(), random(library));
        (0..4).for_each(|_| ledger.work(8));
        durations.measure("sync", || run(&ledger.home, &["sync"]));
        std::fs::remove_dir_all(ledger.home.library().join("index")).unwrap();
        durations.measure("indexing", || run(&ledger.home, &["sync"]));
        for moment in MOMENTS.into_iter().cycle().take(KILLS_PER_LIBRARY as usize) {
            let was_cut_short = kill_during(moment, &mut ledger, &mut durations);
            let [kills, cut_short] = counts.entry(moment).or_default();
            (*kills, *cut_short) = (*kills + 1, *cut_short + u32::from(was_cut_short));
        }
        ledger.assert_purged_text_is_gone();
        // The backup went through the same kills.
        std::fs::remove_file(ledger.home.library().join("library.sqlite")).unwrap();
        run(&ledger.home, &["recover"]);
        ledger.verify(None);
        acknowledged += ledger.acknowledged;
    }
    println!("kills, as [all, those before the work was done]: {counts:?}; acknowledged changes: {acknowledged}");
}

/// Returns whether the work was still under way.
fn kill_during(moment: &'static str, ledger: &mut Ledger, durations: &mut Durations) -> bool {
    let library = ledger.home.library();
    match moment {
        "sync" => ledger.work(20),
        "indexing" => std::fs::remove_dir_all(library.join("index")).unwrap(),
        _ => {}
    }
    let mut rpc = Rpc::start(&ledger.home);
    if matches!(moment, "sync" | "indexing") {
        let id = rpc.send("sync", json!({}));
        durations.wait_within(ledger, moment);
        let was_cut_short = rpc.kill(id).is_none();
        ledger.verify(None);
        return was_cut_short;
    }

    for _ in 0..ledger.random.random_range(2..10) {
        let change = ledger.choose();
        let reply = durations.measure(change.method, || rpc.reply(change.method, change.params.clone()));
        ledger.acknowledge(change, &reply);
    }
    if moment == "backup" {
        // It backs up as it ends. The mark goes when that begins.
        rpc.close_input();
        threadkeep_testbed::eventually("the backup begins", || (!library.join("backup/due").exists()).then_some(()));
        durations.wait_within(ledger, moment);
        rpc.kill(0);
        let was_cut_short = library.join("backup/begun").exists();
        ledger.verify(None);
        return was_cut_short;
    }
    let change = ledger.choose();
    let id = rpc.send(change.method, change.params.clone());
    durations.wait_within(ledger, change.method);
    let reply = rpc.kill(id);
    match &reply {
        Some(reply) => {
            ledger.acknowledge(change, reply);
            ledger.verify(None);
        }
        None => ledger.verify(Some(change)),
    }
    reply.is_none()
}
