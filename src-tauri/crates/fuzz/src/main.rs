//! libFuzzer's entry point, for the target that `FUZZ_TARGET` names. Start it with `run`.

#![no_main]

use std::cell::RefCell;

use threadkeep_fuzz::{Check, TARGETS};

thread_local! {
    static CHECK: RefCell<Check> = RefCell::new(prepare());
}

/// Also puts the target's seeds into the folder `corpus`.
fn prepare() -> Check {
    let wanted = std::env::var("FUZZ_TARGET").unwrap_or_default();
    let Some((_, prepare)) = TARGETS.iter().find(|(name, _)| *name == wanted) else {
        TARGETS.iter().for_each(|(name, _)| println!("{name}"));
        std::process::exit(2);
    };
    let target = prepare();
    for (index, seed) in target.seeds.iter().enumerate() {
        std::fs::write(format!("corpus/seed-{index}"), seed).expect("the folder `corpus` exists");
    }
    target.check
}

libfuzzer_sys::fuzz_target!(init: CHECK.with(|_| {}), |input: &[u8]| CHECK.with_borrow_mut(|check| check(input)));
