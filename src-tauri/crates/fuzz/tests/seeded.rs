//! Each fuzz target on its seeds, on random changes to them, and on the inputs in `found` that once broke it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use rand::prelude::*;
use threadkeep_fuzz::{TARGETS, Target};

const ROUNDS: usize = 300;
const TOKENS: [&[u8]; 12] =
    [b"{", b"}", b"[", b"\"", b"\\", b"\n", b"\0", b"\xFF", br"\ud83d", b"null", b"-1", b"99999999999999999999"];

fn changed(seed: &[u8], random: &mut StdRng) -> Vec<u8> {
    let mut input = seed.to_vec();
    for _ in 0..random.random_range(1..4) {
        let start = random.random_range(0..=input.len());
        let end = random.random_range(start..=input.len().min(start + 8));
        let new = match random.random_range(0..4) {
            0 => vec![random.random()],
            1 => TOKENS.choose(random).unwrap().to_vec(),
            2 => seed.split_inclusive(|&byte| byte == b'\n').choose(random).unwrap().to_vec(),
            _ => Vec::new(),
        };
        input.splice(start..end, new);
    }
    input
}

#[test]
fn every_target_holds() {
    let found = threadkeep_testbed::files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("found"));
    let mut failures = Vec::new();
    for (name, prepare) in TARGETS {
        let (Target { seeds, mut check }, random) = (prepare(), &mut StdRng::seed_from_u64(1));
        let known = found.iter().filter(|path| path.parent().unwrap().ends_with(name));
        let changed = seeds.iter().cycle().take(ROUNDS).map(|seed| changed(seed, random));
        let mut inputs = seeds.iter().cloned().chain(known.map(|path| std::fs::read(path).unwrap())).chain(changed);
        let failure = inputs.find(|input| catch_unwind(AssertUnwindSafe(|| check(input))).is_err());
        failures.extend(failure.map(|input| format!("{name}: {}", input.escape_ascii())));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
