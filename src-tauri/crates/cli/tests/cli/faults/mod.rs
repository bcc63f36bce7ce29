//! Kills, full and read-only disks, damaged files and crowds. `npm run test:faults` runs them at full length.

mod crowd;
mod damage;
mod disk;
mod index;
mod kills;
mod ledger;
mod recovery;

use rand::SeedableRng;
use rand::rngs::StdRng;

fn rounds(quick: u32, long: u32) -> u32 {
    if std::env::var_os("FAULTS_LONG").is_some() { long } else { quick }
}

fn random(stream: u32) -> StdRng {
    let seed: u64 = std::env::var("FAULTS_SEED").map_or(1, |seed| seed.parse().unwrap());
    StdRng::seed_from_u64(seed << 32 | u64::from(stream))
}
