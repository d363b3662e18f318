//! Keeps a container that shares HOME away from the host's records. Its ttys and pids have the same numbers as the
//! host's, and it cannot see the host's agents, so it would take their records for those of agents that have ended.
//!
//! Its records go under `containers/`. If the host has written none since it booted, the oldest container that writes
//! one takes the host's place.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::process::{self, Kernel, Table, far_side};
use crate::{Result, files, text};

const FILE: &str = ".locks/namespace";

/// The PID namespace whose records are in the state folder itself.
#[derive(Serialize, Deserialize)]
struct Keeper {
    boot: String,
    namespace: u64,
    /// When its first process started. A host is older than its containers.
    since: u64,
    /// A hash of its host name and its first process's command, which stay the same when a container is restarted.
    system: u32,
}

impl Keeper {
    fn own() -> Self {
        let since = Kernel.process(1).map_or(0, |first| first.id.start);
        let host_name = std::fs::read("/proc/sys/kernel/hostname").unwrap_or_default();
        let system = text::hash(host_name.into_iter().chain(Kernel.arguments(1).join(" ").into_bytes()));
        Self { boot: process::boot_id().to_owned(), namespace: process::pid_namespace(), since, system }
    }

    fn of(folder: &Path) -> Option<Self> {
        files::read_json(&folder.join(FILE)).filter(|keeper: &Self| keeper.boot == process::boot_id())
    }

    /// We cannot see whether it still runs, so it counts as running unless we are the same system started again.
    fn outranks_us(&self) -> bool {
        let own = Self::own();
        self.since <= own.since && self.system != own.system
    }
}

/// Whose records the state folder holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tenure {
    Ours,
    /// Nobody's yet, or those of a namespace that must give way to ours.
    Free,
    /// An older namespace's, or another machine's. This is the number of ours.
    Beside(u64),
}

pub fn tenure(folder: &Path) -> Tenure {
    let own = process::pid_namespace();
    match files::read_json::<Keeper>(&folder.join(FILE)) {
        // The host may share its HOME with a virtual machine or over the network, where namespaces have the same numbers.
        Some(keeper) if keeper.boot != process::boot_id() => {
            match far_side::is_here() && keeper.system != Keeper::own().system {
                true => Tenure::Beside(u64::from(text::hash(process::boot_id().bytes())) << 32 | own),
                false => Tenure::Free,
            }
        }
        Some(keeper) if keeper.namespace == own => Tenure::Ours,
        Some(keeper) if keeper.outranks_us() => Tenure::Beside(own),
        _ => Tenure::Free,
    }
}

/// Makes our PID namespace the folder's keeper, unless an older one is.
pub fn keep(folder: &Path) -> Result<()> {
    match Keeper::of(folder) {
        Some(keeper) if keeper.namespace == process::pid_namespace() || keeper.outranks_us() => return Ok(()),
        Some(_) => {}
        // No container outlives a boot.
        None => drop(std::fs::remove_dir_all(folder.join("containers"))),
    }
    files::replace_json(&folder.join(FILE), &Keeper::own())
}
