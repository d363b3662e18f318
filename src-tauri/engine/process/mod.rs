//! The process table, read from the kernel.

#[cfg(any(target_os = "macos", test))]
mod darwin;
mod environment;
pub mod far_side;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod kernel;
pub mod login_shell;
mod scripted;
mod tty;

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use serde::{Deserialize, Serialize};

pub use environment::Environment;
pub use kernel::{boot_id, cwd};
pub(crate) use kernel::{exit_descriptor, uptime_ns};
pub use scripted::Scripted;
pub use tty::Tty;

use crate::{Doing, Result};

pub type Pid = i32;

/// This is deeper than any real tree; it only guards against a loop made by a reused pid.
const MAX_DEPTH: usize = 64;

/// A pid with its start time, which together are never reused within a boot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ProcessId {
    /// The start is in the kernel's own unit.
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

/// A process table: the kernel's, or a scripted one.
pub trait Table {
    /// `None` for a process that has ended, even if it is not yet reaped.
    fn process(&self, pid: Pid) -> Option<Process>;
    fn arguments(&self, pid: Pid) -> Vec<String>;
    fn executable(&self, pid: Pid) -> Option<PathBuf>;
    fn environment(&self, pid: Pid) -> Option<Environment>;
    /// Whether its input and its output are both pipes or sockets.
    fn is_piped(&self, pid: Pid) -> bool;
    /// The processes that have a terminal, in one session or in all.
    fn on_terminals(&self, session: Option<Pid>) -> Vec<Process>;

    /// The name of the agent that a hook has shown this process to be.
    fn proven_agent(&self, _process: ProcessId) -> Option<String> {
        None
    }

    /// Whether a hook of this process has reported for its tab.
    fn has_run_hooks(&self, _process: &Process) -> bool {
        false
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
        Some(Environment::of_block(&kernel::environment(pid)?))
    }

    fn is_piped(&self, pid: Pid) -> bool {
        kernel::is_piped(pid)
    }

    fn on_terminals(&self, session: Option<Pid>) -> Vec<Process> {
        let mut found = session.and_then(below_leader).unwrap_or_else(|| {
            let mut everyone = Vec::new();
            kernel::each_on_a_terminal(|process| everyone.push(process));
            everyone
        });
        found.retain(|process| process.tty.is_some() && session.is_none_or(|session| session == process.session));
        found
    }
}

/// The processes that have a terminal, listed by a thread, for a caller that has as much to do with them meanwhile.
pub(crate) fn on_terminals_as_they_come() -> impl Iterator<Item = Process> {
    let (found, coming) = mpsc::channel();
    let lister = kernel::spawn_beside(move || kernel::each_on_a_terminal(|process| drop(found.send(process))));
    coming.into_iter().chain(lister.err().map(|_| Kernel.on_terminals(None)).unwrap_or_default())
}

/// A session's processes, where they can be found without listing all. Each is below the leader, or is an orphan that
/// one of the leader's ancestors has adopted, or is below that.
fn below_leader(session: Pid) -> Option<Vec<Process>> {
    let leader = kernel::process(session)?;
    // The leader's parent is as a rule the terminal, which has every other tab for a child and adopts nobody.
    let may_adopt = |above: &Process| above.id.pid != leader.parent || above.id.pid == 1 || above.name == "systemd";
    let mut parents: Vec<_> = Kernel.ancestry(leader.parent).filter(may_adopt).map(|above| above.id.pid).collect();
    parents.push(session);
    let mut found = vec![leader];
    while let Some(parent) = parents.pop() {
        let is_member = |&pid: &Pid| pid != session && self::session(pid) == Some(session);
        for member in kernel::children(parent)?.into_iter().filter(is_member).filter_map(kernel::process) {
            parents.push(member.id.pid);
            found.push(member);
        }
    }
    Some(found)
}

/// The processes that have started since then, found without reading the older ones.
pub fn started_since(ms: i64) -> Vec<Process> {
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

/// The terminal or multiplexer that holds the other end of this tty.
pub(crate) fn holder_of(tty: &Tty) -> Option<Process> {
    let eldest = Kernel
        .on_terminals(None)
        .into_iter()
        .filter(|process| process.tty.as_ref() == Some(tty))
        .min_by_key(|process| process.id)?;
    holder_above(&eldest)
}

/// What holds the other end of this process's tty: the first ancestor that is not on it.
pub fn holder_above(process: &Process) -> Option<Process> {
    Kernel.ancestry(process.parent).find(|ancestor| ancestor.tty != process.tty && ancestor.name != "login")
}

/// Whether this terminal has started processes on one tty alone.
pub(crate) fn holds_one_tty(holder: &Process) -> bool {
    let children = Kernel.on_terminals(None).into_iter().filter(|child| child.parent == holder.id.pid);
    children.map(|child| child.tty).filter(|tty| *tty != holder.tty).collect::<BTreeSet<_>>().len() == 1
}

pub fn all() -> Vec<Process> {
    kernel::pids().into_iter().filter_map(kernel::process).collect()
}

/// A process and all below it.
pub fn family(root: Pid) -> Vec<Pid> {
    let everyone = all();
    let (mut family, mut next) = (vec![root], 0);
    while let Some(&parent) = family.get(next).filter(|_| next <= everyone.len()) {
        family.extend(everyone.iter().filter(|process| process.parent == parent).map(|process| process.id.pid));
        next += 1;
    }
    family
}

/// The number is the same for processes that see the same pids. It is zero on a system that has no namespaces.
pub fn pid_namespace() -> u64 {
    pid_namespace_of("self")
}

fn pid_namespace_of(process: impl std::fmt::Display) -> u64 {
    std::fs::metadata(format!("/proc/{process}/ns/pid")).map_or(0, |about| about.ino())
}

pub(crate) fn is_in_our_pid_namespace(pid: Pid) -> bool {
    pid_namespace_of(pid) == pid_namespace()
}

/// One of our own environment variables. An empty one is `None`, and so is one that is not UTF-8.
pub fn own_variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Whether we have this environment variable, and it is not empty.
pub fn has_variable(name: &str) -> bool {
    std::env::var_os(name).is_some_and(|value| !value.is_empty())
}

pub fn own_pid() -> Pid {
    std::process::id() as Pid
}

/// The `status` that came with the running program, which may be that program itself.
pub fn status_program() -> Result<PathBuf> {
    // Linux adds a word to the path of a program that an upgrade has replaced.
    let real = |path: PathBuf| {
        std::fs::canonicalize(path.to_str().and_then(|text| text.strip_suffix(" (deleted)")).map_or(&*path, Path::new))
    };
    let running = std::env::current_exe().and_then(real).doing("find", Path::new("the running program"))?;
    // The app takes the same verbs, only more slowly.
    let beside = running.with_file_name("status");
    Ok(if running.ends_with("dotbar") && beside.is_file() { beside } else { running })
}

/// It is zero for a session that began outside this PID namespace, which rustix's wrapper cannot express.
#[allow(unsafe_code)]
fn session(pid: Pid) -> Option<Pid> {
    // SAFETY: `getsid` takes a number and touches no memory.
    Some(unsafe { libc::getsid(pid) }).filter(|&session| session >= 0)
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
