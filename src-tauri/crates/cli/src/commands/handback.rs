//! `resume`, `continue`, `put-back`, `relink` and `delete --from-agent`.

use threadkeep_model::Agent;
use threadkeep_model::api::*;

use super::{arrange, derive};
use crate::arguments::{Chosen, Retry};
use crate::context::{Context, Outcome, absolute};
use crate::terminal::{self, counted};

#[derive(clap::Args)]
pub struct Continue {
    pub session: String,
    /// claude-code, codex, gemini-cli, opencode or reasonix
    pub agent: Agent,
    /// Only up to this completed turn: a number from `turns`, or a turn id
    #[arg(long)]
    pub turn: Option<String>,
    /// The project folder, if not the workspace's
    #[arg(long)]
    pub folder: Option<std::path::PathBuf>,
    #[command(flatten)]
    pub retry: Retry,
}

#[derive(clap::Args)]
pub struct Relink {
    pub workspace: Option<String>,
    /// Without it, likely places are listed
    pub folder: Option<std::path::PathBuf>,
    /// Also move Claude Code's files, so that its own list shows them there
    #[arg(long, requires = "folder")]
    pub move_files: bool,
    /// Do it, instead of showing what would happen
    #[arg(long, requires = "folder")]
    pub yes: bool,
}

pub fn resume(context: &Context, session: &str, open: bool) -> Outcome {
    let resume =
        context.client.resume_command(ResumeParams { target: context.target(session)?, open_terminal: Some(open) })?;
    context.print(&resume, |resume| vec![resume.command.clone()])
}

pub fn continue_in(context: &Context, Continue { session, agent, turn, folder, retry }: Continue) -> Outcome {
    let target = context.target(&session)?;
    let turn_id = turn.map(|turn| derive::turn_id(context, &target, &turn)).transpose()?;
    let params = ContinueIn {
        target,
        agent,
        turn_id,
        folder: folder.as_deref().map(absolute).transpose()?,
        operation_id: derive::operation_id(retry),
    };
    let continued = context.with_progress("Writing", || context.client.continue_in(params))?;
    if continued.left_out.earlier_turns > 0 {
        eprintln!(
            "The first {} did not fit, and the new session says so.",
            counted(continued.left_out.earlier_turns, "turn")
        );
    }
    context.print(&continued, |continued| vec![continued.command.clone()])
}

pub fn put_back(context: &Context, session: &str) -> Outcome {
    let params = TargetParams { target: context.target(session)? };
    let files = context.client.preview_put_back(params.clone())?.files;
    let mutation = context.client.put_back(params)?;
    context.print(&mutation, |_| listed(&files, format!("Put back {}.", counted(files.len() as u32, "file"))))
}

pub fn delete_from_agent(context: &Context, chosen: &Chosen, is_confirmed: bool) -> Outcome {
    let client = &context.client;
    let mut selection = arrange::selection(context, Action::Delete, chosen)?;
    if !is_confirmed {
        let plan = client.preview_removal(SelectionParams { selection })?;
        context.print(&plan, |plan| {
            listed(&plan.files, "Nothing was changed. Add --yes to remove these files.".to_owned())
        })?;
        return arrange::report_failures(&plan.failures);
    }
    let deleted =
        client.bulk(BulkParams { action: Action::Delete, selection: selection.clone(), ..Default::default() })?;
    if selection.targets.is_none() {
        // The filter no longer finds what is in the trash now.
        selection = Selection { changed_by: Some(deleted.operation_id), ..Default::default() };
    }
    let report = context.with_progress("Removing", || client.remove_from_agent(SelectionParams { selection }))?;
    context.print(&report, |report| {
        vec![format!("Moved to the trash, and removed {} from the agents.", counted(report.changed, "conversation"))]
    })?;
    arrange::report_failures(&report.failures)
}

pub fn relink(context: &Context, Relink { workspace, folder, move_files, yes }: Relink) -> Outcome {
    let client = &context.client;
    let Some(workspace_id) = workspace.map(|name| context.workspace(&name)).transpose()? else {
        let row = |missing: &MissingFolder| format!("{:5}  {}", missing.workspace_id, terminal::line(&missing.root));
        return context
            .print(&client.missing_folders(NoParams {})?, |missing| missing.workspaces.iter().map(row).collect());
    };
    let Some(root) = folder.as_deref().map(absolute).transpose()? else {
        let suggestions = client.suggest_folders(WorkspaceParams { workspace_id })?;
        return context.print(&suggestions, |found| {
            listed(&found.folders, "Name the new folder after the workspace.".to_owned())
        });
    };
    let params = RelinkParams { workspace_id, root, move_files: Some(move_files) };
    if !yes {
        let plan = client.preview_relink(params)?;
        let moves: Vec<_> = plan.moves.iter().map(|FileMove { from, to }| format!("{from} -> {to}")).collect();
        context.print(&plan, |plan| {
            listed(
                &moves,
                format!("Nothing was changed. Add --yes to relink {}.", counted(plan.sessions, "conversation")),
            )
        })?;
        return arrange::report_failures(&plan.failures);
    }
    let report = context.with_progress("Relinking", || client.relink_workspace(params))?;
    context.print(&report, |report| vec![format!("Relinked {}.", counted(report.changed, "conversation"))])?;
    arrange::report_failures(&report.failures)
}

fn listed(paths: &[String], conclusion: String) -> Vec<String> {
    paths.iter().map(|path| terminal::line(path)).chain([conclusion]).collect()
}
