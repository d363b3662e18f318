//! A made-up process table, on which `status selftest` and the tests try the ownership rules.

use std::path::PathBuf;

use super::{Environment, Pid, Process, ProcessId, Table, Tty};

#[derive(Default)]
pub struct Scripted(Vec<Entry>);

pub struct Entry {
    pub process: Process,
    pub arguments: Vec<String>,
    pub executable: PathBuf,
    pub home: String,
}

impl Scripted {
    pub const HOME: &str = "/home/scripted";

    /// Adds a foreground process. An empty `tty` is none.
    pub fn add(&mut self, pid: Pid, parent: Pid, tty: &str, command: &str) -> &mut Entry {
        let arguments: Vec<_> = command.split(' ').map(str::to_owned).collect();
        let name = arguments[0].rsplit('/').next().unwrap_or_default().to_owned();
        let id = ProcessId { pid, start: pid as u64 };
        let process = Process { id, parent, tty: Tty::parse(tty), foreground: true, name, ..Process::default() };
        let index = self.0.len();
        self.0.push(Entry { process, executable: arguments[0].clone().into(), arguments, home: Self::HOME.to_owned() });
        &mut self.0[index]
    }

    fn entry(&self, pid: Pid) -> Option<&Entry> {
        self.0.iter().find(|entry| entry.process.id.pid == pid)
    }
}

impl Table for Scripted {
    fn process(&self, pid: Pid) -> Option<Process> {
        Some(self.entry(pid)?.process.clone())
    }

    fn arguments(&self, pid: Pid) -> Vec<String> {
        self.entry(pid).map(|entry| entry.arguments.clone()).unwrap_or_default()
    }

    fn executable(&self, pid: Pid) -> Option<PathBuf> {
        Some(self.entry(pid)?.executable.clone())
    }

    fn environment(&self, pid: Pid) -> Option<Environment> {
        Some(Environment::of(&[("HOME", &self.entry(pid)?.home)]))
    }

    fn is_piped(&self, _pid: Pid) -> bool {
        false
    }

    fn on_terminals(&self, _session: Option<Pid>) -> Vec<Process> {
        self.0.iter().map(|entry| entry.process.clone()).filter(|process| process.tty.is_some()).collect()
    }
}
