use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// The surroundings. They are passed in and never read from the process, so tests cannot see the real ones.
#[derive(Clone, Default)]
pub struct Host {
    /// For keys, proxies and the little that plugins are given.
    pub variables: HashMap<OsString, OsString>,
    /// The user's own Reasonix folder, with `config.toml`, `.env` and `plugin-packages.json`.
    pub reasonix_home: Option<PathBuf>,
    /// The library's `plugins` folder.
    pub plugins_folder: Option<PathBuf>,
}

impl Host {
    /// An empty variable counts as unset.
    pub(crate) fn variable(&self, name: &str) -> Option<&str> {
        let value = if cfg!(windows) {
            self.variables.iter().find_map(|(key, value)| key.eq_ignore_ascii_case(name).then_some(value))
        } else {
            self.variables.get(OsStr::new(name))
        };
        value?.to_str().filter(|value| !value.is_empty())
    }

    /// The text of a file in the Reasonix home, if there is one.
    pub(crate) fn reasonix_file(&self, name: &str) -> Option<String> {
        read_settings_file(&self.reasonix_home.as_ref()?.join(name))
    }
}

const MAX_SETTINGS_BYTES: u64 = 4 << 20;

/// `None` when the file is missing or unusable; the log says why in the second case.
pub(crate) fn read_settings_file(path: &Path) -> Option<String> {
    let read = fs::metadata(path).and_then(|file| {
        if file.is_file() && file.len() <= MAX_SETTINGS_BYTES {
            fs::read(path)
        } else {
            Err(io::Error::other("not a regular file of at most 4 MiB"))
        }
    });
    match read {
        Ok(bytes) => Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => {
            tracing::warn!(?path, %error, "could not read a settings file");
            None
        }
    }
}
