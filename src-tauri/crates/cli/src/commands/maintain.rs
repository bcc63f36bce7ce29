//! `sync`, `problems` and `check`.

use threadkeep_model::api::{ListProblems, NoParams, ProblemPage, ProblemView};

use crate::context::{Context, Failure, Outcome};
use crate::terminal::{self, counted};

pub fn sync(context: &Context) -> Outcome {
    let report = context.with_progress("Syncing", || context.client.sync(NoParams {}))?;
    context.print(&report, |report| {
        let problems = format!(" {} could not be read; see `threadkeep problems`.", counted(report.problems, "item"));
        vec![format!(
            "{}.{}",
            counted(report.sessions, "conversation"),
            if report.problems > 0 { &problems } else { "" }
        )]
    })
}

pub fn problems(context: &Context) -> Outcome {
    let mut all = ProblemPage { problems: Vec::new(), total: 0 };
    loop {
        let offset = Some(all.problems.len() as u32);
        let page = context.client.list_problems(ListProblems { offset, limit: Some(500), target: None })?;
        if page.problems.is_empty() {
            return context.print(&all, |all| all.problems.iter().map(describe).collect());
        }
        all.total = page.total;
        all.problems.extend(page.problems);
    }
}

pub fn describe(problem: &ProblemView) -> String {
    let lines: Vec<_> = problem.lines.iter().map(u64::to_string).collect();
    let place = if lines.is_empty() { String::new() } else { format!(":{}", lines.join(",")) };
    let times = if problem.count > 1 { format!(" ({} times)", problem.count) } else { String::new() };
    format!("{}{place}: {}{times}", terminal::line(&problem.path), problem.description)
}

pub fn check(context: &Context) -> Outcome {
    let violations = context.with_progress("Checking", || context.library.check())?;
    context.print(&serde_json::json!({ "violations": violations }), |_| match &violations[..] {
        [] => vec!["The library is sound.".to_owned()],
        _ => violations
            .iter()
            .map(|broken| format!("Broken in {}: {}", counted(broken.count, "place"), broken.rule))
            .chain(["If the database is at fault, `threadkeep recover` restores the automatic backup.".to_owned()])
            .collect(),
    })?;
    if violations.is_empty() { Ok(()) } else { Err(Failure::Reported) }
}
