use clap::{Args, Parser, Subcommand};
use threadkeep_model::Agent;
use threadkeep_model::api::{LifecycleFilter, SessionOrder};

use crate::commands::arrange::Move;
use crate::commands::find::Search;
use crate::commands::handback::{Continue, Relink};
use crate::commands::keeping::SourceCommand;
use crate::commands::models::ModelCommand;
use crate::commands::show::Show;
use crate::commands::workspace::WorkspaceCommand;

/// Finds, reads, searches and organises your AI conversations.
///
/// A SESSION is the start of its id as `list` shows it, the start of its agent's id or of its title, the path of its
/// file, or topic:ID.
#[derive(Parser)]
#[command(name = "threadkeep", version)]
pub struct Arguments {
    /// Print JSON instead of text
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Read and index everything that is on disk now
    Sync,
    /// List conversations, latest activity first
    List {
        #[command(flatten)]
        filter: Filter,
        /// activity, arranged, size or title
        #[arg(long)]
        sort: Option<SessionOrder>,
        /// How many; 0 for all
        #[arg(long, short = 'n', default_value_t = 50)]
        limit: u32,
    },
    /// Search all text; "quotes" make a phrase, -word excludes, and role:, file:, after: and before: filter
    Search(Search),
    /// Print a conversation
    Show(Show),
    /// Show a conversation in the window, which is started if need be
    Open { session: Option<String> },
    /// List a conversation's turns, and which can be forked
    Turns { session: String },
    /// Set a title; an empty one goes back to the first prompt
    Rename {
        session: String,
        title: String,
        /// Save only if the title still has this version
        #[arg(long, value_name = "VERSION")]
        expect: Option<String>,
    },
    /// Have a model title conversations, from their first three prompts
    Title {
        #[command(flatten)]
        chosen: Chosen,
        /// Leave out those that have any title
        #[arg(long)]
        untitled: bool,
    },
    /// List models and plugins, choose a model, or approve a plugin
    #[command(subcommand)]
    Model(ModelCommand),
    /// Archive conversations
    Archive(Chosen),
    /// Make archived or trashed conversations active
    Restore(Chosen),
    /// Move conversations to the trash
    Delete {
        #[command(flatten)]
        chosen: Chosen,
        /// Also remove their files from the agents; restoring puts them back
        #[arg(long)]
        from_agent: bool,
        /// With --from-agent: do it, instead of listing the files
        #[arg(long, requires = "from_agent")]
        yes: bool,
    },
    /// Remove trashed conversations from the library for good; the agents' own files remain
    Purge {
        #[command(flatten)]
        chosen: Chosen,
        /// Do not ask first
        #[arg(long)]
        yes: bool,
    },
    /// Keep conversations at the top of their workspace
    Pin(Chosen),
    /// Stop keeping conversations at the top
    Unpin(Chosen),
    /// Move conversations to a workspace, or within one
    Move(Move),
    /// Make a new conversation that ends with a completed turn
    Fork {
        session: String,
        /// A number from `turns`, or a turn id
        turn: String,
        #[command(flatten)]
        retry: Retry,
    },
    /// Make a frozen copy of a whole conversation
    Copy {
        session: String,
        #[command(flatten)]
        retry: Retry,
    },
    /// Reverse the last action made with this command, or the one named
    Undo { operation_id: Option<String> },
    /// Repeat an action that was undone
    Redo { operation_id: Option<String> },
    /// Print the command that resumes a conversation in its agent
    Resume {
        session: String,
        /// Run it in a new terminal window
        #[arg(long)]
        open: bool,
    },
    /// Write a conversation as a new session of any agent, and print the command that resumes it
    Continue(Continue),
    /// Create the files that an agent deleted again
    PutBack { session: String },
    /// List workspaces whose folder is gone, or point one at its new place
    Relink(Relink),
    /// Import a ChatGPT or Claude.ai export, a JSON list of messages, or a bundle
    Import {
        path: std::path::PathBuf,
        /// For a bundle: a project folder, and where it is on this computer
        #[arg(long, num_args = 2, value_names = ["FROM", "TO"])]
        map: Vec<String>,
    },
    /// Write conversations as Markdown, HTML or JSON, with secrets masked
    Export(crate::commands::export::Export),
    /// Back up the whole library, or the conversations named
    Bundle {
        path: std::path::PathBuf,
        #[arg(value_name = "SESSION")]
        sessions: Vec<String>,
        #[arg(long)]
        overwrite: bool,
    },
    /// List and change the folders that are read
    #[command(subcommand)]
    Source(SourceCommand),
    /// Show what takes the space
    Storage,
    /// List and change workspaces
    #[command(subcommand)]
    Workspace(WorkspaceCommand),
    /// List the lines and files that could not be read
    Problems,
    /// Verify the library's invariants
    Check,
    /// Set a damaged database aside, restore the automatic backup, and read the agents' files again
    Recover,
    /// Bring the automatic backup up to date; commands that change something start this as they end
    #[command(hide = true)]
    BackUp,
    /// Speak JSON-RPC 2.0 on standard input and output, one object per line
    Rpc,
    /// Let an agent search and read the history: a read-only MCP server on standard input and output
    Mcp,
    /// Print the script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args, Default, PartialEq)]
pub struct Filter {
    /// active, archived, trashed or all
    #[arg(long, short)]
    pub lifecycle: Option<LifecycleFilter>,
    /// A workspace's name or id
    #[arg(long, short)]
    pub workspace: Option<String>,
    /// claude-code, codex, reasonix, ...
    #[arg(long, short)]
    pub agent: Option<Agent>,
}

/// Conversations by name, or all that a filter and a search leave.
#[derive(Args)]
pub struct Chosen {
    #[arg(value_name = "SESSION", required_unless_present = "all", conflicts_with_all = ["all", "search", "lifecycle", "workspace", "agent"])]
    pub sessions: Vec<String>,
    /// Every conversation that the filters leave
    #[arg(long)]
    pub all: bool,
    /// With --all: only those that this search finds
    #[arg(long, value_name = "QUERY")]
    pub search: Option<String>,
    #[command(flatten)]
    pub filter: Filter,
}

#[derive(Args)]
pub struct Retry {
    /// Repeating the command with the same id returns the same conversation
    #[arg(long)]
    pub operation_id: Option<String>,
}
