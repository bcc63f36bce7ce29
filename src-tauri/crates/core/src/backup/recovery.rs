//! Replacing a damaged database, when the user asks for it. Nothing is deleted but the search index.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rusqlite::Connection;
use threadkeep_model::ErrorCode;
use threadkeep_model::api::{Damage, RecoveryReport};
use threadkeep_sources::Environment;

use super::mirror::{Fit, Mirror};
use super::revival::{self, unless_garbled};
use super::{beside, remove_database};
use crate::config::Config;
use crate::folder::{self, Folder};
use crate::keeping::vault::sync_folder;
use crate::locks::Lease;
use crate::store::{self, Sql};
use crate::sync::Catalog;

/// Long enough for commands that are under way to end.
const PATIENCE: Duration = Duration::from_secs(5);

/// What there is to offer for a library that is known to be damaged.
pub fn describe(environment: &Environment) -> Damage {
    let folder = Folder::at(environment);
    Damage { database: folder.database().to_string_lossy().into_owned(), backup_at: backup_time(&folder) }
}

pub fn recover(environment: &Environment) -> Result<RecoveryReport> {
    let folder = Folder::prepare(environment)?;
    let _alone = wait_until_unused(&folder)?;
    let _lease = super::lease(&folder)?;
    let (database, restored) = (folder.database(), folder.restored());
    // A recovery that was cut short has already set the damaged file aside.
    let is_resumed = restored.exists() && !database.exists();
    let is_up_to_date = !is_resumed && {
        let is_sound = if database.exists() { revival::is_sound(&database)? } else { !folder.has_had_database() };
        ensure!(!is_sound, ErrorCode::InvalidInput.because("The database is not damaged, so nothing was changed."));
        build(environment, &folder)?
    };
    fail::fail_point!("restore.built");

    let kept = folder.new_damaged_folder()?;
    let has_backup = revival::is_intact(&folder.backup())?;
    let report = {
        let db = Connection::open(&restored)?;
        set_aside_unknown_copies(&folder, &db, &kept)?;
        RecoveryReport {
            kept_in: kept.to_string_lossy().into_owned(),
            backup_at: backup_time(&folder).filter(|_| has_backup),
            up_to_date: is_up_to_date,
            emptied: revival::count_emptied(&db)?,
        }
    };
    if folder.index().exists() {
        std::fs::remove_dir_all(folder.index())?;
    }
    if !has_backup {
        move_database(&folder.backup(), &kept.join("backup.sqlite"))?;
    }
    move_database(&database, &kept.join("library.sqlite"))?;
    sync_folder(&kept)?;
    fail::fail_point!("restore.set_aside");
    std::fs::rename(restored, database)?;
    sync_folder(folder.path())?;
    folder.mark_backup_due();
    Ok(report)
}

/// A process that kept the old file open would go on acknowledging changes to it.
fn wait_until_unused(folder: &Folder) -> Result<Lease> {
    let began = Instant::now();
    loop {
        if let Some(lease) = Lease::attempt(&folder.lock(store::IN_USE))? {
            return Ok(lease);
        }
        let advice = "Another Threadkeep has this library open: a window, a script or an agent's MCP server. Close it and try again.";
        ensure!(began.elapsed() < PATIENCE, ErrorCode::OperationBusy.because(advice));
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// Makes the new database. True if the damaged one still gave all that changed since the backup.
fn build(environment: &Environment, folder: &Folder) -> Result<bool> {
    let draft = folder.restored().with_extension("new");
    let start = |from_backup: bool| {
        remove_database(&draft)?;
        folder::create_private_file(&draft)?;
        if from_backup {
            std::fs::copy(folder.backup(), &draft)?;
        }
        anyhow::Ok(())
    };
    let has_backup = revival::is_intact(&folder.backup())?;
    let roots = super::root_names(&Catalog::new(environment, &Config::load(folder)?));
    let salvage = |from_backup: bool| {
        start(from_backup)?;
        let mirror = Mirror::open(&draft, &folder.database())?.sparing_live()?;
        let fit = mirror.fit()?;
        if fit == Fit::Follows {
            mirror.update(&roots)?;
        }
        anyhow::Ok(fit)
    };
    // Most of the file is text that the sources still have, so most damage spares what a backup needs.
    let salvage_and_revive = || {
        let fit = match salvage(has_backup)? {
            Fit::OtherFormat => salvage(false)?,
            fit => fit,
        };
        Ok(fit == Fit::Follows && revival::revive(&draft)?)
    };
    let is_up_to_date = folder::has_bytes(&folder.database()) && unless_garbled(salvage_and_revive())? == Some(true);
    if !is_up_to_date {
        start(has_backup)?;
        // A backup that breaks a rule is still the best that there is, and `check` tells which.
        revival::revive(&draft)?;
    }
    std::fs::rename(draft, folder.restored())?;
    Ok(is_up_to_date)
}

/// Copies in the vault that the new database does not know would be out of reach, of a purge too.
fn set_aside_unknown_copies(folder: &Folder, db: &Connection, kept: &Path) -> Result<()> {
    let keys: HashSet<OsString> = db.column::<String>("SELECT key FROM sessions", [])?.iter().map(Into::into).collect();
    for entry in std::fs::read_dir(folder.vault()).into_iter().flatten() {
        let entry = entry?;
        if !keys.contains(&entry.file_name()) {
            std::fs::create_dir_all(kept.join("vault"))?;
            std::fs::rename(entry.path(), kept.join("vault").join(entry.file_name()))?;
        }
    }
    Ok(())
}

/// The main file goes first: without its log it might pass for sound.
fn move_database(from: &Path, to: &Path) -> std::io::Result<()> {
    let present = ["", "-wal", "-shm", "-journal"].into_iter().filter(|ending| beside(from, ending).exists());
    present.into_iter().try_for_each(|ending| std::fs::rename(beside(from, ending), beside(to, ending)))
}

fn backup_time(folder: &Folder) -> Option<i64> {
    let modified = folder.backup().metadata().ok()?.modified().ok()?;
    Some(jiff::Timestamp::try_from(modified).ok()?.as_millisecond())
}
