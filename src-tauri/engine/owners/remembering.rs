//! A process table that reads each process once, for one survey: tabs share most of their ancestors.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;

use crate::process::{Environment, Pid, Process, ProcessId, Table};

pub(super) struct Remembering<'a, T> {
    table: &'a T,
    read: RefCell<HashMap<Pid, Option<Process>>>,
    /// A proof that is not stored yet: these processes are this agent.
    proof: (&'a [ProcessId], &'a str),
}

impl<'a, T> Remembering<'a, T> {
    pub fn new(table: &'a T) -> Self {
        Self { table, read: RefCell::default(), proof: (&[], "") }
    }

    pub fn knowing(self, processes: &'a [ProcessId], agent: &'a str) -> Self {
        Self { proof: (processes, agent), ..self }
    }

    pub fn note(&self, process: &Process) {
        self.read.borrow_mut().insert(process.id.pid, Some(process.clone()));
    }
}

impl<T: Table> Table for Remembering<'_, T> {
    fn process(&self, pid: Pid) -> Option<Process> {
        self.read.borrow_mut().entry(pid).or_insert_with(|| self.table.process(pid)).clone()
    }

    fn arguments(&self, pid: Pid) -> Vec<String> {
        self.table.arguments(pid)
    }

    fn executable(&self, pid: Pid) -> Option<PathBuf> {
        self.table.executable(pid)
    }

    fn environment(&self, pid: Pid) -> Option<Environment> {
        self.table.environment(pid)
    }

    fn is_piped(&self, pid: Pid) -> bool {
        self.table.is_piped(pid)
    }

    fn proven_agent(&self, process: ProcessId) -> Option<String> {
        let (processes, agent) = self.proof;
        if processes.contains(&process) { Some(agent.to_owned()) } else { self.table.proven_agent(process) }
    }

    fn has_run_hooks(&self, process: &Process) -> bool {
        self.table.has_run_hooks(process)
    }

    fn on_terminals(&self, session: Option<Pid>) -> Vec<Process> {
        self.table.on_terminals(session)
    }
}
