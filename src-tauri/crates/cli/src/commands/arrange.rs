//! Commands that change titles, lifecycle and placement, and their undo.

use std::io::IsTerminal;

use threadkeep_model::ErrorCode;
use threadkeep_model::api::{self, *};

use crate::arguments::Chosen;
use crate::context::{Context, Failure, Outcome};
use crate::terminal::{self, counted};

#[derive(clap::Args)]
pub struct Move {
    /// Without --to, the last name is the workspace
    #[command(flatten)]
    pub chosen: Chosen,
    /// A workspace's name or id
    #[arg(long, value_name = "WORKSPACE")]
    pub to: Option<String>,
    /// Create the workspace if there is none of that name
    #[arg(long)]
    pub create: bool,
    /// Place them in front of this conversation
    #[arg(long, value_name = "SESSION", conflicts_with = "last")]
    pub before: Option<String>,
    /// Place them at the end
    #[arg(long)]
    pub last: bool,
}

pub fn rename(context: &Context, session: &str, title: String, expected_version: Option<String>) -> Outcome {
    let saved = context.client.set_title(SetTitle { target: context.target(session)?, title, expected_version })?;
    context.print(&saved, |saved| {
        vec![format!("Renamed to {}", terminal::line(saved.title.as_deref().unwrap_or_default()))]
    })
}

pub fn move_to(context: &Context, Move { mut chosen, to, create, before, last }: Move) -> Outcome {
    let name = to.or_else(|| (chosen.sessions.len() > 1).then(|| chosen.sessions.pop()).flatten());
    let name = name.ok_or(ErrorCode::InvalidInput.because("Name the workspace last, or with --to."))?;
    let before = before.map(|name| context.target(&name)).transpose()?.map(Neighbour::Target);
    let workspace_id = if create && context.find_workspace(&name)?.is_none() {
        // A mistyped session should not leave a new workspace behind.
        selection(context, Action::Move, &chosen)?;
        context.client.create_workspace(CreateWorkspace { name, root: None })?.workspace_id
    } else {
        context.workspace(&name)?
    };
    apply(context, Action::Move, &chosen, Some(Destination { workspace_id, before, last: Some(last) }))
}

pub fn purge(context: &Context, chosen: &Chosen, is_confirmed: bool) -> Outcome {
    if !is_confirmed {
        if !std::io::stdin().is_terminal() {
            return Err(ErrorCode::InvalidInput.because("A purge cannot be undone. Confirm it with --yes.").into());
        }
        eprint!("A purge cannot be undone. The agents' own files remain. Type \"purge\" to go on: ");
        if std::io::stdin().lines().next().transpose()?.is_none_or(|answer| answer.trim() != "purge") {
            return Err(ErrorCode::Cancelled.because("Nothing was purged.").into());
        }
    }
    apply(context, Action::Purge, chosen, None)
}

/// One session gives a mutation, as its RPC method does; several give a bulk report.
pub fn apply(context: &Context, action: Action, chosen: &Chosen, destination: Option<Destination>) -> Outcome {
    let (client, selection) = (&context.client, selection(context, action, chosen)?);
    let Some([target]) = selection.targets.as_deref() else {
        let params = BulkParams { action, selection, destination, operation_id: None };
        let report = context.with_progress("Working", || client.bulk(params))?;
        context.print(&report, |report| vec![done(action, &counted(report.changed, "conversation"))])?;
        return report_failures(&report.failures);
    };
    let target = target.clone();
    let mutation = context.with_progress("Working", || match action {
        Action::Archive => client.archive_session(TargetParams { target }),
        Action::Restore => client.restore_session(TargetParams { target }),
        Action::Delete => client.delete_session(TargetParams { target }),
        Action::Purge => client.purge_session(TargetParams { target }),
        Action::Pin | Action::Unpin => client.pin_session(PinSession { target, pinned: action == Action::Pin }),
        Action::Move => client.move_session(MoveSession { target, destination: destination.unwrap_or_default() }),
        Action::Rename | Action::Relink => Err(ErrorCode::Unsupported.into()),
    })?;
    let name = terminal::line(mutation.title.as_deref().unwrap_or(terminal::short_key(&mutation.target_key)));
    context.print(&mutation, |_| vec![done(action, &format!("“{name}”"))])
}

pub fn reverse(context: &Context, operation_id: Option<String>, is_redo: bool) -> Outcome {
    let params = UndoParams { operation_id };
    let report = if is_redo { context.client.redo(params) } else { context.client.undo(params) }?;
    let verb = if is_redo { "Redid" } else { "Undid" };
    context.print(&report, |report| {
        vec![format!("{verb} {} of {}.", report.action, counted(report.changed, "conversation"))]
    })?;
    report_failures(&report.failures)
}

pub fn selection(context: &Context, action: Action, chosen: &Chosen) -> Outcome<Selection> {
    if !chosen.all {
        let targets = chosen.sessions.iter().map(|name| context.target(name)).collect::<Outcome<_>>()?;
        return Ok(Selection { targets: Some(targets), ..Default::default() });
    }
    let mut filter = context.filter(&chosen.filter)?;
    filter.lifecycle = filter.lifecycle.or(match action {
        Action::Restore => Some(LifecycleFilter::Archived),
        Action::Purge => Some(LifecycleFilter::Trashed),
        _ => None,
    });
    Ok(Selection { filter: Some(filter), query: chosen.search.clone(), ..Default::default() })
}

fn done(action: Action, what: &str) -> String {
    match action {
        Action::Archive => format!("Archived {what}."),
        Action::Restore => format!("Restored {what}."),
        Action::Delete => format!("Moved {what} to the trash."),
        Action::Move => format!("Moved {what}."),
        Action::Pin => format!("Pinned {what}."),
        Action::Unpin => format!("Unpinned {what}."),
        Action::Relink => format!("Relinked {what}."),
        Action::Rename => format!("Renamed {what}."),
        Action::Purge => format!("Purged {what}. The agents' own files remain."),
    }
}

pub fn report_failures(failures: &[api::Failure]) -> Outcome {
    for failure in failures {
        eprintln!(
            "threadkeep: {}: {}",
            terminal::line(failure.title.as_deref().unwrap_or("(not found)")),
            failure.error
        );
    }
    if failures.is_empty() { Ok(()) } else { Err(Failure::Reported) }
}
