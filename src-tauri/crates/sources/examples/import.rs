//! Prints the conversations of an export, without a library.
//!
//! `cargo run -p threadkeep-sources --example import -- PATH [--totals]`

use std::ops::ControlFlow;
use std::process::ExitCode;

use threadkeep_model::Problem;
use threadkeep_model::text::one_line;
use threadkeep_sources::imports::{self, ImportSink, Imported};

#[derive(Default)]
struct Report {
    totals_only: bool,
    conversations: usize,
    problems: usize,
    bytes: u64,
}

impl ImportSink for Report {
    fn conversation(&mut self, conversation: Imported) -> ControlFlow<()> {
        self.conversations += 1;
        if !self.totals_only {
            println!("{} {:?}", conversation.agent, conversation.facts);
            for message in &conversation.messages {
                let mark = if conversation.retracted.contains(&message.id) { '-' } else { ' ' };
                let texts: Vec<_> = message.parts.iter().map(|part| one_line(&part.text, 200)).collect();
                println!("{mark} {}: {}", message.kind, texts.join(" | "));
            }
        }
        ControlFlow::Continue(())
    }

    fn problem(&mut self, problem: Problem) {
        self.problems += 1;
        eprintln!("{problem:?}");
    }

    fn progress(&mut self, done_bytes: u64, _: u64) {
        self.bytes = done_bytes;
    }
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let Some((path, options)) = arguments.split_first() else {
        eprintln!("usage: import PATH [--totals]");
        return ExitCode::FAILURE;
    };
    let mut report = Report { totals_only: options == ["--totals"], ..Report::default() };
    let outcome = imports::read(path.as_ref(), &mut report).inspect_err(|error| eprintln!("{error}"));
    if report.totals_only {
        println!("{} conversations in {} bytes", report.conversations, report.bytes);
    }
    if outcome.is_ok() && report.problems == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
