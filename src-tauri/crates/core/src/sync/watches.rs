//! Keeping the system's file watches on the folders that matter.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use notify::{Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::watch::Stir;
use crate::bus::Notice;
use crate::library::Core;

/// Each try at watching a tree walks all of it.
const RETRYING: Duration = Duration::from_secs(60);

pub struct Watches {
    watcher: Option<RecommendedWatcher>,
    settings: Option<RecommendedWatcher>,
    sender: Sender<Stir>,
    /// Each watched folder, with whether it is watched recursively and what it was when the watch began.
    armed: BTreeMap<PathBuf, (bool, Option<i64>)>,
    /// Folders that could not be watched, and when that was last tried.
    refused: BTreeMap<PathBuf, Instant>,
    /// Root names, each with a folder or file that matters to it.
    pub interests: Vec<(String, PathBuf)>,
}

impl Watches {
    pub fn new(core: &Core, sender: Sender<Stir>) -> Self {
        let (bus, signals, stirs) = (core.bus.clone(), core.folder.signals(), sender.clone());
        let library = core.folder.path().to_owned();
        let handler = move |event: notify::Result<Event>| match event {
            Ok(event) if event.paths.iter().any(|path| path.starts_with(&signals)) => bus.send(Notice::Committed),
            Ok(event) if event.need_rescan() => drop(stirs.send(Stir::Everything)),
            Ok(event) if event.paths.iter().all(|path| path.starts_with(&library)) => {}
            Ok(event) => drop(stirs.send(Stir::Files(event))),
            Err(_) => drop(stirs.send(Stir::Fault)),
        };
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let watcher = RecommendedWatcher::new(handler, config);
        let watcher = watcher.inspect_err(|error| tracing::warn!(%error, "files cannot be watched")).ok();
        let (armed, refused, interests) = Default::default();
        Self { watcher, settings: None, sender, armed, refused, interests }
    }

    /// The next renewal then finds out what can still be watched.
    pub fn disarm(&mut self) {
        let Some(watcher) = &mut self.watcher else { return };
        std::mem::take(&mut self.armed).keys().for_each(|path| drop(watcher.unwatch(path)));
    }

    /// Watches what exists, and the nearest folder above what does not. False if something cannot be watched.
    pub fn renew(&mut self, core: &Core) -> bool {
        let mut wanted = BTreeMap::from([(core.folder.signals(), false)]);
        self.interests.clear();
        for root in core.catalog.roots() {
            let folders = root.folders().into_iter().map(|folder| (folder, true));
            let files = root.catalog_files(&core.environment).into_iter().map(|file| (file, false));
            for (path, is_folder) in folders.chain(files) {
                let Some(base) = path.ancestors().skip(usize::from(!is_folder)).find(|base| base.is_dir()) else {
                    continue;
                };
                let (Ok(resolved), Ok(rest)) = (dunce::canonicalize(base), path.strip_prefix(base)) else { continue };
                self.interests.push((root.name.clone(), resolved.join(rest)));
                *wanted.entry(resolved).or_default() |= base == path;
            }
        }
        let Some(watcher) = &mut self.watcher else { return false };
        if self.settings.is_none() {
            self.settings = watch_settings(core, self.sender.clone()).ok();
        }
        let state = |path: &Path, recursive| (recursive, super::stamp::file_identity(path));
        self.armed.retain(|path, armed| {
            let stays = wanted.get(path).is_some_and(|&recursive| *armed == state(path, recursive));
            if !stays {
                let _ = watcher.unwatch(path);
            }
            stays
        });
        self.refused.retain(|_, tried| tried.elapsed() < RETRYING);
        for (path, &recursive) in &wanted {
            let mode = if recursive { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
            if self.armed.contains_key(path) || self.refused.contains_key(path) {
                continue;
            }
            if let Err(error) = watcher.watch(path, mode) {
                tracing::warn!(kind = ?error.kind, "a folder cannot be watched");
                // Half a tree's watches are of no use to us, and other programs need them.
                let _ = watcher.unwatch(path);
                self.refused.insert(path.clone(), Instant::now());
                continue;
            }
            self.armed.insert(path.clone(), state(path, recursive));
            if *path == core.folder.signals() {
                // What other processes committed before this watch began woke nobody.
                core.bus.send(Notice::Committed);
            }
        }
        self.settings.is_some() && self.armed.len() == wanted.len()
    }
}

/// The database lies beside the settings, and hearing each of its writes would slow a sync down.
fn watch_settings(core: &Core, sender: Sender<Stir>) -> notify::Result<RecommendedWatcher> {
    // Only inotify tells when a written file is closed.
    let kinds = cfg_select! {
        target_os = "linux" => (EventKindMask::CORE - EventKindMask::MODIFY_DATA) | EventKindMask::ACCESS_CLOSE,
        _ => EventKindMask::CORE,
    };
    let file = core.folder.config();
    let handler = move |event: notify::Result<Event>| {
        if event.is_ok_and(|event| event.need_rescan() || event.paths.contains(&file)) {
            drop(sender.send(Stir::Everything));
        }
    };
    let mut watcher = RecommendedWatcher::new(handler, notify::Config::default().with_event_kinds(kinds))?;
    watcher.watch(core.folder.path(), RecursiveMode::NonRecursive)?;
    Ok(watcher)
}
