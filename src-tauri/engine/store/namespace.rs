//! Keeps a container that shares HOME away from the host's records. Its ttys and pids have the same numbers as the
//! host's, and it cannot see the host's agents, so it would take their records for those of agents that have ended.

use std::fs::{self, OpenOptions};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use crate::process::{self, Kernel, Table};
use crate::{Doing, Result, child, files};

const FILE: &str = ".locks/namespace";
/// A lock for each namespace, which is held while it lives. Nothing else tells that to one that cannot see into it.
const LIVES: &str = ".locks/namespaces";
/// The kernel's first namespace, and what a system without any gives. They last as long as the boot, and need no lock.
const LASTING: [u64; 2] = [0xEFFF_FFFC, 0];
/// Its output is the lock, `$0` the lock's path and `$1` is `sleep`. It lets go of any pipe that the caller was given.
const HOLD: &str = r#"exec 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-; while [ -e "$0" ] && "$1" 60; do :; done &"#;

/// The PID namespace whose records are in the state folder itself.
#[derive(Serialize, Deserialize)]
struct Keeper {
    boot: String,
    namespace: u64,
    /// When its first process started. A host is older than its containers.
    since: u64,
}

impl Keeper {
    fn own() -> Self {
        let since = Kernel.process(1).map_or(0, |first| first.id.start);
        Self { boot: process::boot_id().to_owned(), namespace: process::pid_namespace(), since }
    }

    fn of(folder: &Path) -> Option<Self> {
        files::read_json(&folder.join(FILE)).filter(|keeper: &Self| keeper.boot == process::boot_id())
    }

    fn outranks_us(&self, folder: &Path) -> bool {
        self.since <= Self::own().since && is_alive(folder, self.namespace) != Some(false)
    }
}

pub fn container_folder(folder: &Path, namespace: u64) -> PathBuf {
    folder.join(format!("containers/{namespace}"))
}

fn life_path(folder: &Path, namespace: u64) -> PathBuf {
    folder.join(LIVES).join(namespace.to_string())
}

/// `None` for one that has no lock.
fn is_alive(folder: &Path, namespace: u64) -> Option<bool> {
    Some(files::open(&life_path(folder, namespace)).ok()?.0.try_lock_shared().is_err())
}

/// Leaves a process with our namespace's lock. The kernel ends it with the namespace.
fn show_life(folder: &Path) -> Option<()> {
    let own = process::pid_namespace();
    if LASTING.contains(&own) || is_alive(folder, own) == Some(true) {
        return None;
    }
    let (path, setsid, sleep) = (life_path(folder, own), child::find("setsid").ok()?, child::find("sleep").ok()?);
    let lock = files::open_private(&path, OpenOptions::new().append(true)).ok()?;
    lock.try_lock().ok()?;
    let mut holder = Command::new(setsid);
    holder.args(["/bin/sh", "-c", HOLD]).args([&path, &sleep]).env_clear().current_dir("/");
    if !holder.stdin(Stdio::null()).stdout(lock).stderr(Stdio::null()).status().is_ok_and(|status| status.success()) {
        // A lock that nobody holds would say that we have ended.
        files::remove(&path).ok();
    }
    remove_ended(folder);
    Some(())
}

/// Removes the records of the containers that have ended.
pub fn remove_ended(folder: &Path) {
    let keeper = Keeper::of(folder).map(|keeper| keeper.namespace);
    let locks = fs::read_dir(folder.join(LIVES)).into_iter().flatten().flatten();
    for namespace in locks.filter_map(|entry| entry.file_name().to_str()?.parse().ok()) {
        // The keeper's lock must go on saying that it has ended.
        if Some(namespace) != keeper && is_alive(folder, namespace) == Some(false) {
            fs::remove_dir_all(container_folder(folder, namespace)).ok();
            files::remove(&life_path(folder, namespace)).ok();
        }
    }
}

/// Our PID namespace, if an older one keeps its records in this folder, or did when we began to keep ours.
pub fn beside_the_keeper(folder: &Path) -> Option<u64> {
    let (keeper, own) = (Keeper::of(folder)?, process::pid_namespace());
    let has_own_records = || is_alive(folder, own) == Some(true) && container_folder(folder, own).exists();
    (keeper.namespace != own && (has_own_records() || keeper.outranks_us(folder))).then_some(own)
}

/// Call this before a record is saved. Unless we are a `container`, it makes us the keeper if none outranks us.
pub fn enter(folder: &Path, container: Option<u64>) -> Result<()> {
    show_life(folder);
    if let Some(namespace) = container {
        return files::create_private_folder(&container_folder(folder, namespace));
    }
    let own = process::pid_namespace();
    if Keeper::of(folder).is_some_and(|keeper| keeper.namespace == own || keeper.outranks_us(folder)) {
        return Ok(());
    }
    // An earlier namespace may have had our number.
    fs::remove_dir_all(container_folder(folder, own)).ok();
    let path = folder.join(FILE);
    files::replace_quickly(&path, &serde_json::to_vec(&Keeper::own()).doing("write", &path)?)
}
