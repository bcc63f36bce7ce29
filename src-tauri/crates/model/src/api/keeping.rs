use crate::api::{ProblemView, Selection, SessionLink};
use crate::{Agent, Target};

params! {
    pub struct SourceFolderParams {
        pub agent: Agent,
        /// The agent's own folder, such as a `.claude`, or a home folder that holds one.
        pub path: String,
    } optional {
        /// For `set_source_enabled`.
        pub enabled: bool,
    }

    /// What is left out stays as it is.
    pub struct SetPreferences {} optional {
        pub deliver_titles: bool,
        pub unkept_agents: Vec<Agent>,
    }

    pub struct ImportParams {
        /// An export's ZIP, folder or JSON file, or a bundle.
        pub path: String,
    } optional {
        /// For a bundle: where its project folders are on this computer.
        pub folders: Vec<FolderMapping>,
        /// Names the progress hints.
        pub operation_id: String,
    }

    pub struct FolderMapping {
        pub from: String,
        pub to: String,
    }

    pub struct ExportBundle {
        /// An absolute path.
        pub path: String,
    } optional {
        /// The whole library by default.
        pub selection: Selection,
        pub overwrite: bool,
        pub operation_id: String,
    }
}

wire! {
    pub struct SourceList {
        pub sources: Vec<SourceView>,
    }

    pub struct SourceView {
        pub agent: Agent,
        pub path: String,
        pub exists: bool,
        pub enabled: bool,
        /// By the user, who can remove it again.
        pub added: bool,
        pub sessions: u32,
        /// Of its transcripts.
        pub bytes: u64,
        pub problems: u32,
    }

    pub struct Preferences {
        /// Titles given here are also written to the agent's own list.
        pub deliver_titles: bool,
        /// The agents that delete old conversations, whose files the vault therefore keeps.
        pub expiring_agents: Vec<Agent>,
        /// Those of them for which that is switched off.
        pub unkept_agents: Vec<Agent>,
    }

    /// In bytes.
    pub struct StorageUsage {
        pub folder: String,
        pub database: u64,
        pub index: u64,
        pub vault: u64,
        pub other: u64,
        /// What emptying the trash would free, at most.
        pub trash: u64,
        pub agents: Vec<AgentStorage>,
        pub largest: Vec<SessionStorage>,
    }

    pub struct AgentStorage {
        pub agent: Agent,
        pub sessions: u32,
        pub history: u64,
        pub vault: u64,
    }

    pub struct SessionStorage {
        pub session: SessionLink,
        pub agent: Agent,
        pub history: u64,
        pub vault: u64,
    }

    pub struct ImportPreview {
        pub is_bundle: bool,
        /// Known beforehand only for a bundle, as are its folders.
        pub sessions: Option<u32>,
        pub folders: Vec<BundleFolder>,
    }

    pub struct BundleFolder {
        pub path: String,
        pub exists: bool,
    }

    pub struct ImportReport {
        /// In the file, whether new, updated or already here.
        pub sessions: u32,
        pub added: u32,
        pub problems: u32,
        /// The first few.
        pub details: Vec<ProblemView>,
        pub first: Option<Target>,
    }

    pub struct BundleReport {
        pub sessions: u32,
        pub bytes: u64,
    }
}
