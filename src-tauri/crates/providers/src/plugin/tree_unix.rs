//! A sidecar with every process that it starts. They run under a small guard process, because nothing
//! inside the app can clean up after the app is killed.

use std::io::{self, PipeWriter};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tokio::process::{Child, ChildStdin, ChildStdout, Command};

const GUARD: &str = include_str!("guard.sh");
const SWEEP_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Tree {
    guard: Child,
    /// Closing this, by any means, makes the guard end the tree.
    lifeline: PipeWriter,
}

impl Tree {
    pub fn spawn(
        command: &[String],
        environment: Vec<(String, String)>,
        folder: &Path,
    ) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        let (watched, lifeline) = io::pipe()?;
        let mut guard = Command::new("/bin/sh");
        // The command goes in as arguments, so the shell never interprets it.
        guard.args(["-c", GUARD, "threadkeep-plugin-guard"]).args(command);
        guard.env_clear().envs(environment).current_dir(folder).process_group(0);
        guard.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(watched);
        #[cfg(target_os = "linux")]
        adopt_orphans(&mut guard);

        let mut guard = guard.spawn()?;
        let (input, output) = guard.stdin.take().zip(guard.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok((Self { guard, lifeline }, input, output))
    }

    pub async fn end(mut self) {
        drop(self.lifeline);
        let _ = tokio::time::timeout(SWEEP_TIMEOUT, self.guard.wait()).await;
    }
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "a process attribute can only be set for a child between fork and exec")]
fn adopt_orphans(command: &mut Command) {
    // SAFETY: the closure makes one system call, and neither allocates nor takes a lock.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_CHILD_SUBREAPER, libc::c_ulong::from(true));
            Ok(())
        });
    }
}
