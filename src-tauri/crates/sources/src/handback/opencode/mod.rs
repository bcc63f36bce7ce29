//! OpenCode's database holds every session and the user's credentials. We never write, keep or remove it.

mod model;
mod write;

use std::path::{Path, PathBuf};

use super::command::{checked_id, id_of, project_folder, recorded_folder, unusual_root};
use super::listing::regular_files;
use super::{Continued, Error, Handback, NewSession, Result, ResumeCommand, continuation};
use crate::opencode::OpenCode;
use crate::opencode::discover::{DATABASE, named_database};
use crate::opencode::storage::STORAGE;
use crate::reading::files::{file_name, folder_of};
use crate::{Environment, Found, Scope};

impl Handback for OpenCode {
    /// Only a session in the older store has any.
    fn own_files(&self, scope: &Scope, found: &Found) -> Vec<PathBuf> {
        let Some(id) = id_of(found).ok().filter(|_| found.fragment.is_none()) else { return Vec::new() };
        let storage = scope.root.join(STORAGE);
        let messages = regular_files(scope, [storage.join("message").join(id)]);
        let ids = messages.iter().filter_map(|path| checked_id(file_name(path).strip_suffix(".json")?).ok());
        let parts: Vec<PathBuf> = ids.map(|message| storage.join("part").join(message)).collect();
        let diff = storage.join("session_diff").join(format!("{id}.json"));
        regular_files(scope, [found.path.clone()].into_iter().chain(messages).chain(parts).chain([diff]))
    }

    fn removable_files(&self, scope: &Scope, found: &Found, _: &Environment) -> Result<Vec<PathBuf>> {
        match found.fragment {
            Some(_) => Err(Error::Refused("OpenCode keeps all its conversations in one database. Delete it there.")),
            None => Ok(self.own_files(scope, found)),
        }
    }

    fn resume_command(&self, scope: &Scope, found: &Found, folder: &Path, env: &Environment) -> Result<ResumeCommand> {
        if found.fragment.is_none() {
            return Err(Error::Refused("OpenCode no longer reads its older store. Use \"Continue in\" instead."));
        }
        project_folder(folder)?;
        // OpenCode works in the recorded folder wherever it is started, and fails if that is gone.
        let recorded = recorded_folder(found).ok_or(Error::TIED_TO_FOLDER)?;
        let command = ResumeCommand::new("opencode", &["-s", id_of(found)?], &recorded)?;
        pointed_at(command, scope, &found.path, env)
    }

    fn continue_in(&self, scope: &Scope, session: &NewSession, environment: &Environment) -> Result<Continued> {
        continuation::run(self, scope, session, environment)
    }
}

/// Adds the variables with which OpenCode opens `database`.
fn pointed_at(
    command: ResumeCommand,
    scope: &Scope,
    database: &Path,
    environment: &Environment,
) -> Result<ResumeCommand> {
    let root = unusual_root(&OpenCode, scope, environment);
    let data_home = root.filter(|root| root.ends_with("opencode")).map(folder_of);
    let is_implied = database.ends_with(DATABASE) && root.is_some() == data_home.is_some();
    let named = (!is_implied || named_database(environment).is_some()).then_some(database);
    command.with("XDG_DATA_HOME", data_home)?.with("OPENCODE_DB", named)
}
