mod branch_meta;
mod claude_code;
mod codex;
mod damage;
mod folders;
mod huge;
mod increments;
mod reasonix_canonical;
mod reasonix_legacy;
mod samples;
mod survey;

use threadkeep_testbed::{formats, reader as support};
