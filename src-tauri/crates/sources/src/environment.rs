use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The home folder and variables that say where things are. Passed in, so that tests never see the real ones.
#[derive(Clone)]
pub struct Environment {
    home: PathBuf,
    variables: HashMap<OsString, OsString>,
}

impl Environment {
    /// `None` when the user has no home folder.
    pub fn of_process() -> Option<Self> {
        Some(Self { home: std::env::home_dir()?, variables: std::env::vars_os().collect() })
    }

    /// Nothing but a home folder.
    pub fn isolated(home: impl Into<PathBuf>) -> Self {
        Self { home: home.into(), variables: HashMap::new() }
    }

    pub fn with(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    pub fn variables(&self) -> &HashMap<OsString, OsString> {
        &self.variables
    }

    /// The folder that a variable names. An empty variable counts as unset.
    pub fn folder(&self, name: &str) -> Option<PathBuf> {
        std::path::absolute(self.variables.get(std::ffi::OsStr::new(name))?).ok()
    }
}
