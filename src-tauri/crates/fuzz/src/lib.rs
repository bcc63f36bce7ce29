//! Fuzz targets. Each is run by the seeded test in `tests`, and with coverage guidance by `run`.

mod imports;
mod query;
mod readers;
mod sidecar;
mod tokens;

use threadkeep_testbed::formats::Format::*;

/// Panics if the product gets an input wrong.
pub type Check = Box<dyn FnMut(&[u8])>;

pub struct Target {
    /// Sound inputs, to start from.
    pub seeds: Vec<Vec<u8>>,
    pub check: Check,
}

pub type Prepare = fn() -> Target;

pub const TARGETS: &[(&str, Prepare)] = &[
    ("claude-code", || readers::target(&[Claude])),
    ("codex", || readers::target(&[CodexPaginated, CodexLegacy, CodexBare])),
    ("reasonix-legacy", || readers::target(&[ReasonixPlain, ReasonixList, ReasonixGraph])),
    ("reasonix-canonical", || readers::target(&[ReasonixV3, ReasonixFrames])),
    ("reasonix-frames", readers::frames_target),
    ("gemini-cli", || readers::target(&[GeminiLog, GeminiDocument])),
    ("opencode", || readers::target(&[OpenCodeDatabase, OpenCodeFiles])),
    ("imports", imports::target),
    ("sidecar", sidecar::target),
    ("tokens", tokens::target),
    ("query", query::target),
];
