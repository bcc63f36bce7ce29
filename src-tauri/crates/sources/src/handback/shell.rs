//! Writing a command so that a shell takes every name in it as text.

use std::ffi::OsStr;
use std::path::Path;

use threadkeep_model::text::is_disruptive;

use super::{Error, Result, ResumeCommand};
use crate::Environment;

const UNQUOTABLE: Error = Error::Refused("The folder's name cannot be written safely for this shell.");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shell {
    Posix,
    Fish,
    PowerShell,
    Cmd,
}

impl Shell {
    /// The user's shell, as far as the environment tells.
    pub fn of(environment: &Environment) -> Self {
        let variable = |name| environment.variables().get(OsStr::new(name)).filter(|value| !value.is_empty());
        match variable("SHELL").and_then(|shell| Path::new(shell).file_stem()?.to_str()) {
            Some("fish") => Self::Fish,
            Some("pwsh" | "powershell") => Self::PowerShell,
            Some("cmd") => Self::Cmd,
            // Of Windows's two shells, only cmd sets this.
            None if cfg!(windows) && variable("PROMPT").is_some() => Self::Cmd,
            None if cfg!(windows) => Self::PowerShell,
            _ => Self::Posix,
        }
    }

    pub(super) fn line(self, command: &ResumeCommand) -> Result<String> {
        // PowerShell takes a backslash for a separator on every system.
        let is_misread = |folder: &str| self == Self::PowerShell && folder.starts_with('/') && folder.contains('\\');
        let folder = self.quote(command.folder.to_str().filter(|folder| !is_misread(folder)).ok_or(UNQUOTABLE)?)?;
        let mut run = String::new();
        for (name, value) in &command.variables {
            run += &match self {
                Self::Posix | Self::Fish => format!("{name}={} ", self.quote(value)?),
                Self::PowerShell => format!("$env:{name} = {}; ", self.quote(value)?),
                // `set` would keep the quotes with which a `%` is made harmless.
                Self::Cmd if value.contains('%') => return Err(UNQUOTABLE),
                Self::Cmd => format!("set {} && ", self.quote(&format!("{name}={value}"))?),
            };
        }
        run += command.program;
        for arg in &command.args {
            let is_word =
                !arg.is_empty() && arg.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
            run += " ";
            run += &if is_word { arg.clone() } else { self.quote(arg)? };
        }
        Ok(match self {
            Self::Posix | Self::Fish => format!("cd {folder} && {run}"),
            Self::PowerShell => format!("Set-Location -LiteralPath {folder}; if ($?) {{ {run} }}"),
            // Unlike `cd`, this also changes the drive and accepts network paths.
            Self::Cmd => format!("pushd {folder} && {run}"),
        })
    }

    /// Control characters are spelled out, since a terminal acts on them when they are pasted, quoted or not.
    fn quote(self, text: &str) -> Result<String> {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte);
        if matches!(self, Self::Posix | Self::Fish) && !text.is_empty() && text.bytes().all(is_plain) {
            return Ok(text.to_owned());
        }
        let mut quoted = String::new();
        for character in text.chars() {
            let code = u32::from(character);
            match (self, character) {
                (Self::Posix, '\'') => quoted += r"'\''",
                // A substitution would drop it, and within quotes it only continues the line.
                (Self::Posix, '\n') => quoted.push('\n'),
                (Self::Posix, _) if is_disruptive(character) => {
                    let octal: String = character.to_string().bytes().map(|byte| format!("\\{byte:03o}")).collect();
                    quoted += &format!(r#"'"$(printf '{octal}')"'"#);
                }
                (Self::Fish, '\'' | '\\') => quoted.extend(['\\', character]),
                (Self::Fish, _) if is_disruptive(character) => quoted += &format!(r"'\u{code:04x}'"),
                // PowerShell takes typographic quotes for plain ones.
                (Self::PowerShell, '\'' | '\u{2018}'..='\u{201B}') => quoted.extend([character; 2]),
                (Self::PowerShell, _) if is_disruptive(character) => quoted += &format!("' + [char]{code} + '"),
                (Self::Cmd, '%') => quoted += r#""^%""#,
                (Self::Cmd, _) if character == '"' || is_disruptive(character) => return Err(UNQUOTABLE),
                _ => quoted.push(character),
            }
        }
        Ok(match self {
            Self::Cmd => format!("\"{quoted}\""),
            Self::PowerShell if text.contains(is_disruptive) => format!("('{quoted}')"),
            _ => format!("'{quoted}'"),
        })
    }
}
