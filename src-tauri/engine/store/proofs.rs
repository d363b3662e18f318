//! The processes that only a hook has shown to be agents.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Store;
use crate::process::{self, Environment, Kernel, Pid, Process, ProcessId, Table};
use crate::{Result, files};

#[derive(Serialize, Deserialize)]
struct Proof {
    boot: String,
    process: ProcessId,
    agent: String,
}

/// The kernel's process table, with what hooks have proven of it.
pub struct ProvenTable {
    store: Store,
    folder: PathBuf,
}

fn read(path: &Path) -> Option<Proof> {
    files::read_json(path).filter(|proof: &Proof| proof.boot == process::boot_id())
}

impl ProvenTable {
    pub(crate) fn of(store: &Store) -> Self {
        Self { store: store.clone(), folder: store.tabs_folder().join("proofs") }
    }

    fn path(&self, process: ProcessId) -> PathBuf {
        self.folder.join(format!("{process}.json"))
    }

    /// Each new proof clears away those of ended processes, so nothing else has to.
    pub(crate) fn prove(&self, process: ProcessId, agent: &str) -> Result<()> {
        files::json_files(&self.folder)
            .filter(|path| read(path).is_none_or(|proof| proof.process.alive().is_none()))
            .for_each(|path| drop(files::remove(&path)));
        let proof = Proof { boot: process::boot_id().to_owned(), process, agent: agent.to_owned() };
        files::replace_json(&self.path(process), &proof)
    }
}

impl Table for ProvenTable {
    fn proven_agent(&self, process: ProcessId) -> Option<String> {
        Some(read(&self.path(process))?.agent)
    }

    fn has_run_hooks(&self, process: &Process) -> bool {
        let record = process.tty.as_ref().and_then(|tty| self.store.read(tty).record());
        let ours = record.filter(|record| record.belongs_to(process.id)).and_then(|record| record.dotbar);
        ours.is_some_and(|ours| ours.facts.hooks.heard_at.is_some())
    }

    fn process(&self, pid: Pid) -> Option<Process> {
        Kernel.process(pid)
    }

    fn arguments(&self, pid: Pid) -> Vec<String> {
        Kernel.arguments(pid)
    }

    fn executable(&self, pid: Pid) -> Option<PathBuf> {
        Kernel.executable(pid)
    }

    fn environment(&self, pid: Pid) -> Option<Environment> {
        Kernel.environment(pid)
    }

    fn is_piped(&self, pid: Pid) -> bool {
        Kernel.is_piped(pid)
    }

    fn on_terminals(&self, session: Option<Pid>) -> Vec<Process> {
        Kernel.on_terminals(session)
    }
}
