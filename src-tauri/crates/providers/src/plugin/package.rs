//! One installed plugin: what would run, with which environment, and the fingerprint that the user approves.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use sha2::{Digest, Sha256};

use super::manifest::{FILE_NAME, Manifest};
use crate::ProviderError::PluginInvalid;
use crate::error::ensure;
use crate::host::read_settings_file;
use crate::{Host, Result};

/// What any program needs in order to run.
const INHERITED: &[&str] =
    &["PATH", "HOME", "LANG", "LC_ALL", "TZ", "TMPDIR", "SystemRoot", "USERPROFILE", "PATHEXT", "TEMP", "TMP"];

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{(\w+)\}").expect("a valid pattern"));

pub(crate) struct Package {
    pub root: PathBuf,
    pub manifest: Manifest,
    manifest_text: String,
}

impl Package {
    pub fn read(root: &Path) -> Result<Self> {
        let unreadable = PluginInvalid("The plugin's manifest, reasonix-plugin.json, is missing or unreadable.");
        let root = dunce::canonicalize(root).map_err(|_| unreadable)?;
        let manifest_text = read_settings_file(&root.join(FILE_NAME)).ok_or(unreadable)?;
        let package = Self { root, manifest: Manifest::parse(&manifest_text)?, manifest_text };
        // A relative command would be looked up in the project, whose files must never choose what runs.
        ensure(
            package.command().first().is_none_or(|program| Path::new(program).is_absolute()),
            PluginInvalid("The plugin's command must be an absolute path."),
        )?;
        Ok(package)
    }

    /// The program and its arguments. Empty for a package that runs nothing.
    pub fn command(&self) -> Vec<String> {
        let words =
            self.manifest.runtime.iter().flat_map(|runtime| [&runtime.command].into_iter().chain(&runtime.args));
        words.map(|word| self.expand(word, |_| None)).collect()
    }

    pub fn environment(&self, host: &Host) -> Vec<(String, String)> {
        let inherited = INHERITED.iter().filter_map(|&name| Some((name.to_owned(), host.variable(name)?.to_owned())));
        let declared = self.declared_environment().map(|(name, value)| {
            (name.clone(), self.expand(value, |name| Some(host.variable(name).unwrap_or_default().to_owned())))
        });
        inherited.chain(declared).chain(self.own_variables().map(|(name, value)| (name.to_owned(), value))).collect()
    }

    /// The user's variables that the manifest asks for.
    pub fn requested_variables(&self) -> BTreeSet<String> {
        let values = self.declared_environment().map(|(_, value)| self.expand(value, |_| None)).collect::<Vec<_>>();
        values.iter().flat_map(|value| VARIABLE.captures_iter(value)).map(|found| found[1].to_owned()).collect()
    }

    /// Changes with the folder, the manifest, the command and any of the package's files that the command names.
    pub fn fingerprint(&self) -> Result<String> {
        let command = self.command();
        let own_files = command.iter().map(Path::new).filter(|path| path.starts_with(&self.root) && path.is_file());
        let digests = own_files.map(file_digest).collect::<io::Result<Vec<_>>>();
        let digests = digests.map_err(|_| PluginInvalid("The plugin's program is unreadable."))?;
        let covered = serde_json::json!([self.root.to_string_lossy(), self.manifest_text, command, digests]);
        Ok(hex::encode(Sha256::digest(covered.to_string())))
    }

    fn declared_environment(&self) -> impl Iterator<Item = (&String, &String)> {
        self.manifest.runtime.iter().flat_map(|runtime| &runtime.env)
    }

    fn own_variables(&self) -> impl Iterator<Item = (&'static str, String)> {
        [
            ("REASONIX_PLUGIN_ROOT", self.root.to_string_lossy().into_owned()),
            ("REASONIX_PLUGIN_NAME", self.manifest.name.clone()),
            ("REASONIX_PLUGIN_VERSION", self.manifest.version.clone()),
        ]
        .into_iter()
    }

    /// Fills in `${NAME}` from the package's own variables, then from `other`. Unknown names stay as written.
    fn expand(&self, text: &str, other: impl Fn(&str) -> Option<String>) -> String {
        let value = |found: &Captures| {
            let own = self.own_variables().find_map(|(name, value)| (name == &found[1]).then_some(value));
            own.or_else(|| other(&found[1])).unwrap_or_else(|| found[0].to_owned())
        };
        VARIABLE.replace_all(text, value).into_owned()
    }
}

fn file_digest(path: &Path) -> io::Result<String> {
    let (mut file, mut hash) = (BufReader::new(File::open(path)?), Sha256::new());
    while let block @ [_, ..] = file.fill_buf()? {
        hash.update(block);
        let length = block.len();
        file.consume(length);
    }
    Ok(hex::encode(hash.finalize()))
}
