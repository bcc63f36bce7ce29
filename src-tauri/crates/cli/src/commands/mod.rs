mod arrange;
mod derive;
mod find;
mod maintain;
mod models;
mod show;
mod workspace;

use threadkeep_model::api::Action;

use crate::arguments::Command;
use crate::context::{Context, Outcome};
use crate::rpc;

pub fn run(context: &Context, command: Command) -> Outcome {
    if !matches!(command, Command::Rpc | Command::Sync | Command::Check) {
        context.with_progress("Reading", || context.library.refresh())?;
    }
    match command {
        Command::Sync => maintain::sync(context),
        Command::Problems => maintain::problems(context),
        Command::Check => maintain::check(context),
        Command::List { filter, limit } => find::list(context, &filter, limit),
        Command::Search(search) => find::search(context, &search),
        Command::Show(show) => show::conversation(context, &show),
        Command::Rename { session, title, expect } => arrange::rename(context, &session, title, expect),
        Command::Title { chosen, untitled } => models::title(context, &chosen, untitled),
        Command::Model(command) => models::run(context, command),
        Command::Archive(chosen) => arrange::apply(context, Action::Archive, &chosen, None),
        Command::Restore(chosen) => arrange::apply(context, Action::Restore, &chosen, None),
        Command::Delete(chosen) => arrange::apply(context, Action::Delete, &chosen, None),
        Command::Pin(chosen) => arrange::apply(context, Action::Pin, &chosen, None),
        Command::Unpin(chosen) => arrange::apply(context, Action::Unpin, &chosen, None),
        Command::Purge { chosen, yes } => arrange::purge(context, &chosen, yes),
        Command::Move(arguments) => arrange::move_to(context, arguments),
        Command::Undo { operation_id } => arrange::reverse(context, operation_id, false),
        Command::Redo { operation_id } => arrange::reverse(context, operation_id, true),
        Command::Turns { session } => derive::turns(context, &session),
        Command::Fork { session, turn, retry } => derive::fork(context, &session, &turn, retry),
        Command::Copy { session, retry } => derive::copy(context, &session, retry),
        Command::Workspace(command) => workspace::run(context, command),
        Command::Rpc => Ok(rpc::serve(&context.library)?),
    }
}

/// Follows a method's cursor until there are `limit` items, or with 0 to the end. Also returns the last cursor.
fn gather<T>(
    limit: u32,
    mut page: impl FnMut(u32, Option<String>) -> Outcome<(Vec<T>, Option<String>)>,
) -> Outcome<(Vec<T>, Option<String>)> {
    let (limit, mut items, mut cursor) = (if limit == 0 { u32::MAX } else { limit }, Vec::new(), None);
    loop {
        let (more, next) = page(limit - items.len() as u32, cursor)?;
        items.extend(more);
        if next.is_none() || items.len() as u32 >= limit {
            return Ok((items, next));
        }
        cursor = next;
    }
}
