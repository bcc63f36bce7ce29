//! The library through its API, on real files and a real database.

mod ai_titles;
mod app;
mod bulk_and_undo;
mod bundles;
mod calls;
mod chat;
mod damage;
mod damage_to_files;
mod following;
mod fork_and_copy;
#[cfg(unix)]
mod frozen;
mod handback;
mod history;
mod imports;
mod keeping;
mod lifecycle;
mod model_based;
mod models;
mod overview;
mod purge;
#[cfg(unix)]
mod recovery;
mod routing;
mod search;
mod search_filters;
mod storage;
mod sync;
mod titles;
mod workspaces;
