mod archives;
mod exports;
mod gemini;
mod gemini_damage;
mod importing;
mod opencode;
mod opencode_files;
mod plain_lists;
mod samples;
#[allow(dead_code, reason = "the other test binary uses the rest")]
#[path = "../sources/support.rs"]
mod support;
