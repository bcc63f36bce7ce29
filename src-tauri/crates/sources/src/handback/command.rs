use std::path::{Path, PathBuf};

use super::{Error, Result, Shell, terminal};
use crate::{Environment, Found, Scope, Source};

/// How to resume a session, as data.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ResumeCommand {
    pub program: &'static str,
    pub args: Vec<String>,
    /// The working folder.
    pub folder: PathBuf,
    /// What tells the agent of a root that is not its default one.
    pub variables: Vec<(&'static str, String)>,
}

impl ResumeCommand {
    pub(super) fn new(program: &'static str, args: &[&str], folder: &Path) -> Result<Self> {
        let args = args.iter().map(|&arg| arg.to_owned()).collect();
        Ok(Self { program, args, folder: project_folder(folder)?, variables: Vec::new() })
    }

    pub(super) fn with(mut self, name: &'static str, path: Option<&Path>) -> Result<Self> {
        self.variables.extend(path.map(text_of).transpose()?.map(|value| (name, value.to_owned())));
        Ok(self)
    }

    /// One line to paste into `shell`, usually [`Shell::of`] the environment. Nothing runs if the folder is gone.
    pub fn render(&self, shell: Shell) -> Result<String> {
        shell.line(self)
    }

    /// Runs the command in a new window of the user's terminal, and returns once that has started.
    pub fn open_in_terminal(&self, environment: &Environment) -> Result<()> {
        terminal::open(self, environment)
    }
}

/// The folder as an agent started in it sees it, with links resolved.
pub(super) fn project_folder(folder: &Path) -> Result<PathBuf> {
    let resolved = dunce::canonicalize(folder).ok().filter(|resolved| folder.is_absolute() && resolved.is_dir());
    resolved.ok_or(Error::Refused("The project folder is missing. Relink the workspace to where it is now."))
}

/// The folder in which the session began, if that still exists.
pub(super) fn recorded_folder(found: &Found) -> Option<PathBuf> {
    project_folder(Path::new(found.facts.project.as_ref()?)).ok()
}

pub(super) fn text_of(path: &Path) -> Result<&str> {
    path.to_str().ok_or(Error::Refused("The folder's name is not valid Unicode, so the agent cannot record it."))
}

/// The root, unless the agent would choose it anyway: both with our variables and in a terminal that lacks them.
pub(super) fn unusual_root<'a>(source: &dyn Source, scope: &'a Scope, environment: &Environment) -> Option<&'a Path> {
    let chooses_it = |environment: &Environment| {
        source.roots(environment).first().is_some_and(|root| Scope::new(root, []).root == scope.root)
    };
    let is_usual = chooses_it(environment) && chooses_it(&Environment::isolated(environment.home()));
    (!is_usual).then_some(&scope.root)
}

/// The agent's own id at the start of a key.
pub(super) fn id_of(found: &Found) -> Result<&str> {
    checked_id(found.key.split('@').next().unwrap_or_default())
}

/// Ids come from files, and must pass for neither an option nor a path.
pub(super) fn checked_id(id: &str) -> Result<&str> {
    let is_plain = id.chars().all(|character| character.is_alphanumeric() || "-_.".contains(character));
    let is_id = is_plain && id.starts_with(char::is_alphanumeric);
    is_id.then_some(id).ok_or(Error::Refused("The agent would not accept this conversation's id."))
}
