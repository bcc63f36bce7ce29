//! A sidecar with every process that it starts. They share a job object, which Windows ends when the app does.

use std::io;
use std::path::Path;
use std::process::Stdio;

use process_wrap::tokio::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};
use tokio::process::{ChildStdin, ChildStdout};

const CREATE_NO_WINDOW: u32 = 0x0800_0000;

pub(super) struct Tree(Box<dyn ChildWrapper>);

impl Tree {
    pub fn spawn(
        command: &[String],
        environment: Vec<(String, String)>,
        folder: &Path,
    ) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        let (program, args) = command.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let mut command = CommandWrap::with_new(program, |command| {
            command.args(args).env_clear().envs(environment).current_dir(folder);
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        });
        let mut flags = CreationFlags(Default::default());
        flags.0.0 = CREATE_NO_WINDOW;
        let mut child = command.wrap(flags).wrap(KillOnDrop).wrap(JobObject).spawn()?;
        let (input, output) = child.stdin().take().zip(child.stdout().take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok((Self(child), input, output))
    }

    pub async fn end(mut self) {
        let _ = Box::into_pin(self.0.kill()).await;
    }
}
