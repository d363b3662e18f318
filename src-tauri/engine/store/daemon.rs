//! The facts of a session that runs in a daemon or a worker, and so may have no tab.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Store;
use crate::files::{self, Lock};
use crate::process::{self, ProcessId};
use crate::status::Facts;
use crate::{Result, clock, refusal, text};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DaemonRecord {
    pub agent: String,
    pub boot: String,
    #[serde(rename = "host")]
    pub daemon: ProcessId,
    /// The owner of the tab that last showed it.
    pub tab: Option<ProcessId>,
    pub facts: Facts,
}

impl DaemonRecord {
    pub fn is_file_name(name: &str) -> bool {
        name.ends_with(".json") && name.split_once('-').is_some_and(|(agent, _)| crate::agents::named(agent).is_some())
    }

    /// The key is safe in a file's name, whatever the id holds.
    pub fn key(agent: &str, session_id: &str) -> String {
        let plain: String = session_id.chars().filter(char::is_ascii_alphanumeric).take(40).collect();
        format!("{agent}-{plain}-{:08x}", text::hash(session_id.bytes()))
    }
}

fn read(path: &Path) -> Option<DaemonRecord> {
    let is_alive = |record: &DaemonRecord| record.boot == process::boot_id() && record.daemon.alive().is_some();
    let mut record = files::read_json(path).filter(is_alive)?;
    record.facts.follow_clock(clock::now());
    Some(record)
}

impl Store {
    pub fn daemon_folder(&self) -> PathBuf {
        self.tabs_folder().join("guests")
    }

    fn daemon_record_path(&self, key: &str) -> PathBuf {
        self.daemon_folder().join(format!("{key}.json"))
    }

    /// Sessions share a few locks, so that none is left behind for each that ever ran. Take this lock before a tab's.
    pub fn lock_daemon_record(&self, key: &str, wait: Duration) -> Result<Lock> {
        let path = self.lock_path(&format!("guests-{}.lock", text::hash(key.bytes()) % 16));
        Lock::take(&path, wait)?.ok_or_else(|| refusal!("the session {key} is busy"; "try again"))
    }

    /// `None` once its daemon has ended.
    pub fn daemon_record(&self, key: &str) -> Option<DaemonRecord> {
        read(&self.daemon_record_path(key))
    }

    pub fn daemon_records(&self) -> Vec<DaemonRecord> {
        files::json_files(&self.daemon_folder()).filter_map(|path| read(&path)).collect()
    }

    pub fn save_daemon_record(&self, key: &str, record: &DaemonRecord, _held: &Lock) -> Result<()> {
        let path = self.daemon_record_path(key);
        if record.facts.hooks.closed() { files::remove(&path) } else { files::replace_json(&path, record) }
    }

    pub fn remove_ended_daemon_records(&self) {
        files::json_files(&self.daemon_folder())
            .filter(|path| read(path).is_none())
            .for_each(|path| drop(files::remove(&path)));
    }
}
