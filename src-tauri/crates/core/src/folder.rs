//! The library folder and what lies in it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use threadkeep_sources::Environment;

#[derive(Clone)]
pub struct Folder(PathBuf);

impl Folder {
    /// Where the library is, or would be.
    pub fn at(environment: &Environment) -> Self {
        Self(environment.folder("THREADKEEP_HOME").unwrap_or_else(|| data_folder(environment).join("threadkeep")))
    }

    /// Creates the folder if need be, for the user's eyes only.
    pub fn prepare(environment: &Environment) -> anyhow::Result<Self> {
        let folder = Self::at(environment);
        create_private_folder(&folder.0)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            let mode = std::fs::metadata(&folder.0)?.permissions().mode();
            // Making a folder such as /tmp private would lock everyone else out of it.
            anyhow::ensure!(
                mode & 0o1000 == 0,
                threadkeep_model::ErrorCode::LibraryUnavailable.because("The library needs a folder of its own.")
            );
            if mode & 0o077 != 0 && folder.is_writable() {
                std::fs::set_permissions(&folder.0, std::fs::Permissions::from_mode(0o700))?;
            }
        }
        for inner in [folder.0.join("locks"), folder.signals(), folder.logs(), folder.vault(), folder.backups()] {
            // A library that is read-only, or on a full disk, can still be read. Whatever needs the folder reports it.
            let _ = create_private_folder(&inner);
        }
        Ok(Self(dunce::canonicalize(folder.0)?))
    }

    pub fn is_writable(&self) -> bool {
        !tempfile::tempfile_in(&self.0).is_err_and(|error| is_read_only(&error))
    }

    /// Whether something here shows that there was a database, with conversations in it.
    pub fn has_had_database(&self) -> bool {
        self.backup().exists() || self.restored().exists() || has_entries(&self.vault())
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

    pub fn backups(&self) -> PathBuf {
        self.0.join("backup")
    }

    pub fn backup(&self) -> PathBuf {
        self.backups().join("backup.sqlite")
    }

    /// Exists while the database has changes that the backup lacks.
    pub fn backup_due(&self) -> PathBuf {
        self.backups().join("due")
    }

    /// What that mark becomes until the backup is done, so that one which fails or is killed stays due.
    pub fn backup_begun(&self) -> PathBuf {
        self.backups().join("begun")
    }

    pub fn is_backup_due(&self) -> bool {
        self.backup_due().exists() || self.backup_begun().exists() || !self.backup().exists()
    }

    pub fn mark_backup_due(&self) {
        if let Err(error) = create_private_file(&self.backup_due()) {
            tracing::warn!(%error, "a change could not be noted for the backup");
        }
    }

    /// A recovered database, until it takes the damaged one's place.
    pub fn restored(&self) -> PathBuf {
        self.backups().join("restored.sqlite")
    }

    /// What recoveries have set aside.
    pub fn damaged(&self) -> PathBuf {
        self.0.join("damaged")
    }

    pub fn new_damaged_folder(&self) -> std::io::Result<PathBuf> {
        let name = jiff::Timestamp::now().strftime("%Y-%m-%d-%H%M%S-").to_string() + &crate::ids::random_hex()[..4];
        let path = self.damaged().join(name);
        create_private_folder(&path).map(|()| path)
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

pub fn is_read_only(error: &std::io::Error) -> bool {
    matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem)
}

pub fn has_entries(folder: &Path) -> bool {
    std::fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some())
}

pub fn has_bytes(file: &Path) -> bool {
    file.metadata().is_ok_and(|file| file.len() > 0)
}

/// Leaves one that exists unopened: closing a database's file would drop this process's locks on it.
pub fn create_private_file(path: &Path) -> std::io::Result<()> {
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    tolerating(ErrorKind::AlreadyExists, options.write(true).create_new(true).open(path).map(drop))
}

/// Succeeds if it is not there.
pub fn remove_file(path: &Path) -> std::io::Result<()> {
    tolerating(ErrorKind::NotFound, std::fs::remove_file(path))
}

fn tolerating(kind: ErrorKind, outcome: std::io::Result<()>) -> std::io::Result<()> {
    outcome.or_else(|error| if error.kind() == kind { Ok(()) } else { Err(error) })
}

fn create_private_folder(path: &Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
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
