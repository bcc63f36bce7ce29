//! `workspace` and its subcommands.

use threadkeep_model::api::*;

use crate::context::{Context, Outcome, absolute};
use crate::terminal;

#[derive(clap::Subcommand)]
pub enum WorkspaceCommand {
    /// List workspaces, with their active conversations counted
    List,
    /// Create a workspace
    Create {
        name: String,
        /// New conversations in this project folder start in the workspace
        #[arg(long)]
        root: Option<std::path::PathBuf>,
    },
    /// Rename a workspace
    Rename { workspace: String, name: String },
    /// Put a workspace in front of another, or last
    Reorder { workspace: String, before: Option<String> },
    /// Move all conversations into another workspace, and remove this one
    Merge { workspace: String, into: String },
    /// Remove a workspace; its conversations go to "No project"
    Remove { workspace: String },
}

pub fn run(context: &Context, command: WorkspaceCommand) -> Outcome {
    let (client, id) = (&context.client, |name: String| context.workspace(&name));
    let done = match command {
        WorkspaceCommand::List => {
            let list = WorkspaceList { workspaces: context.workspaces()? };
            return context.print(&list, |list| list.workspaces.iter().map(terminal::workspace_row).collect());
        }
        WorkspaceCommand::Create { name, root } => {
            let root = root.as_deref().map(absolute).transpose()?;
            let created = client.create_workspace(CreateWorkspace { name, root })?;
            return context.print(&created, |created| vec![format!("Created {}.", created.workspace_id)]);
        }
        WorkspaceCommand::Rename { workspace, name } => {
            client.rename_workspace(RenameWorkspace { workspace_id: id(workspace)?, name })
        }
        WorkspaceCommand::Reorder { workspace, before } => client
            .reorder_workspace(ReorderWorkspace { workspace_id: id(workspace)?, before: before.map(id).transpose()? }),
        WorkspaceCommand::Merge { workspace, into } => {
            client.merge_workspace(MergeWorkspace { workspace_id: id(workspace)?, into: id(into)? })
        }
        WorkspaceCommand::Remove { workspace } => {
            client.remove_workspace(RemoveWorkspace { workspace_id: id(workspace)? })
        }
    }?;
    context.print(&done, |_| vec!["Done.".to_owned()])
}
