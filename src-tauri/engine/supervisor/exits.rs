//! Learns from the kernel that an agent has ended.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::os::fd::OwnedFd;

use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::sync::mpsc::UnboundedSender;
use tokio::task::{AbortHandle, JoinSet};

use super::Wake;
use crate::process::{self, ProcessId};

pub struct Exits {
    wakes: UnboundedSender<Wake>,
    tasks: JoinSet<()>,
    followed: BTreeMap<ProcessId, AbortHandle>,
}

impl Exits {
    pub fn new(wakes: UnboundedSender<Wake>) -> Self {
        // Each agent takes a descriptor, and macOS starts an app with room for 256.
        let resource = rustix::process::Resource::Nofile;
        let limit = rustix::process::getrlimit(resource);
        let current = limit.current.map(|current| current.max(limit.maximum.unwrap_or(u64::MAX).min(4096)));
        rustix::process::setrlimit(resource, rustix::process::Rlimit { current, ..limit }).ok();
        Self { wakes, tasks: JoinSet::new(), followed: BTreeMap::new() }
    }

    pub fn follow(&mut self, processes: &BTreeSet<ProcessId>) {
        self.followed.extract_if(.., |id, _| !processes.contains(id)).for_each(|(_, task)| task.abort());
        while self.tasks.try_join_next().is_some() {}
        for &id in processes {
            self.followed.entry(id).or_insert_with(|| self.tasks.spawn(report_exit(id, self.wakes.clone())));
        }
    }
}

#[allow(unsafe_code)]
fn register(descriptor: OwnedFd) -> io::Result<AsyncFd<OwnedFd>> {
    // SAFETY: an `OwnedFd` stays open, and the same, for as long as the `AsyncFd` owns it.
    Ok(unsafe { AsyncFd::register_with_interest(descriptor, Interest::READABLE) }?)
}

async fn report_exit(id: ProcessId, wakes: UnboundedSender<Wake>) {
    let descriptor = process::exit_descriptor(id.pid).and_then(register);
    // Checked after opening, or the descriptor could be for a later process with this pid.
    if id.alive().is_some() {
        // Where the kernel offers no descriptor, the check for suspended agents notices the exit.
        let Ok(descriptor) = descriptor else { return };
        descriptor.readable().await.ok();
    }
    wakes.send(Wake::Owners).ok();
}
