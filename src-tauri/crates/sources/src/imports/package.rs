//! The files of an export, whether they lie in a folder, in ZIPs, or in ZIPs inside those.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io::{self, Read};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use threadkeep_model::Problem;

use super::archive::{MAX_ENTRIES, expansion_limit};
use super::view::View;
use super::{Archive, ArchiveEntry, ImportError};
use crate::Scope;
use crate::reading::files::{file_name, folder_of, plain_file_options};
use crate::reading::walk::Walk;

/// Of folders below the one picked, and of ZIPs inside one another.
const MAX_DEPTH: usize = 3;
const MAX_ARCHIVES: usize = 200;
/// Conversations may share a file, but not so often that a small export fills the disk.
const MEAN_USES_OF_AN_ASSET: u64 = 4;
const ASSET_ALLOWANCE_BYTES: u64 = 1 << 30;

#[derive(Default)]
pub struct Package {
    /// The files that hold conversations, in order.
    pub lists: Vec<Item>,
    pub problems: Vec<Problem>,
    /// Uploads and generated images by file name, which starts with their id.
    assets: BTreeMap<String, Item>,
    asset_bytes: u64,
    loaded_asset_bytes: Cell<u64>,
    archives: Vec<Archive<View>>,
    /// There is a list of downloads, which people mistake for the export.
    pub has_manifest: bool,
}

#[derive(Clone)]
pub struct Item {
    /// Inside an archive, the archive's path followed by the entry's name.
    pub path: PathBuf,
    pub size: u64,
    entry: Option<(usize, ArchiveEntry)>,
}

impl Package {
    /// Checks every archive, so that one is refused before anything is imported.
    pub fn open(picked: &Path) -> Result<Self, ImportError> {
        let path = dunce::canonicalize(picked)?;
        let (metadata, mut package) = (path.metadata()?, Self::default());
        if metadata.is_dir() {
            path.read_dir()?;
            let items = package.files_below(&path, MAX_DEPTH)?;
            package.add(items, 0, None)?;
            return Ok(package);
        }
        if !metadata.is_file() {
            return Err(ImportError::NotAFile);
        }
        let (item, mut start) = (Item { path, size: metadata.len(), entry: None }, Vec::new());
        plain_file_options().read(true).open(&item.path)?.take(2).read_to_end(&mut start)?;
        match &*start {
            b"PK" => package.add_archive(&item, 0, None)?,
            b"\xFF\xFE" | b"\xFE\xFF" => return Err(ImportError::NotUtf8),
            _ => {
                package.has_manifest = is_manifest(item.name());
                if is_list(item.name()) {
                    let beside = package.files_below(folder_of(&item.path), 1).unwrap_or_default();
                    package.add(beside.into_iter().filter(|file| is_asset(file.name())).collect(), 0, None)?;
                    package.problems.clear();
                }
                package.lists.push(item);
            }
        }
        Ok(package)
    }

    /// Calls `read` with an item's bytes. The package stays free for looking up assets meanwhile.
    pub fn with<T>(
        &self,
        item: &Item,
        read: impl FnOnce(&mut dyn Read) -> Result<T, ImportError>,
    ) -> Result<T, ImportError> {
        match &item.entry {
            Some((archive, entry)) => read(&mut self.archives[*archive].clone().read(entry)?),
            None => read(&mut open(&item.path)?),
        }
    }

    pub fn asset(&self, id: &str) -> Option<&Item> {
        let named = self.assets.range::<str, _>((Bound::Included(id), Bound::Unbounded));
        let mut rests = named.map_while(|(name, item)| Some((name.strip_prefix(id)?, item))).take(16);
        rests.find(|(rest, _)| !rest.starts_with(char::is_alphanumeric)).map(|(_, item)| item)
    }

    /// Counts one more use of an asset, unless that would pass the limit for the whole export.
    pub fn may_load(&self, asset: &Item) -> bool {
        let loaded = self.loaded_asset_bytes.get() + asset.size;
        let fits = loaded <= self.asset_bytes.saturating_mul(MEAN_USES_OF_AN_ASSET).max(ASSET_ALLOWANCE_BYTES);
        if fits {
            self.loaded_asset_bytes.set(loaded);
        }
        fits
    }

    fn files_below(&mut self, folder: &Path, depth: usize) -> Result<Vec<Item>, ImportError> {
        let scope = Scope::new(folder, []);
        let (mut walk, mut items, mut pending) = (Walk::new(&scope), Vec::new(), vec![(folder.to_owned(), depth)]);
        while let Some((folder, depth)) = pending.pop() {
            let listing =
                walk.list(&folder, |name| is_list(name) || is_asset(name) || is_zip(name) || is_manifest(name));
            let size = |path: &Path| path.metadata().map_or(0, |metadata| metadata.len());
            items.extend(listing.files.into_iter().map(|file| Item {
                size: size(&file.path),
                path: file.path,
                entry: None,
            }));
            let below = listing.folders.into_iter().filter(|entry| depth > 0 && !entry.name.starts_with('.'));
            pending.extend(below.map(|entry| (entry.path, depth - 1)));
            if items.len() > MAX_ENTRIES {
                return Err(ImportError::TooManyEntries);
            }
        }
        self.problems.append(&mut walk.problems);
        Ok(items)
    }

    fn add(&mut self, mut items: Vec<Item>, depth: usize, mut budget: Option<&mut u64>) -> Result<(), ImportError> {
        items.sort_by(|a, b| a.path.cmp(&b.path));
        let has_lists = items.iter().any(|item| is_list(item.name()));
        for item in items {
            let name = item.name();
            self.has_manifest |= is_manifest(name);
            if is_asset(name) {
                self.asset_bytes = self.asset_bytes.saturating_add(item.size);
                self.assets.insert(name.to_owned(), item);
            } else if is_list(name) {
                self.lists.push(item);
            // Beside the lists, a ZIP is usually something that the user uploaded.
            } else if is_zip(name) && (!has_lists || name.to_lowercase().starts_with("conversations")) {
                self.add_archive(&item, depth, budget.as_deref_mut())?;
            }
        }
        Ok(())
    }

    fn add_archive(&mut self, item: &Item, depth: usize, budget: Option<&mut u64>) -> Result<(), ImportError> {
        if depth >= MAX_DEPTH || self.archives.len() >= MAX_ARCHIVES {
            return Err(ImportError::TooManyArchives);
        }
        let view = match &item.entry {
            Some((archive, entry)) => self.archives[*archive].view(entry)?,
            None => View::of_file(open(&item.path)?)?,
        };
        let mut own_budget = expansion_limit(view.length());
        let budget = budget.unwrap_or(&mut own_budget);
        let (archive, entries) = Archive::open_within(view, budget)?;
        if self.assets.len() + entries.len() > MAX_ENTRIES {
            return Err(ImportError::TooManyEntries);
        }
        let index = self.archives.len();
        self.archives.push(archive);
        let inside = |entry: ArchiveEntry| Item {
            path: item.path.join(&entry.name),
            size: entry.size,
            entry: Some((index, entry)),
        };
        self.add(entries.into_iter().map(inside).collect(), depth + 1, Some(budget))
    }
}

impl Item {
    fn name(&self) -> &str {
        file_name(&self.path)
    }
}

fn open(path: &Path) -> io::Result<std::fs::File> {
    plain_file_options().read(true).open(path)
}

fn is_list(name: &str) -> bool {
    name.starts_with("conversations") && name.ends_with(".json")
}

fn is_asset(name: &str) -> bool {
    name.starts_with("file-") || name.starts_with("file_")
}

fn is_zip(name: &str) -> bool {
    !name.starts_with('.') && name.to_lowercase().ends_with(".zip")
}

fn is_manifest(name: &str) -> bool {
    name.starts_with("manifest-") && name.ends_with(".json")
}
