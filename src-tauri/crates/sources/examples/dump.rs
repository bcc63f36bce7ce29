//! Prints what the readers make of a home folder, without a library.
//!
//! `cargo run -p threadkeep-sources --example dump -- HOME [--totals]`

use std::ops::ControlFlow;
use std::process::ExitCode;

use threadkeep_model::text::one_line;
use threadkeep_model::{Message, Problem, TurnEnd, Usage};
use threadkeep_sources::{Environment, SOURCES, Scope, Sink};

#[derive(Default)]
struct Printer {
    totals_only: bool,
    messages: usize,
    text_bytes: usize,
    problems: usize,
}

impl Printer {
    fn say(&self, line: impl FnOnce() -> String) {
        if !self.totals_only {
            println!("{}", line());
        }
    }
}

impl Sink for Printer {
    fn message(&mut self, message: Message) -> ControlFlow<()> {
        self.messages += 1;
        for part in &message.parts {
            self.text_bytes += part.text.len();
            let (id, kind, length) = (&message.id, message.kind, part.text.len());
            self.say(|| format!("  {id} {kind} {} ({length}) {}", part.kind, one_line(&part.text, 70)));
        }
        if message.parts.is_empty() {
            self.say(|| format!("  {} {}", message.id, message.kind));
        }
        ControlFlow::Continue(())
    }

    fn partial_message(&mut self, message: Message) -> ControlFlow<()> {
        self.message(message)
    }

    fn retract(&mut self, message_id: &str) {
        self.say(|| format!("  retract {message_id}"));
    }

    fn turn_end(&mut self, end: TurnEnd) {
        self.say(|| format!("  turn {} to {}: {}", end.prompt_id, end.last_message_id, end.status));
    }

    fn usage(&mut self, _: &str, _: Option<&str>, _: Usage) {}

    fn problem(&mut self, problem: Problem) {
        self.problems += 1;
        eprintln!("{}:{}: {}", problem.path.display(), problem.line.unwrap_or(0), problem.cause.describe());
    }
}

fn main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1);
    let Some(home) = arguments.next() else {
        eprintln!("usage: dump HOME [--totals]");
        return ExitCode::FAILURE;
    };
    let environment = Environment::isolated(home);
    let mut printer = Printer { totals_only: arguments.any(|argument| argument == "--totals"), ..Printer::default() };
    for source in SOURCES {
        for root in source.roots(&environment) {
            let scope = Scope::new(&root, source.folders(&root));
            let discovery = source.discover(&scope, &environment);
            discovery.problems.into_iter().for_each(|problem| printer.problem(problem));
            for found in discovery.sessions {
                printer.say(|| format!("{} {}", source.agent(), found.key));
                match source.read(&scope, &found, None, &mut printer) {
                    Ok(reading) => printer.say(|| format!("  {:?}", reading.facts)),
                    Err(error) => {
                        printer.problems += 1;
                        eprintln!("{}: {error:?}", found.address());
                    }
                }
            }
        }
    }
    println!("{} messages, {} bytes of text, {} problems", printer.messages, printer.text_bytes, printer.problems);
    if printer.problems == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
