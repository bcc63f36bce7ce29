//! Following the source folders. File events are only hints: what is read is decided by `stat`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use anyhow::Result;
use notify::event::ModifyKind;
use notify::{Event, EventKind};
use threadkeep_sources::time_until_quiet;

use super::watches::Watches;
use super::{Root, pass, read};
use crate::bus::Notice;
use crate::config::Config;
use crate::library::Core;

/// Lets a burst of writes become one read.
const SETTLING: Duration = Duration::from_millis(25);
/// How often to look when the system cannot watch, or a pass failed.
const POLLING: Duration = Duration::from_secs(3);
const WHILE_BUSY: Duration = Duration::from_millis(250);

pub enum Stir {
    Files(Event),
    /// Events were lost, or the configured folders changed.
    Everything,
    /// The watcher failed, as when the system has no watch left for a new folder.
    Fault,
    Stop,
}

/// Reads everything once, then whatever changes, until told to stop.
pub fn follow(core: &Core, sender: Sender<Stir>, stirs: &Receiver<Stir>, stop: &AtomicBool) {
    let mut watches = Watches::new(core, sender);
    let mut pending = Pending { everything: true, ..Pending::default() };
    let mut restless = Restless::default();
    while !stop.load(Ordering::Relaxed) {
        let began = Instant::now();
        restless.update(&mut pending.written);
        // Watching starts before reading, so that nothing falls between the two.
        let sees_all = watches.renew(core);
        let patience = match pending.work_off(core, stop) {
            Ok(true) if sees_all => restless.patience(),
            Ok(false) => WHILE_BUSY,
            outcome => {
                if let Err(failure) = outcome {
                    tracing::error!("sync failed: {failure:#}");
                }
                pending.everything = true;
                POLLING
            }
        };
        if !sees_all {
            core.bus.send(Notice::Committed);
        }
        let spent = began.elapsed();
        match stirs.recv_timeout(patience) {
            Ok(Stir::Stop) => return,
            Ok(first) => {
                // A library that is slow to scan is scanned less often.
                std::thread::sleep(spent.clamp(SETTLING, SETTLING * 8));
                std::iter::once(first).chain(stirs.try_iter()).for_each(|stir| pending.add(core, &mut watches, stir));
            }
            // Without events, a change of settings has to be looked for too.
            Err(_) if !sees_all => pending.add(core, &mut watches, Stir::Everything),
            Err(_) => {}
        }
    }
}

/// Large files that were written to, by root, each with the time at which it will count as quiet and be checked whole.
#[derive(Default)]
struct Restless(BTreeMap<(String, PathBuf), Instant>);

impl Restless {
    /// Notes those that are among `written`, and adds to it those that have gone quiet.
    fn update(&mut self, written: &mut BTreeSet<(String, PathBuf)>) {
        let now = Instant::now();
        written.extend(self.0.extract_if(.., |_, due| *due <= now).map(|(file, _)| file));
        for file in written.iter() {
            let left = std::fs::metadata(&file.1).ok().as_ref().and_then(time_until_quiet);
            self.0.extend(left.map(|left| (file.clone(), now + left + SETTLING)));
        }
    }

    fn patience(&self) -> Duration {
        self.0.values().min().map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()))
    }
}

#[derive(Default)]
struct Pending {
    everything: bool,
    roots: BTreeSet<String>,
    /// Files that were written to, by root. One that is a known session needs no scan.
    written: BTreeSet<(String, PathBuf)>,
}

impl Pending {
    fn add(&mut self, core: &Core, watches: &mut Watches, stir: Stir) {
        if matches!(stir, Stir::Fault) {
            watches.disarm();
        }
        let Stir::Files(event) = stir else {
            // An invalid file keeps the folders as they were; whoever edits settings is told why.
            if let Ok(config) = Config::load(&core.folder) {
                core.catalog.reconfigure(&core.environment, &config);
            }
            self.everything = true;
            return;
        };
        for path in event.paths {
            for (root, _) in watches.interests.iter().filter(|(_, wanted)| concerns(&path, wanted)) {
                if matches!(event.kind, EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Any)) {
                    self.written.insert((root.clone(), path.clone()));
                } else {
                    self.roots.insert(root.clone());
                }
            }
        }
    }

    /// False if some of it has to wait for another process.
    fn work_off(&mut self, core: &Core, stop: &AtomicBool) -> Result<bool> {
        while let Some((name, path)) = self.written.pop_first() {
            let listing = core.catalog.root_named(&name).map(|root| root.listing(core)).transpose()?;
            match listing.and_then(|listing| listing.at(&path.to_string_lossy())) {
                Some(located) if located.found.fragment.is_none() && located.found.aliases.is_empty() => {
                    read::catch_up(core, &located)?;
                }
                _ => drop(self.roots.insert(name)),
            }
        }
        let mut roots: Vec<Arc<Root>> = core.catalog.roots();
        roots.retain(|root| self.everything || self.roots.contains(&root.name));
        let is_done = roots.is_empty() || pass::attempt(core, &roots, stop)?;
        if is_done {
            *self = Self::default();
        }
        Ok(is_done)
    }
}

/// A path concerns what lies in it, and what it lies in: a folder that appears may bring the wanted one along.
fn concerns(path: &Path, wanted: &Path) -> bool {
    path.starts_with(wanted) || wanted.starts_with(path)
}
