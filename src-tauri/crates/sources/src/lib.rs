//! One module per agent, each finding and reading that agent's conversations. Knows no library.

mod claude_code;
mod codex;
mod environment;
mod gemini_cli;
pub mod handback;
pub mod imports;
mod opencode;
mod reading;
mod reasonix;
mod scope;
mod source;

pub use environment::Environment;
pub use reading::parts::command_line;
pub use reading::stamp::{change_mark, time_until_quiet};
pub use reasonix::reasonix_home;
pub use reasonix::{BranchMeta, BranchMetaLock};
pub use scope::Scope;
pub use source::*;

/// Every supported agent. A new one needs its module and a line here.
pub static SOURCES: &[&dyn Source] =
    &[&claude_code::ClaudeCode, &codex::Codex, &reasonix::Reasonix, &gemini_cli::GeminiCli, &opencode::OpenCode];
