//! `import`, `bundle`, `source` and `storage`.

use std::path::Path;

use indicatif::HumanBytes;
use threadkeep_model::Agent;
use threadkeep_model::api::*;

use super::maintain;
use crate::context::{Context, Outcome, absolute};
use crate::terminal::{self, counted};

#[derive(clap::Subcommand)]
pub enum SourceCommand {
    /// List each folder with its conversations, size and problems
    List,
    /// Read another folder: a second profile, WSL, or a backup
    Add(SourceFolder),
    /// Forget a folder that was added; what was read from it stays
    Remove(SourceFolder),
    /// Read a folder again
    On(SourceFolder),
    /// Stop reading a folder; what was read from it stays
    Off(SourceFolder),
}

#[derive(clap::Args)]
pub struct SourceFolder {
    pub agent: Agent,
    pub path: std::path::PathBuf,
}

pub fn import(context: &Context, path: &Path, map: &[String]) -> Outcome {
    let folders = map.as_chunks().0.iter().map(|[from, to]| FolderMapping { from: from.clone(), to: to.clone() });
    let params = ImportParams { path: absolute(path)?, folders: Some(folders.collect()), operation_id: None };
    let report = context.with_progress("Importing", || context.client.import(params))?;
    context.print(&report, |report| {
        let summary = format!("Imported {}, {} of them new.", counted(report.sessions, "conversation"), report.added);
        let skipped = (report.problems > 0).then(|| format!("{} could not be read.", counted(report.problems, "item")));
        report.details.iter().map(maintain::describe).chain([summary]).chain(skipped).collect()
    })
}

pub fn bundle(context: &Context, path: &Path, sessions: &[String], overwrite: bool) -> Outcome {
    let targets = sessions.iter().map(|name| context.target(name)).collect::<Outcome<Vec<_>>>()?;
    let selection = (!targets.is_empty()).then(|| Selection { targets: Some(targets), ..Default::default() });
    let params = ExportBundle { path: absolute(path)?, selection, overwrite: Some(overwrite), operation_id: None };
    let report = context.with_progress("Bundling", || context.client.export_bundle(params))?;
    context.print(&report, |report| {
        vec![format!("Bundled {} in {}.", counted(report.sessions, "conversation"), HumanBytes(report.bytes))]
    })
}

pub fn source(context: &Context, command: SourceCommand) -> Outcome {
    let client = &context.client;
    let params =
        |SourceFolder { agent, path }, enabled| absolute(&path).map(|path| SourceFolderParams { agent, path, enabled });
    let done = match command {
        SourceCommand::List => {
            return context
                .print(&client.list_sources(NoParams {})?, |list| list.sources.iter().map(source_row).collect());
        }
        SourceCommand::Add(folder) => client.add_source(params(folder, None)?),
        SourceCommand::Remove(folder) => client.remove_source(params(folder, None)?),
        SourceCommand::On(folder) => client.set_source_enabled(params(folder, Some(true))?),
        SourceCommand::Off(folder) => client.set_source_enabled(params(folder, Some(false))?),
    }?;
    context.print(&done, |_| vec!["Done.".to_owned()])
}

fn source_row(source: &SourceView) -> String {
    let state = match source {
        SourceView { enabled: false, .. } => "off".to_owned(),
        SourceView { exists: false, .. } => "not found".to_owned(),
        _ => format!(
            "{}, {}, {}",
            counted(source.sessions, "conversation"),
            HumanBytes(source.bytes),
            counted(source.problems, "problem")
        ),
    };
    format!("{:11}  {}  ({state})", source.agent, terminal::line(&source.path))
}

pub fn storage(context: &Context) -> Outcome {
    context.print(&context.client.storage_usage(NoParams {})?, |usage| {
        let row = |bytes: u64, what: &str| format!("{:>11}  {}", HumanBytes(bytes).to_string(), terminal::line(what));
        let parts = [
            (usage.database, "History"),
            (usage.index, "Search index"),
            (usage.vault, "Vault"),
            (usage.other, "Other"),
        ];
        let agents = usage.agents.iter().map(|agent| row(agent.history + agent.vault, agent.agent.name()));
        let largest = usage.largest.iter().take(10).map(|large| row(large.history + large.vault, &large.session.title));
        let sections = [parts.map(|(bytes, what)| row(bytes, what)).to_vec(), agents.collect(), largest.collect()];
        [vec![terminal::line(&usage.folder)], sections.join(&String::new())].concat()
    })
}
