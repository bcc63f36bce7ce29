//! Scratch homes with small conversations, for the tests of the other crates.

mod claude;
pub mod formats;
mod legacy;
pub mod reader;
mod traces;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use claude::Claude;
pub use legacy::Legacy;

pub struct Home {
    _folder: tempfile::TempDir,
    path: PathBuf,
}

impl Default for Home {
    fn default() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { path: dunce::canonicalize(folder.path()).unwrap(), _folder: folder }
    }
}

impl Home {
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn library(&self) -> PathBuf {
        self.path.join("library")
    }

    /// A project folder that exists, as an absolute path.
    pub fn folder(&self, name: &str) -> String {
        std::fs::create_dir_all(self.path.join(name)).unwrap();
        self.path.join(name).to_str().unwrap().to_owned()
    }

    /// A Claude Code session with one completed turn per prompt. The reply to `p` is `About p`.
    /// A project that is not an absolute path lies under `/work`, which need not exist.
    pub fn claude(&self, number: u32, project: &str, prompts: &[&str]) -> Claude {
        let mut session = Claude::new(&self.path, number, project);
        for prompt in prompts {
            session.turn(prompt, &format!("About {prompt}"));
        }
        session
    }

    /// A Reasonix legacy session with one turn, and a BranchMeta record made of `meta`.
    pub fn legacy(&self, name: &str, prompt: &str, meta: serde_json::Value) -> Legacy {
        Legacy::new(&self.path, name, prompt, meta)
    }

    /// Every file outside the library, with its bytes.
    pub fn agent_files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let outside = files(&self.path).into_iter().filter(|path| !path.starts_with(self.library()));
        outside.map(|path| (path.clone(), std::fs::read(path).unwrap())).collect()
    }

    /// Where in the library a lower-case word can be recovered from, even by someone who decompresses it.
    pub fn traces_of(&self, word: &str) -> Vec<String> {
        traces::find(&self.library(), word)
    }
}

pub fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

pub fn append(path: &Path, text: &str) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut file = std::fs::File::options().create(true).append(true).open(path).unwrap();
    std::io::Write::write_all(&mut file, text.as_bytes()).unwrap();
}

/// Writes a new file and renames it over the old one, as editors and sync tools do.
pub fn replace(path: &Path, text: &str) {
    let temporary = path.with_extension("new");
    std::fs::write(&temporary, text).unwrap();
    std::fs::rename(temporary, path).unwrap();
}

/// Waits for something that another thread or process does. The deadline only ends a test that has failed.
#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
