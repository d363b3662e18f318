//! The process table, read from the kernel, and who owns a tty.

#[cfg(any(target_os = "macos", test))]
mod darwin;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod kernel;
mod owner;
mod remembering;
mod scripted;
mod tty;

use std::collections::HashMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use kernel::{boot_id, cwd};
pub(crate) use kernel::{exit_descriptor, uptime_ns};
pub use owner::{Running, Seat, Survey, Tab};
pub use scripted::Scripted;
pub use tty::Tty;

pub type Pid = i32;

/// Deeper than any real tree; it only guards against a loop made by a reused pid.
const MAX_DEPTH: usize = 64;

/// A pid with its start time, which together are never reused within a boot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ProcessId {
    /// In the kernel's own unit.
    pub start: u64,
    pub pid: Pid,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Process {
    pub id: ProcessId,
    pub parent: Pid,
    pub session: Pid,
    pub tty: Option<Tty>,
    pub foreground: bool,
    pub suspended: bool,
    /// The kernel's short name for it.
    pub name: String,
}

impl ProcessId {
    /// The process, if it is still the same one.
    pub fn alive(self) -> Option<Process> {
        kernel::process(self.pid).filter(|process| process.id == self)
    }

    pub fn started_ms(self) -> i64 {
        kernel::started_ms(self.start)
    }
}

impl std::fmt::Display for ProcessId {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}-{}", self.pid, self.start)
    }
}

/// A process's variables. They hold secrets, so they are never printed or stored whole.
#[derive(Clone, Default)]
pub struct Environment(Vec<u8>);

impl Environment {
    pub fn get(&self, name: &str) -> Option<&str> {
        let mut starts = memchr::memmem::find_iter(&self.0, name).filter(|&at| at == 0 || self.0[at - 1] == 0);
        let rest = starts.find_map(|at| self.0[at + name.len()..].strip_prefix(b"="))?;
        let value = &rest[..memchr::memchr(0, rest).unwrap_or(rest.len())];
        std::str::from_utf8(value).ok().filter(|value| !value.is_empty())
    }

    pub fn of(pairs: &[(&str, &str)]) -> Self {
        Self(pairs.iter().flat_map(|(name, value)| format!("{name}={value}\0").into_bytes()).collect())
    }
}

/// A process table: the kernel's, or a scripted one.
pub trait Table {
    /// `None` for a process that has ended, even if it is not yet reaped.
    fn process(&self, pid: Pid) -> Option<Process>;
    fn arguments(&self, pid: Pid) -> Vec<String>;
    fn executable(&self, pid: Pid) -> Option<PathBuf>;
    fn environment(&self, pid: Pid) -> Option<Environment>;
    /// The processes that have a terminal, in one session or in all.
    fn on_terminals(&self, session: Option<Pid>) -> Vec<Process>;

    /// A session's processes, where the table can tell that without listing every process.
    fn in_session(&self, _session: Pid) -> Option<Vec<Process>> {
        None
    }

    /// The process and its ancestors, nearest first.
    fn ancestry(&self, pid: Pid) -> impl Iterator<Item = Process> {
        let mut next = pid;
        let step = move || {
            let process = self.process(Some(next).filter(|&pid| pid > 0)?)?;
            next = process.parent;
            Some(process)
        };
        std::iter::from_fn(step).take(MAX_DEPTH)
    }

    /// A hardened process hides its variables; those of the nearest ancestor that does not will do.
    fn inherited_environment(&self, pid: Pid) -> Environment {
        let readable =
            |pid| self.environment(pid).filter(|found| found.get("HOME").is_some() || found.get("PATH").is_some());
        readable(pid)
            .or_else(|| self.ancestry(pid).skip(1).find_map(|ancestor| readable(ancestor.id.pid)))
            .unwrap_or_default()
    }
}

pub struct Kernel;

impl Table for Kernel {
    fn process(&self, pid: Pid) -> Option<Process> {
        kernel::process(pid)
    }

    fn arguments(&self, pid: Pid) -> Vec<String> {
        kernel::arguments(pid)
    }

    fn executable(&self, pid: Pid) -> Option<PathBuf> {
        kernel::executable(pid)
    }

    fn environment(&self, pid: Pid) -> Option<Environment> {
        kernel::environment(pid).map(Environment)
    }

    /// Asking for a process's session costs a tenth of reading it, and most sessions have no terminal.
    fn on_terminals(&self, only: Option<Pid>) -> Vec<Process> {
        let (mut has_terminal, mut found) = (HashMap::new(), Vec::new());
        for pid in kernel::pids_as_they_come() {
            let mut read = None;
            let is_worth_reading = match (kernel::session(pid), only) {
                (None, _) => false,
                (Some(session), Some(only)) => session == only,
                (Some(session), None) => *has_terminal.entry(session).or_insert_with(|| {
                    let may_have;
                    (may_have, read) = kernel::session_may_have_tty(session, pid);
                    may_have
                }),
            };
            if is_worth_reading {
                found.extend(read.filter(|read| read.id.pid == pid).or_else(|| kernel::process(pid)));
            }
        }
        found.retain(|process| process.tty.is_some());
        found
    }

    /// Each is below the leader, or is an orphan that one of the leader's ancestors has adopted, or is below that.
    fn in_session(&self, session: Pid) -> Option<Vec<Process>> {
        let mut parents: Vec<_> = self.ancestry(session).map(|process| process.id.pid).collect();
        let mut found = vec![kernel::process(session)?];
        while let Some(parent) = parents.pop() {
            let is_member = |&pid: &Pid| pid != session && kernel::session(pid) == Some(session);
            for member in kernel::children(parent)?.into_iter().filter(is_member).filter_map(kernel::process) {
                parents.push(member.id.pid);
                found.push(member);
            }
        }
        Some(found)
    }
}

/// The processes that have started since then, found without reading the older ones.
pub(crate) fn started_since(ms: i64) -> Vec<Process> {
    // Once pids have wrapped, a few old processes lie among the new.
    const OLD_ONES_PASSED: usize = 16;
    let mut old_ones = 0;
    let newest_first = kernel::pids_newest_first().into_iter().filter_map(kernel::process);
    let near = newest_first.take_while(|process| {
        old_ones += usize::from(process.id.started_ms() < ms);
        old_ones <= OLD_ONES_PASSED
    });
    near.filter(|process| process.id.started_ms() >= ms).collect()
}

/// The terminal or multiplexer that holds the other end of this tty: the first ancestor that is not on it.
pub(crate) fn holder_of(tty: &Tty) -> Option<Process> {
    let eldest = Kernel
        .on_terminals(None)
        .into_iter()
        .filter(|process| process.tty.as_ref() == Some(tty))
        .min_by_key(|process| process.id)?;
    Kernel.ancestry(eldest.parent).find(|ancestor| ancestor.tty.as_ref() != Some(tty) && ancestor.name != "login")
}

/// A process and all below it.
pub fn family(root: Pid) -> Vec<Pid> {
    let everyone: Vec<_> = kernel::pids().into_iter().filter_map(kernel::process).collect();
    let (mut family, mut next) = (vec![root], 0);
    while let Some(&parent) = family.get(next).filter(|_| next <= everyone.len()) {
        family.extend(everyone.iter().filter(|process| process.parent == parent).map(|process| process.id.pid));
        next += 1;
    }
    family
}

pub fn own_pid() -> Pid {
    std::process::id() as Pid
}

fn split_words(bytes: &[u8]) -> Vec<String> {
    let words = bytes.strip_suffix(&[0]).unwrap_or(bytes).split(|&byte| byte == 0);
    words.map(|word| String::from_utf8_lossy(word).into_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kernel_describes_this_process() {
        let me = Kernel.process(own_pid()).unwrap();
        assert_eq!(me.parent as u32, std::os::unix::process::parent_id());
        assert_eq!(Kernel.arguments(own_pid()), std::env::args().collect::<Vec<_>>());
        assert_eq!(Kernel.environment(own_pid()).unwrap().get("PATH"), std::env::var("PATH").ok().as_deref());
        assert_eq!(cwd(own_pid()), std::env::current_dir().ok());
        assert!((0..3_600_000).contains(&(crate::clock::now().ms - me.id.started_ms())));
        assert!(ProcessId { start: me.id.start + 1, ..me.id }.alive().is_none());
    }
}
