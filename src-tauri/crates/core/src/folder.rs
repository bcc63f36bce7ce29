//! The library folder and what lies in it.

use std::path::{Path, PathBuf};

use threadkeep_sources::Environment;

#[derive(Clone)]
pub struct Folder(PathBuf);

impl Folder {
    /// Creates the folder if need be, for the user's eyes only.
    pub fn prepare(environment: &Environment) -> anyhow::Result<Self> {
        let path = environment.folder("THREADKEEP_HOME").unwrap_or_else(|| data_folder(environment).join("threadkeep"));
        std::fs::create_dir_all(&path)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            let mode = std::fs::metadata(&path)?.permissions().mode();
            // Making a folder such as /tmp private would lock everyone else out of it.
            anyhow::ensure!(
                mode & 0o1000 == 0,
                threadkeep_model::ErrorCode::LibraryUnavailable.because("The library needs a folder of its own.")
            );
            if mode & 0o077 != 0 {
                std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o700))?;
            }
        }
        std::fs::create_dir_all(path.join("locks"))?;
        Ok(Self(dunce::canonicalize(path)?))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("library.sqlite")
    }

    pub fn index(&self) -> PathBuf {
        self.0.join("index")
    }

    /// One folder per session, named by its key.
    pub fn vault(&self) -> PathBuf {
        self.0.join("vault")
    }

    pub fn config(&self) -> PathBuf {
        self.0.join("config.toml")
    }

    pub fn logs(&self) -> PathBuf {
        self.0.join("logs")
    }

    /// Holds only the file that wakes other processes, so that watching it is quiet.
    pub fn signals(&self) -> PathBuf {
        self.0.join("signals")
    }

    pub fn lock(&self, name: &str) -> PathBuf {
        self.0.join("locks").join(name)
    }
}

fn data_folder(environment: &Environment) -> PathBuf {
    let home = environment.home();
    if cfg!(windows) {
        environment.folder("LOCALAPPDATA").unwrap_or_else(|| home.join("AppData").join("Local"))
    } else if cfg!(target_os = "macos") {
        home.join("Library/Application Support")
    } else {
        environment.folder("XDG_DATA_HOME").unwrap_or_else(|| home.join(".local/share"))
    }
}
