use clap::{Args, Parser, Subcommand};
use threadkeep_model::Agent;
use threadkeep_model::api::{LifecycleFilter, SessionOrder};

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

#[derive(Args)]
pub struct Search {
    #[arg(required = true)]
    pub query: Vec<String>,
    #[command(flatten)]
    pub filter: Filter,
    /// List every matching message of this conversation
    #[arg(long = "in", value_name = "SESSION")]
    pub within: Option<String>,
    /// Also match inside words
    #[arg(long)]
    pub inside_words: bool,
    /// Take the query as a regular expression
    #[arg(long, short = 'e')]
    pub regex: bool,
    /// Latest activity first, instead of best match first
    #[arg(long)]
    pub by_date: bool,
    /// How many; 0 for all
    #[arg(long, short = 'n', default_value_t = 20)]
    pub limit: u32,
}

#[derive(Args)]
pub struct Show {
    pub session: String,
    /// Only the last N messages
    #[arg(long, value_name = "N")]
    pub last: Option<u32>,
    /// Print reasoning, tool calls and their output in full
    #[arg(long)]
    pub full: bool,
    /// Also print what the agent injected
    #[arg(long)]
    pub context: bool,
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

#[derive(Args)]
pub struct Retry {
    /// Repeating the command with the same id returns the same conversation
    #[arg(long)]
    pub operation_id: Option<String>,
}

#[derive(Subcommand)]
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

#[derive(Subcommand)]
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

#[derive(Args)]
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

#[derive(Args)]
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

#[derive(Subcommand)]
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

#[derive(Args)]
pub struct SourceFolder {
    pub agent: Agent,
    pub path: std::path::PathBuf,
}
