//! What the API does: selector → `resolve` → operation → one transaction → hint.

mod arrange;
pub mod bulk;
mod calls;
pub mod check;
mod content;
mod derive;
mod export;
pub mod export_destination;
pub mod hints;
mod history;
mod message_view;
mod moving;
mod overview;
mod purge;
pub mod resolve;
mod search;
mod status;
pub mod summary;
pub mod titles;
mod trash;
pub mod turns;
mod undo;
mod workspaces;

use anyhow::Result;
pub use summary::sessions_called;

use crate::library::Core;
use crate::store::journal::{self, Entry};

/// One function per entry of the API table.
pub mod methods {
    pub use super::arrange::{archive_session, delete_session, pin_session, restore_session};
    pub use super::bulk::bulk;
    pub use super::calls::read_call;
    pub use super::content::{read_content, read_field};
    pub use super::derive::{copy_session, fork_session};
    pub use super::export::export_sessions;
    pub use super::history::{history_page, history_window, locate_message};
    pub use super::moving::move_session;
    pub use super::overview::{count_by_activity, overview};
    pub use super::purge::purge_session;
    pub use super::search::{find_in_session, search};
    pub use super::status::{allow_linked_folder, list_problems, sync, sync_status};
    pub use super::summary::{get_session, list_sessions, search_titles};
    pub use super::titles::{set_title, title_snapshot};
    pub use super::turns::list_turns;
    pub use super::undo::{redo, undo, undo_state};
    pub use super::workspaces::{
        create_workspace, list_workspaces, merge_workspace, remove_workspace, rename_workspace, reorder_workspace,
    };
    pub use crate::ai::bulk_titles::{generate_titles, plan_titles};
    pub use crate::ai::chat::{
        chat_state, close_chat, continue_here, new_chat, open_chat, retry_reply, save_draft, send_message,
        set_chat_model, stop_reply,
    };
    pub use crate::ai::settings::{
        approve_plugin, choose_model, fetch_models, model_settings, provider_key_status, remove_provider,
        save_provider, test_connection,
    };
    pub use crate::ai::title::{cancel_operation, generate_title};
    pub use crate::handback::continuing::{continue_in, resume_command};
    pub use crate::handback::relink::{missing_folders, preview_relink, relink_workspace};
    pub use crate::handback::removal::{preview_removal, remove_from_agent};
    pub use crate::handback::restoring::{preview_put_back, put_back};
    pub use crate::handback::suggestions::suggest_folders;
    pub use crate::keeping::sources::{
        add_source, get_preferences, list_sources, remove_source, set_preferences, set_source_enabled,
    };
    pub use crate::keeping::storage::storage_usage;
    pub use crate::transfer::bundle_export::export_bundle;
    pub use crate::transfer::{import, preview_import};
}

/// Finishes what the journal holds. Every step is safe to repeat, and to race with the process that began it.
pub fn recover(core: &Core) -> Result<()> {
    for (operation, entry) in core.store.read(journal::pending)? {
        fail::fail_point!("recovery.entry");
        match entry {
            Entry::Adoption(adoption) => moving::finish_adoption(core, adoption)?,
            Entry::Purge { sessions } => purge::scrub(core, &operation, &sessions)?,
            Entry::Files(_) => crate::handback::finish_pending(core)?,
        }
    }
    crate::ai::close_abandoned(core)
}

/// A caller's page size, held within the method's bounds.
fn page_size(asked: Option<u32>, usual: u32, most: u32) -> u32 {
    asked.unwrap_or(usual).clamp(1, most)
}

/// Cuts a list that was fetched one longer than its page, and says whether there was more.
fn trim_to_page<T>(items: &mut Vec<T>, size: u32) -> bool {
    let has_more = items.len() > size as usize;
    items.truncate(size as usize);
    has_more
}
