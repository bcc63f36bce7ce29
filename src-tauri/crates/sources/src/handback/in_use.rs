//! Telling whether an agent is working on a session.

use std::fs::File;
use std::path::Path;

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::{Error, Result};
use crate::reading::files::{plain_file_options, private_file_options};

/// One of an agent's own `flock`s, held until dropped.
pub struct Lock(File);

impl Lock {
    /// Does not wait. Creates the file as the agent would.
    pub fn take(path: &Path) -> Result<Self> {
        Self::on(private_file_options().read(true).create(true).truncate(false).open(path)?)
    }

    /// Like `take`, for a file that only the agent should create.
    pub fn take_existing(path: &Path) -> Result<Option<Self>> {
        let options = plain_file_options().read(true).write(true).clone();
        path.exists().then(|| Self::on(options.open(path)?)).transpose()
    }

    fn on(file: File) -> Result<Self> {
        match fs2::FileExt::try_lock_exclusive(&file) {
            Ok(()) => Ok(Self(file)),
            Err(error) if error.raw_os_error() == fs2::lock_contended_error().raw_os_error() => Err(Error::IN_USE),
            Err(error) => Err(error.into()),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        drop(fs2::FileExt::unlock(&self.0));
    }
}

/// True where the system cannot tell, so that files in use are left alone.
pub fn is_running(pid: u32) -> bool {
    let Ok(mut system) = System::new() else { return true };
    let pid = Pid::from_u32(pid);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, ProcessRefreshKind::nothing());
    system.process(pid).is_some_and(|process| process.status() != ProcessStatus::Zombie)
}

/// Whether a program, or a script of that name, runs with `folder` as its working folder. True if unknown.
pub fn runs_in(name: &str, folder: &Path) -> bool {
    let Ok(mut system) = System::new() else { return true };
    let details =
        ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always).with_cwd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);
    let is_named = |word| Path::new(word).file_stem().is_some_and(|stem| stem == name);
    system.processes().values().any(|process| process.cwd() == Some(folder) && process.cmd().iter().any(is_named))
}
