//! Processes on macOS: the system calls alone. Their answers are taken apart in `darwin.rs`.
#![allow(unsafe_code)]

use std::ffi::{OsStr, c_char, c_int};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

use super::darwin::split_procargs;
use super::{Pid, Process, ProcessId, Tty, session};

/// The structures that `proc_pidinfo` fills, each with its flavour.
trait Info {
    const FLAVOR: c_int;
}

impl Info for libc::proc_bsdinfo {
    const FLAVOR: c_int = libc::PROC_PIDTBSDINFO;
}

impl Info for libc::proc_bsdshortinfo {
    const FLAVOR: c_int = libc::PROC_PIDT_SHORTBSDINFO;
}

impl Info for libc::proc_vnodepathinfo {
    const FLAVOR: c_int = libc::PROC_PIDVNODEPATHINFO;
}

/// The list of descriptors starts with the lowest, and stops where the buffer is full.
impl Info for [libc::proc_fdinfo; 2] {
    const FLAVOR: c_int = libc::PROC_PIDLISTFDS;
}

fn info<T: Info>(pid: Pid) -> Option<T> {
    let mut info = MaybeUninit::<T>::zeroed();
    let size = size_of::<T>() as c_int;
    // SAFETY: the buffer is `size` bytes long, and every `Info` is a C structure of integers, valid for any bits.
    unsafe {
        (libc::proc_pidinfo(pid, T::FLAVOR, 0, info.as_mut_ptr().cast(), size) == size).then(|| info.assume_init())
    }
}

fn c_text(letters: &[c_char]) -> Vec<u8> {
    letters.iter().map(|&letter| letter as u8).take_while(|&byte| byte != 0).collect()
}

pub fn process(pid: Pid) -> Option<Process> {
    let name = |letters: &[c_char]| String::from_utf8_lossy(&c_text(letters)).into_owned();
    let Some(full) = info::<libc::proc_bsdinfo>(pid) else {
        // Root's `login` stands between a shell and its terminal, and answers only this question.
        let short = info::<libc::proc_bsdshortinfo>(pid).filter(|short| short.pbsi_status != libc::SZOMB)?;
        let id = ProcessId { pid, start: 0 };
        return Some(Process {
            id,
            parent: short.pbsi_ppid as Pid,
            name: name(&short.pbsi_comm),
            ..Process::default()
        });
    };
    let is_that_device = |tty: &Tty| tty.device().metadata().is_ok_and(|node| node.rdev() as u32 == full.e_tdev);
    (full.pbi_status != libc::SZOMB).then(|| Process {
        id: ProcessId { pid, start: full.pbi_start_tvsec * 1_000_000 + full.pbi_start_tvusec },
        parent: full.pbi_ppid as Pid,
        session: session(pid).unwrap_or(0),
        tty: super::darwin::tty_of_device(full.e_tdev).filter(is_that_device),
        foreground: full.pbi_pgid == full.e_tpgid,
        suspended: full.pbi_status == libc::SSTOP,
        name: name(&full.pbi_comm),
    })
}

pub fn pids() -> Vec<Pid> {
    // SAFETY: with no buffer the call only counts.
    let estimate = unsafe { libc::proc_listallpids(null_mut(), 0) };
    // A full buffer is cut short without a word, so leave room for processes started meanwhile.
    let mut pids: Vec<Pid> = vec![0; estimate.max(0) as usize + 256];
    // SAFETY: the size is that of the buffer, in bytes.
    let count = unsafe { libc::proc_listallpids(pids.as_mut_ptr().cast(), size_of_val(pids.as_slice()) as c_int) };
    pids.truncate(count.max(0) as usize);
    pids.retain(|&pid| pid > 0);
    pids
}

/// The kernel puts each new process at the head of its list.
pub fn pids_newest_first() -> Vec<Pid> {
    pids()
}

/// Reading a process is cheap here.
pub fn each_on_a_terminal(take: impl FnMut(Process)) {
    pids().into_iter().filter_map(process).filter(|process| process.tty.is_some()).for_each(take);
}

pub fn spawn_beside(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    std::thread::Builder::new().spawn(work).map(drop)
}

/// Root's `login` leads a tab, and may not be asked; listing every process is cheap here.
pub fn children(_pid: Pid) -> Option<Vec<Pid>> {
    None
}

fn procargs(pid: Pid) -> Option<Vec<u8>> {
    // `ARG_MAX`. A larger buffer is refused, and one that is too small is filled from the wrong end.
    let mut buffer = vec![0u8; 1 << 20];
    let mut size = buffer.len();
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid];
    // SAFETY: `name` has three entries, `size` is the buffer's length, and nothing is set.
    let failed = unsafe { libc::sysctl(name.as_mut_ptr(), 3, buffer.as_mut_ptr().cast(), &mut size, null_mut(), 0) };
    buffer.truncate(size);
    (failed == 0).then_some(buffer)
}

pub fn arguments(pid: Pid) -> Vec<String> {
    procargs(pid).and_then(|bytes| Some(split_procargs(&bytes)?.0)).unwrap_or_default()
}

pub fn environment(pid: Pid) -> Option<Vec<u8>> {
    Some(split_procargs(&procargs(pid)?)?.1.to_vec())
}

pub fn executable(pid: Pid) -> Option<PathBuf> {
    let mut buffer = [0u8; libc::PROC_PIDPATHINFO_MAXSIZE as usize];
    // SAFETY: the size is that of the buffer.
    let length = unsafe { libc::proc_pidpath(pid, buffer.as_mut_ptr().cast(), buffer.len() as u32) };
    (length > 0).then(|| OsStr::from_bytes(&buffer[..length as usize]).into())
}

pub fn cwd(pid: Pid) -> Option<PathBuf> {
    let path = c_text(info::<libc::proc_vnodepathinfo>(pid)?.pvi_cdir.vip_path.as_flattened());
    (!path.is_empty()).then(|| OsStr::from_bytes(&path).into())
}

pub fn is_piped(pid: Pid) -> bool {
    let pipes = [libc::PROX_FDTYPE_PIPE as u32, libc::PROX_FDTYPE_SOCKET as u32];
    let is_pipe = |open: &libc::proc_fdinfo| open.proc_fd < 2 && pipes.contains(&open.proc_fdtype);
    info::<[libc::proc_fdinfo; 2]>(pid).is_some_and(|first_two| first_two.iter().all(is_pipe))
}

pub fn uptime_ns() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is a valid place for the answer.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC_RAW, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

pub fn started_ms(start: u64) -> i64 {
    (start / 1000) as i64
}

pub fn boot_id() -> &'static str {
    static ID: OnceLock<String> = OnceLock::new();
    ID.get_or_init(|| {
        let mut buffer = [0 as c_char; 64];
        let mut size = buffer.len();
        // SAFETY: the name ends in NUL, `size` is the buffer's length, and nothing is set.
        unsafe {
            libc::sysctlbyname(c"kern.bootsessionuuid".as_ptr(), buffer.as_mut_ptr().cast(), &mut size, null_mut(), 0)
        };
        String::from_utf8_lossy(&c_text(&buffer)).into_owned()
    })
}

/// A descriptor that turns readable when the process ends: a kqueue with that one event.
pub fn exit_descriptor(pid: Pid) -> io::Result<OwnedFd> {
    // SAFETY: `kqueue` takes nothing, and a descriptor that it returns belongs to nobody else.
    let queue = unsafe { Some(libc::kqueue()).filter(|&fd| fd >= 0).map(|fd| OwnedFd::from_raw_fd(fd)) };
    let queue = queue.ok_or_else(io::Error::last_os_error)?;
    let exit = libc::kevent {
        ident: pid as usize,
        filter: libc::EVFILT_PROC,
        flags: libc::EV_ADD,
        fflags: libc::NOTE_EXIT,
        data: 0,
        udata: null_mut(),
    };
    // SAFETY: one change is passed, and no events are asked for.
    let failed = unsafe { libc::kevent(queue.as_raw_fd(), &exit, 1, null_mut(), 0, null()) };
    if failed < 0 { Err(io::Error::last_os_error()) } else { Ok(queue) }
}
