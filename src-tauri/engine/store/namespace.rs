//! Keeps a container that shares HOME away from the host's records. Its ttys and pids have the same numbers as the
//! host's, and it cannot see the host's agents, so it would take their records for those of agents that have ended.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::process::{self, Kernel, Table};
use crate::{Doing, Result, files};

const FILE: &str = ".locks/namespace";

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
}

/// Our PID namespace, if an older one keeps its records in this folder.
pub fn beside_the_keeper(folder: &Path) -> Option<u64> {
    let (keeper, own) = (Keeper::of(folder)?, process::pid_namespace());
    (keeper.namespace != own && keeper.since <= Keeper::own().since).then_some(own)
}

/// Makes our PID namespace the folder's keeper, unless an older one is.
pub fn keep(folder: &Path) -> Result<()> {
    let stays = |keeper: Keeper| keeper.namespace == process::pid_namespace() || keeper.since <= Keeper::own().since;
    if Keeper::of(folder).is_some_and(stays) {
        return Ok(());
    }
    let path = folder.join(FILE);
    files::replace_quickly(&path, &serde_json::to_vec(&Keeper::own()).doing("write", &path)?)
}
