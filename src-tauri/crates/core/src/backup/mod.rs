//! The automatic backup: a second database with all that the user made, and all text that no source has any more.

mod mirror;
pub mod recovery;
mod revival;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use threadkeep_model::{Error, ErrorCode};
use threadkeep_sources::Environment;

use self::mirror::{Fit, Mirror};
use crate::config::Config;
use crate::failure::{classify, is_damage};
use crate::folder::{self, Folder};
use crate::keeping::vault::sync_folder;
use crate::library::Core;
use crate::locks::Lease;
use crate::search::indexer;
use crate::store;
use crate::sync::Catalog;

/// Lets a burst of changes become one backup.
pub const DELAY: Duration = Duration::from_secs(5);
/// The pause after a backup, in multiples of what it took. So a busy agent costs half a percent of a core.
const REST: u32 = 200;
const LONGEST_REST: Duration = Duration::from_secs(600);

/// When a follower backs up: never during a long sync, and not again too soon.
#[derive(Default)]
pub struct Schedule {
    rests_until: Option<Instant>,
}

impl Schedule {
    /// Returns when to come back.
    pub fn run(&mut self, core: &Core) -> Result<Option<Instant>> {
        let began = Instant::now();
        if !is_due(core) {
            return Ok(None);
        }
        if let Some(rests_until) = self.rests_until.filter(|&until| until > began) {
            return Ok(Some(rests_until));
        }
        // The end of either sends a notice, so there is no need to come back for it.
        if core.reads.progress().is_some() || indexer::backlog(core)?.is_some() {
            return Ok(None);
        }
        let outcome = if_due(core);
        self.rests_until = Some(Instant::now() + (began.elapsed() * REST).clamp(DELAY, LONGEST_REST));
        outcome.map(|()| self.rests_until)
    }
}

pub fn if_due(core: &Core) -> Result<()> {
    if !is_due(core) {
        return Ok(());
    }
    let _lease = lease(&core.folder)?;
    if is_due(core) { core.store.watching(|| update(&core.folder, &core.catalog).map(drop)) } else { Ok(()) }
}

/// Backs up for a command that has ended, and so opens no library. Of many that start together, one does the work.
pub fn back_up_behind_command(environment: &Environment) -> Result<(), Error> {
    let folder = Folder::at(environment);
    let back_up = || {
        let Some(next_in_line) = Lease::attempt(&folder.lock("backup-next"))? else { return Ok(()) };
        let age = folder.backup().metadata().ok().and_then(|backup| backup.modified().ok()?.elapsed().ok());
        std::thread::sleep(age.map_or(Duration::ZERO, |age| DELAY.saturating_sub(age)));
        let _lease = lease(&folder)?;
        drop(next_in_line);
        if folder.is_backup_due() {
            update(&folder, &Catalog::new(environment, &Config::load(&folder)?))?;
        }
        anyhow::Ok(())
    };
    back_up().map_err(classify)
}

/// Takes purged text out of the backup, and puts its tombstones in. No other backup starts while the lease is held.
pub fn scrub(core: &Core) -> Result<Lease> {
    let lease = lease(&core.folder)?;
    core.store.watching(|| update(&core.folder, &core.catalog)?.compact())?;
    Ok(lease)
}

/// Text cannot be taken out of a damaged file, and such a file is not ours to delete.
pub fn ensure_purgeable(folder: &Folder) -> Result<()> {
    let advice = "The library still holds damaged files, which may contain this text. Move its folder “damaged” elsewhere, or delete it, and try again.";
    ensure!(!folder::has_entries(&folder.damaged()), ErrorCode::Unsupported.because(advice));
    Ok(())
}

pub fn is_due(core: &Core) -> bool {
    core.store.is_writable() && core.folder.is_backup_due()
}

fn lease(folder: &Folder) -> std::io::Result<Lease> {
    Lease::wait(&folder.lock("backup"))
}

fn update(folder: &Folder, catalog: &Catalog) -> Result<Mirror> {
    store::ensure_not_lost(folder)?;
    // Before the snapshot is taken, so that a later change makes it due again.
    if folder.backup_due().exists() {
        std::fs::rename(folder.backup_due(), folder.backup_begun())?;
    }
    let mirror = bring_up_to_date(folder, &root_names(catalog))?;
    folder::remove_file(&folder.backup_begun())?;
    Ok(mirror)
}

fn bring_up_to_date(folder: &Folder, roots: &[String]) -> Result<Mirror> {
    let (backup, fresh) = (folder.backup(), folder.backup().with_extension("new"));
    let update_in_place = || {
        let mirror = Mirror::open(&backup, &folder.database())?;
        let fit = mirror.fit()?;
        if fit == Fit::Follows {
            mirror.update(roots)?;
            if mirror.is_mostly_empty()? {
                mirror.compact()?;
            }
        }
        anyhow::Ok((fit, mirror))
    };
    remove_database(&fresh)?;
    let mut is_foreign = false;
    match backup.exists().then(update_in_place) {
        Some(Ok((Fit::Follows, mirror))) => return Ok(mirror),
        Some(Ok((fit, _))) => is_foreign = fit == Fit::Foreign,
        Some(Err(failure)) if !is_damage(&failure) || revival::is_intact(&backup)? => return Err(failure),
        Some(Err(failure)) => tracing::warn!("the backup was damaged, and is made anew: {failure:#}"),
        None => {}
    }

    folder::create_private_file(&fresh)?;
    Mirror::open(&fresh, &folder.database()).and_then(|mirror| mirror.update(roots)).inspect_err(|_| {
        let _ = remove_database(&fresh);
    })?;
    if is_foreign {
        tracing::warn!("the database is not the one that was backed up, so that backup is set aside");
        std::fs::rename(&backup, folder.new_damaged_folder()?.join("backup.sqlite"))?;
    }
    folder::remove_file(&beside(&backup, "-journal"))?;
    std::fs::rename(&fresh, &backup)?;
    sync_folder(&folder.backups())?;
    Mirror::open(&backup, &folder.database())
}

fn root_names(catalog: &Catalog) -> Vec<String> {
    catalog.roots().iter().map(|root| root.name.clone()).collect()
}

/// For one of our own that is half made, with the journal that a crash may have left.
fn remove_database(path: &Path) -> std::io::Result<()> {
    ["-journal", "-wal", "-shm", ""].iter().try_for_each(|ending| folder::remove_file(&beside(path, ending)))
}

fn beside(database: &Path, ending: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(ending);
    name.into()
}
