//! Watches folders, through their being deleted and made again.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use notify::event::RemoveKind;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::mpsc::UnboundedSender;

use super::Wake;

pub struct Watches {
    /// `None` if the system has no watch to spare.
    watcher: Option<RecommendedWatcher>,
    wakes: UnboundedSender<Wake>,
    /// Whether a folder could not be watched, so that changes there must be looked for.
    pub is_blind: bool,
    /// Each folder with its inode.
    watched: BTreeMap<PathBuf, u64>,
    /// A folder that is made again can get its old inode, but not its old watch.
    lost: Arc<AtomicBool>,
}

impl Watches {
    pub fn new(wakes: UnboundedSender<Wake>) -> Self {
        Self { watcher: None, wakes, is_blind: false, watched: BTreeMap::new(), lost: Arc::default() }
    }

    fn start(&self) -> Option<RecommendedWatcher> {
        let (wakes, report_lost) = (self.wakes.clone(), self.lost.clone());
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| match event {
            Ok(event) if event.kind.is_access() => {}
            Ok(event) if !event.need_rescan() && event.kind != EventKind::Remove(RemoveKind::Folder) => {
                for name in event.paths.iter().filter_map(|path| path.file_name()?.to_str()) {
                    wakes.send(Wake::Changed(name.to_owned())).ok();
                }
            }
            _ => {
                report_lost.store(true, Ordering::Relaxed);
                wakes.send(Wake::Owners).ok();
            }
        });
        watcher.ok()
    }

    /// Watches those of the folders that exist. Returns whether a watch is new.
    pub fn follow(&mut self, folders: &BTreeSet<PathBuf>) -> bool {
        self.watcher = self.watcher.take().or_else(|| self.start());
        self.is_blind = self.watcher.is_none();
        let Some(watcher) = &mut self.watcher else { return false };
        let with_inode = |folder: &PathBuf| folder.metadata().ok().map(|about| (folder.clone(), about.ino()));
        let mut present: BTreeMap<_, _> = folders.iter().filter_map(with_inode).collect();
        let lost = self.lost.swap(false, Ordering::Relaxed);
        for (folder, _) in self.watched.extract_if(.., |folder, inode| lost || present.get(folder) != Some(inode)) {
            watcher.unwatch(&folder).ok();
        }
        present.retain(|folder, _| !self.watched.contains_key(folder));
        let wanted = present.len();
        present.retain(|folder, _| watcher.watch(folder, RecursiveMode::NonRecursive).is_ok());
        self.is_blind = present.len() < wanted;
        let is_any_new = !present.is_empty();
        self.watched.append(&mut present);
        is_any_new
    }
}
