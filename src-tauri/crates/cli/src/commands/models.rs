//! `title` and `model`.

use threadkeep_core::api::*;
use threadkeep_model::ErrorCode;

use super::arrange;
use crate::arguments::Chosen;
use crate::context::{Context, Outcome};
use crate::terminal::{self, counted};

#[derive(clap::Subcommand)]
pub enum ModelCommand {
    /// List the models that can be chosen, and the installed plugins
    List,
    /// Set the default model, or a workspace's; with no model, remove the choice
    Use {
        #[arg(value_name = "PROVIDER/MODEL")]
        model: Option<String>,
        #[arg(long, short)]
        workspace: Option<String>,
    },
    /// Let a plugin run, as `model list` shows it now
    Approve {
        plugin: String,
        /// Take the approval back
        #[arg(long)]
        revoke: bool,
    },
}

pub fn title(context: &Context, chosen: &Chosen, untitled: bool) -> Outcome {
    let selection = arrange::selection(context, Action::Rename, chosen)?;
    if let Some([target]) = selection.targets.as_deref().filter(|_| !untitled) {
        let params = GenerateTitle { target: target.clone(), operation_id: None };
        let saved = context.with_progress("Asking the model", || context.client.generate_title(params))?;
        return context.print(&saved, |saved| vec![terminal::line(saved.title.as_deref().unwrap_or_default())]);
    }
    let params = GenerateTitles { selection, only_untitled: Some(untitled), operation_id: None };
    let report = context.with_progress("Titling", || context.client.generate_titles(params))?;
    context.print(&report, |report| {
        vec![format!("Titled {}; skipped {}.", counted(report.changed, "conversation"), report.skipped)]
    })?;
    arrange::report_failures(&report.failures)
}

pub fn run(context: &Context, command: ModelCommand) -> Outcome {
    let (client, settings) = (&context.client, context.client.model_settings(NoParams {})?);
    let done = match command {
        ModelCommand::List => return context.print(&settings, describe),
        ModelCommand::Use { model, workspace } => {
            let workspace_id = workspace.map(|name| context.workspace(&name)).transpose()?;
            client.choose_model(ChooseModel { workspace_id, model })?
        }
        ModelCommand::Approve { plugin, revoke } => {
            let fingerprint =
                settings.plugins.into_iter().find(|known| known.name == plugin).and_then(|known| known.fingerprint);
            let fingerprint =
                fingerprint.ok_or(ErrorCode::TargetNotFound.because("No readable plugin has that name."))?;
            client.approve_plugin(ApprovePlugin { fingerprint, approved: !revoke })?
        }
    };
    context.print(&done, |_| vec!["Done.".to_owned()])
}

fn describe(settings: &ModelSettingsView) -> Vec<String> {
    let models = settings.models.iter().map(|offered| {
        let name = offered.model.to_string();
        let mark = if settings.default_model.as_ref() == Some(&name) { '*' } else { ' ' };
        format!("{mark} {}  {}", terminal::column(&name, 48), terminal::line(&offered.destination))
    });
    let plugins = settings.plugins.iter().map(|plugin| {
        let state = plugin.problem.unwrap_or(if plugin.approved { "approved" } else { "not approved" });
        let (command, variables) = (plugin.command.join(" "), plugin.variables.join(", "));
        terminal::line(&format!(
            "plugin {} {} ({state}) runs `{command}` with variables [{variables}]",
            plugin.name, plugin.version
        ))
    });
    let lines: Vec<_> = models.chain(plugins).collect();
    if lines.is_empty() {
        vec!["No model is set up. Add one in the window's settings, or to config.toml.".to_owned()]
    } else {
        lines
    }
}
