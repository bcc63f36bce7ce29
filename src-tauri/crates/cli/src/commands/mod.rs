pub mod arrange;
mod derive;
pub mod desktop;
pub mod export;
pub mod find;
pub mod handback;
pub mod keeping;
mod maintain;
pub mod models;
mod recover;
pub mod show;
pub mod workspace;

use threadkeep_core::{Environment, Library, logging};
use threadkeep_model::ErrorCode;
use threadkeep_model::api::Action;

use crate::arguments::Command;
use crate::context::{Context, Failure, Outcome};
use crate::{mcp, rpc};

/// Commands for which the library need not open come first.
pub fn start(command: Command, json: bool) -> Outcome {
    // Packagers run this, and should not get a library for it.
    if let Command::Completions { shell } = command {
        return desktop::completions(shell);
    }
    let environment =
        Environment::of_process().ok_or(ErrorCode::LibraryUnavailable.because("There is no home folder."))?;
    if let Command::BackUp = command {
        return Ok(threadkeep_core::back_up_behind_command(&environment)?);
    }
    logging::init(&environment);
    let outcome = match command {
        Command::Recover => recover::run(environment.clone(), json),
        Command::Rpc => rpc::serve(environment.clone()),
        command => Library::open(environment.clone())
            .map_err(Failure::from)
            .and_then(|library| run(&Context::new(library, json), command)),
    };
    outcome.map_err(|failure| match failure {
        Failure::Api(error) if Library::means_damage(&error) => {
            Failure::Explained(error, recover::offer(&environment).into())
        }
        failure => failure,
    })
}

fn run(context: &Context, command: Command) -> Outcome {
    if !matches!(command, Command::Mcp | Command::Sync | Command::Check) {
        context.catch_up("Reading", || context.library.refresh())?;
    }
    let only_looks = matches!(
        command,
        Command::List { .. }
            | Command::Search(_)
            | Command::Show(_)
            | Command::Turns { .. }
            | Command::Problems
            | Command::Check
            | Command::Storage
    );
    let sets_titles =
        matches!(command, Command::Rename { .. } | Command::Title { .. } | Command::Undo { .. } | Command::Redo { .. });
    let outcome = dispatch(context, command);
    if sets_titles {
        // A title that cannot be delivered now stays queued, and the rename has succeeded all the same.
        let _ = context.library.deliver_titles();
    }
    if !only_looks && context.library.is_backup_due() {
        // The backup stays due, for the next process.
        let _ = recover::start_backup();
    }
    outcome
}

fn dispatch(context: &Context, command: Command) -> Outcome {
    match command {
        Command::Sync => maintain::sync(context),
        Command::Problems => maintain::problems(context),
        Command::Check => maintain::check(context),
        Command::List { filter, sort, limit } => find::list(context, &filter, sort, limit),
        Command::Search(search) => find::search(context, &search),
        Command::Show(show) => show::conversation(context, &show),
        Command::Rename { session, title, expect } => arrange::rename(context, &session, title, expect),
        Command::Title { chosen, untitled } => models::title(context, &chosen, untitled),
        Command::Model(command) => models::run(context, command),
        Command::Archive(chosen) => arrange::apply(context, Action::Archive, &chosen, None),
        Command::Restore(chosen) => arrange::apply(context, Action::Restore, &chosen, None),
        Command::Delete { chosen, from_agent: false, .. } => arrange::apply(context, Action::Delete, &chosen, None),
        Command::Delete { chosen, yes, .. } => handback::delete_from_agent(context, &chosen, yes),
        Command::Resume { session, open } => handback::resume(context, &session, open),
        Command::Continue(arguments) => handback::continue_in(context, arguments),
        Command::PutBack { session } => handback::put_back(context, &session),
        Command::Relink(arguments) => handback::relink(context, arguments),
        Command::Import { path, map } => keeping::import(context, &path, &map),
        Command::Export(arguments) => export::run(context, &arguments),
        Command::Bundle { path, sessions, overwrite } => keeping::bundle(context, &path, &sessions, overwrite),
        Command::Source(command) => keeping::source(context, command),
        Command::Storage => keeping::storage(context),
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
        Command::Open { session } => desktop::open(context, session.as_deref()),
        Command::Mcp => Ok(mcp::serve(&context.library)?),
        Command::Completions { .. } | Command::BackUp | Command::Recover | Command::Rpc => {
            unreachable!("`start` runs these")
        }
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
