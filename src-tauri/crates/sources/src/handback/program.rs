//! Running an agent's own program, for the writes that only it may make.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

use super::{Error, Result};
use crate::Environment;

const MAX_OUTPUT_BYTES: u64 = 16 << 20;
const POLL_INTERVAL: Duration = Duration::from_millis(10);

const TOO_SLOW: Error = Error::Busy("The agent's program did not answer in time.");
pub const ENDED_EARLY: Error = Error::Failed("The agent's program ended with an error. It may need an update.");

/// A program on the environment's `PATH`.
pub fn find(name: &str, environment: &Environment) -> Option<PathBuf> {
    let path = environment.variables().iter().find(|(name, _)| name.eq_ignore_ascii_case("PATH"));
    which::which_in(name, path.map(|(_, folders)| folders), environment.home()).ok()
}

/// A command that sees this environment and no other.
pub fn prepare(program: &Path, environment: &Environment) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs(environment.variables()).current_dir(environment.home());
    command.env(if cfg!(windows) { "USERPROFILE" } else { "HOME" }, environment.home());
    command
}

/// A program with a time limit. Dropping it ends the program and all that it started.
pub struct Running {
    child: Box<dyn ChildWrapper>,
    lines: Receiver<Vec<u8>>,
    deadline: Instant,
}

impl Running {
    pub fn start(mut command: Command, limit: Duration) -> Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let mut child = command.spawn().map_err(|_| Error::Absent("The agent's program could not be started."))?;
        let (sender, lines) = mpsc::channel();
        if let Some(output) = child.stdout().take() {
            let lines = BufReader::new(output.take(MAX_OUTPUT_BYTES)).split(b'\n');
            std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
        }
        Ok(Self { child, lines, deadline: Instant::now() + limit })
    }

    /// For short lines only, since a full pipe would block.
    pub fn send(&mut self, line: &serde_json::Value) -> Result<()> {
        let input = self.child.stdin().as_mut().ok_or(ENDED_EARLY)?;
        input.write_all(format!("{line}\n").as_bytes()).map_err(|_| ENDED_EARLY)
    }

    pub fn next_line(&self) -> Result<Vec<u8>> {
        let left = self.deadline.checked_duration_since(Instant::now()).ok_or(TOO_SLOW)?;
        self.lines.recv_timeout(left).map_err(|error| match error {
            RecvTimeoutError::Timeout => TOO_SLOW,
            RecvTimeoutError::Disconnected => ENDED_EARLY,
        })
    }

    /// Closes the program's input and gives it at most `limit` more to end by itself.
    pub fn finish(mut self, limit: Duration) -> Result<()> {
        drop(self.child.stdin().take());
        let deadline = self.deadline.min(Instant::now() + limit);
        loop {
            match self.child.try_wait()? {
                Some(status) => return if status.success() { Ok(()) } else { Err(ENDED_EARLY) },
                None if Instant::now() >= deadline => return Err(TOO_SLOW),
                None => std::thread::sleep(POLL_INTERVAL),
            }
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        drop(self.child.start_kill());
        drop(self.child.wait());
    }
}
