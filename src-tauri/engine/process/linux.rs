//! Processes on Linux, from `/proc`.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::thread;

use rustix::fs::RawDir;
use rustix::process::{PidfdFlags, pidfd_open};
use rustix::thread::{sched_getaffinity, sched_getcpu, sched_setaffinity};
use rustix::time::{ClockId, clock_gettime};

use super::{Pid, Process, ProcessId, Tty, session, split_words};

/// `USER_HZ`, which is 100 on every architecture that Rust supports.
const TICK_MS: i64 = 10;

/// `/proc` gives no sizes, so `fs::read` would ask for one and then grow its buffer in small reads.
fn read(pid: Pid, file: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(8192);
    File::open(format!("/proc/{pid}/{file}")).ok()?.take(u64::MAX).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

pub fn process(pid: Pid) -> Option<Process> {
    let mut buffer = [0; 1024];
    let length = File::open(format!("/proc/{pid}/stat")).ok()?.read(&mut buffer).ok()?;
    parse_stat(pid, &String::from_utf8_lossy(&buffer[..length]))
}

fn parse_stat(pid: Pid, stat: &str) -> Option<Process> {
    // The name may hold spaces and brackets of its own.
    let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
    let fields: Vec<_> = rest.split(' ').take(20).collect();
    let &[state, parent, group, session, device, foreground_group, .., start] = fields.as_slice() else { return None };
    (!matches!(state, "Z" | "X")).then_some(Process {
        id: ProcessId { pid, start: start.parse().ok()? },
        parent: parent.parse().ok()?,
        session: session.parse().ok()?,
        tty: Tty::of_linux_device(device.parse::<i32>().ok()? as u32),
        foreground: group == foreground_group,
        suspended: state == "T",
        name: name.to_owned(),
    })
}

fn each_pid(mut take: impl FnMut(Pid)) {
    let mut buffer = Vec::with_capacity(8192);
    let Ok(folder) = File::open("/proc") else { return };
    // Unlike `read_dir`, this allocates nothing for an entry.
    let mut entries = RawDir::new(folder, buffer.spare_capacity_mut());
    while let Some(Ok(entry)) = entries.next() {
        entry.file_name().to_str().ok().and_then(|name| name.parse().ok()).map(&mut take);
    }
}

pub fn pids() -> Vec<Pid> {
    let mut pids = Vec::new();
    each_pid(|pid| pids.push(pid));
    pids
}

/// `None` on a kernel that does not list them.
pub fn children(pid: Pid) -> Option<Vec<Pid>> {
    let mut children = Vec::new();
    for thread in fs::read_dir(format!("/proc/{pid}/task")).ok()?.flatten() {
        let listed = read(pid, &format!("task/{}/children", thread.file_name().display()))?;
        children.extend(String::from_utf8_lossy(&listed).split_whitespace().filter_map(|pid| pid.parse::<Pid>().ok()));
    }
    Some(children)
}

pub fn pids_newest_first() -> Vec<Pid> {
    let mut pids = pids();
    let load = fs::read_to_string("/proc/loadavg").unwrap_or_default();
    let last_given = load.split_whitespace().last().and_then(|pid| pid.parse().ok()).unwrap_or(Pid::MAX);
    pids.sort_unstable_by_key(|&pid| (pid > last_given, std::cmp::Reverse(pid)));
    pids
}

/// Asking for a process's session costs a tenth of reading it, and most sessions have no terminal.
pub fn each_on_a_terminal(mut take: impl FnMut(Process)) {
    let mut without_terminal = BTreeSet::new();
    // All sessions that began outside this PID namespace are number zero. In a container one of them may have a
    // terminal, whereas on a host they are the kernel's many threads.
    let mixed_session = super::far_side::is_here().then_some(0);
    each_pid(|pid| {
        let Some(session) = session(pid).filter(|session| !without_terminal.contains(session)) else { return };
        let Some(read) = process(pid) else { return };
        // The leader speaks for its session: a member may have given up the terminal for itself alone.
        let has_none = || pid == session || process(session).is_none_or(|leader| leader.tty.is_none());
        if read.tty.is_some() {
            take(read);
        } else if Some(session) != mixed_session && has_none() {
            without_terminal.insert(session);
        }
    });
}

/// A scheduler may leave a new thread on its parent's core for milliseconds, so this one moves off it.
pub fn spawn_beside(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let callers_core = sched_getcpu();
    let spawned = thread::Builder::new().spawn(move || {
        if let Ok(mut cores) = sched_getaffinity(None) {
            cores.unset(callers_core);
            sched_setaffinity(None, &cores).ok();
        }
        work();
    });
    spawned.map(drop)
}

pub fn arguments(pid: Pid) -> Vec<String> {
    read(pid, "cmdline").map(|bytes| split_words(&bytes)).unwrap_or_default()
}

pub fn environment(pid: Pid) -> Option<Vec<u8>> {
    read(pid, "environ")
}

pub fn executable(pid: Pid) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/exe")).ok()
}

pub fn cwd(pid: Pid) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/cwd")).ok()
}

pub fn is_piped(pid: Pid) -> bool {
    let is_pipe = |target: PathBuf| ["pipe:", "socket:"].iter().any(|kind| target.to_string_lossy().starts_with(kind));
    [0, 1].iter().all(|descriptor| fs::read_link(format!("/proc/{pid}/fd/{descriptor}")).is_ok_and(is_pipe))
}

fn nanoseconds(clock: ClockId) -> i64 {
    let time = clock_gettime(clock);
    time.tv_sec * 1_000_000_000 + time.tv_nsec
}

pub fn uptime_ns() -> u64 {
    nanoseconds(ClockId::MonotonicRaw) as u64
}

pub fn started_ms(start: u64) -> i64 {
    (nanoseconds(ClockId::Realtime) - nanoseconds(ClockId::Boottime)) / 1_000_000 + start as i64 * TICK_MS
}

pub fn boot_id() -> &'static str {
    static ID: OnceLock<String> = OnceLock::new();
    ID.get_or_init(|| fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default()).trim()
}

/// A descriptor that turns readable when the process ends.
pub fn exit_descriptor(pid: Pid) -> io::Result<OwnedFd> {
    let pid = rustix::process::Pid::from_raw(pid).ok_or(io::ErrorKind::InvalidInput)?;
    Ok(pidfd_open(pid, PidfdFlags::empty())?)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_cannot_pose_as_other_fields() {
        let stat = "30 (a) T 9 (b) S 22 30 22 34820 30 0 0 0 0 0 0 0 0 0 20 0 1 0 141114 0 0";
        let process = super::parse_stat(30, stat).unwrap();
        assert_eq!((process.name.as_str(), process.parent, process.id.start), ("a) T 9 (b", 22, 141_114));
        assert_eq!((process.tty.unwrap().as_str(), process.foreground, process.suspended), ("pts/4", true, false));
        assert_eq!(super::parse_stat(30, &stat.replace(") S", ") Z")), None);
    }
}
