//! Opening a command in a new terminal window.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::program::{find, prepare};
use super::{Error, Result, ResumeCommand, Shell};
use crate::Environment;

/// In order of preference, each with the arguments that go before a program and its own arguments.
const TERMINALS: &[(&str, &[&str])] = &[
    ("xdg-terminal-exec", &[]),
    ("x-terminal-emulator", &["-e"]),
    ("ptyxis", &["--"]),
    ("gnome-terminal", &["--"]),
    ("kgx", &["--"]),
    ("konsole", &["-e"]),
    ("xfce4-terminal", &["-x"]),
    ("mate-terminal", &["-x"]),
    ("terminator", &["-x"]),
    ("ghostty", &["-e"]),
    ("kitty", &[]),
    ("alacritty", &["-e"]),
    ("wezterm", &["start", "--"]),
    ("foot", &[]),
    ("xterm", &["-e"]),
];

/// Some terminals hand over to a server and end, and others run until their window closes. One that cannot start
/// fails within this time.
const START: Duration = Duration::from_millis(700);

const NONE: Error = Error::Absent("No terminal was found. Set TERMINAL to yours, or copy the command instead.");

pub fn open(command: &ResumeCommand, environment: &Environment) -> Result<()> {
    let mut terminal = if cfg!(windows) {
        windows(command, environment)?
    } else if cfg!(target_os = "macos") && chosen(environment).is_none() {
        macos(command, environment)?
    } else {
        unix(command, environment)?
    };
    let mut child = terminal.spawn().map_err(|_| NONE)?;
    let (sender, ended) = mpsc::channel();
    std::thread::spawn(move || sender.send(child.wait()));
    match ended.recv_timeout(START) {
        Ok(Ok(status)) if !status.success() => {
            Err(Error::Failed("The terminal did not start. Copy the command instead."))
        }
        _ => Ok(()),
    }
}

/// `TERMINAL` is a program, or a program and options.
fn chosen(environment: &Environment) -> Option<(PathBuf, Vec<&str>)> {
    let value = environment.variables().get(OsStr::new("TERMINAL"))?.to_str()?;
    let mut words = value.split_whitespace();
    let whole = find(value, environment).map(|program| (program, Vec::new()));
    whole.or_else(|| Some((find(words.next()?, environment)?, words.collect())))
}

fn unix(command: &ResumeCommand, environment: &Environment) -> Result<Command> {
    let usual = || TERMINALS.iter().find_map(|(name, _)| Some((find(name, environment)?, Vec::new())));
    let (program, options) = chosen(environment).or_else(usual).ok_or(NONE)?;
    let known = TERMINALS.iter().find(|(name, _)| program.ends_with(name));
    let mut terminal = prepare(&program, environment);
    terminal.args(options).args(known.map_or(&["-e"][..], |(_, args)| args));
    terminal.args(in_users_shell(command, environment)?);
    terminal.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // So that the window outlives a Ctrl+C meant for us.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut terminal, 0);
    Ok(terminal)
}

/// An interactive shell has the user's own `PATH` and aliases. Another follows it, so that an error stays readable.
fn in_users_shell(command: &ResumeCommand, environment: &Environment) -> Result<Vec<OsString>> {
    let users = environment.variables().get(OsStr::new("SHELL")).map(Path::new);
    let known = users.filter(|shell| ["bash", "zsh", "ksh", "fish"].iter().any(|name| shell.ends_with(name)));
    let dialect = if known.is_some() { Shell::of(environment) } else { Shell::Posix };
    let next = if users.is_some() { "\"$SHELL\"" } else { "/bin/sh" };
    let script = format!("{}; exec {next}", command.render(dialect)?);
    Ok(vec![known.unwrap_or(Path::new("/bin/sh")).into(), "-i".into(), "-c".into(), script.into()])
}

/// The line is an argument of the script, and so is never read as AppleScript.
fn macos(command: &ResumeCommand, environment: &Environment) -> Result<Command> {
    let script = "on run argv\ntell application \"Terminal\"\nactivate\ndo script (item 1 of argv)\nend tell\nend run";
    let mut osascript = prepare(Path::new("/usr/bin/osascript"), environment);
    osascript.args(["-e", script, &command.render(Shell::of(environment))?]);
    osascript.stdin(Stdio::null()).stdout(Stdio::null());
    Ok(osascript)
}

/// A new console opens in the user's default terminal. The encoded form passes no second round of quoting.
fn windows(command: &ResumeCommand, environment: &Environment) -> Result<Command> {
    let program = ["pwsh", "powershell"].iter().find_map(|name| find(name, environment)).ok_or(NONE)?;
    let line: Vec<u8> = command.render(Shell::PowerShell)?.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut shell = prepare(&program, environment);
    shell.args(["-NoExit", "-EncodedCommand", &BASE64_STANDARD.encode(line)]);
    #[cfg(windows)]
    {
        const CREATE_NEW_CONSOLE: u32 = 0x10;
        std::os::windows::process::CommandExt::creation_flags(&mut shell, CREATE_NEW_CONSOLE);
    }
    Ok(shell)
}
