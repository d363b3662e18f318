//! Runs the user's command so that neither it nor the shell can tell that we stand between them.

use std::ffi::{CString, OsString};
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use nix::errno::Errno;
use nix::spawn::{PosixSpawnAttr, PosixSpawnFileActions, PosixSpawnFlags, posix_spawnp};
use nix::sys::signal::Signal::*;
use nix::sys::signal::{SigSet, SigmaskHow, Signal, kill, raise};
use nix::unistd::Pid;
use rustix::process::{Resource, Rlimit, WaitOptions, getpgrp, setrlimit, waitpid};
use signal_hook::iterator::Signals;

use super::plan::Plan;

/// A terminal sends these to the command itself, which shares our process group.
const FROM_KEYS: [Signal; 3] = [SIGINT, SIGQUIT, SIGTSTP];
const PASSED_ON: [Signal; 5] = [SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGALRM];

pub struct WrappedCommand {
    pid: Pid,
    signals: Signals,
}

impl WrappedCommand {
    /// Our handlers come after the spawn, or the command would lose what `nohup` ignores. Until then signals wait.
    pub fn start(plan: &Plan) -> io::Result<Self> {
        let signals = Signals::new([SIGCHLD as i32])?;
        let handled = || FROM_KEYS.into_iter().chain(PASSED_ON);
        let inherited = handled().collect::<SigSet>().thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
        let spawned = spawn(plan, &inherited);
        if spawned.is_ok() {
            handled().for_each(|signal| drop(signals.add_signal(signal as i32)));
        }
        inherited.thread_set_mask().ok();
        SigSet::from(SIGCHLD).thread_unblock().ok();
        Ok(Self { pid: spawned?, signals })
    }

    /// One thread reaps and signals, so no signal can go to a pid that was given out again.
    pub fn wait(mut self) -> io::Result<ExitStatus> {
        let pid = rustix::process::Pid::from_raw(self.pid.as_raw());
        loop {
            if let Some((_, status)) = waitpid(pid, WaitOptions::NOHANG | WaitOptions::UNTRACED)? {
                match status.stopping_signal().map(Signal::try_from) {
                    None => return Ok(ExitStatus::from_raw(status.as_raw())),
                    // These stop the whole group, and us with it.
                    Some(Ok(SIGTTIN | SIGTTOU)) => {}
                    // The shell watches us, and ssh or an agent may have stopped only itself.
                    Some(_) => drop(raise(SIGSTOP).and_then(|()| kill(self.pid, SIGCONT))),
                }
            }
            for signal in self.signals.wait().filter_map(|number| Signal::try_from(number).ok()) {
                if PASSED_ON.contains(&signal) || FROM_KEYS.contains(&signal) && !is_in_foreground() {
                    kill(self.pid, signal).ok();
                }
            }
        }
    }
}

fn is_in_foreground() -> bool {
    std::fs::File::open("/dev/tty").is_ok_and(|tty| rustix::termios::tcgetpgrp(tty) == Ok(getpgrp()))
}

fn spawn(plan: &Plan, mask: &SigSet) -> io::Result<Pid> {
    let c_string = |word: OsString| CString::new(word.into_vec());
    let kept = std::env::vars_os().filter(|(name, _)| !crate::route::ALL.iter().any(|ours| name == ours));
    let added = plan.variables.iter().map(|(name, value)| (name.into(), value.clone()));
    let environment = kept.chain(added).map(|(name, value)| c_string([name, value].join("=".as_ref())));
    let environment = environment.collect::<Result<Vec<_>, _>>()?;
    let words = plan.words.iter().cloned().map(c_string).collect::<Result<Vec<_>, _>>()?;
    let mut attributes = PosixSpawnAttr::init()?;
    attributes.set_flags(PosixSpawnFlags::POSIX_SPAWN_SETSIGMASK | PosixSpawnFlags::POSIX_SPAWN_SETSIGDEF)?;
    attributes.set_sigmask(mask)?;
    // Rust's runtime has set this one to be ignored.
    attributes.set_sigdefault(&SIGPIPE.into())?;
    let actions = PosixSpawnFileActions::init()?;
    let start = |words: &[CString]| posix_spawnp(&words[0], &actions, &attributes, words, &environment);
    Ok(match start(&words) {
        // The program is a script without a `#!` line.
        Err(Errno::ENOEXEC) => {
            start(&[&[c"/bin/sh", c"-c", cr#"exec "$0" "$@""#].map(CString::from), &words[..]].concat())
        }
        started => started,
    }?)
}

/// A shell leaves a loop only if its child died of Ctrl-C, so an exit code would not do.
pub fn end_as(status: ExitStatus) -> ! {
    if let Some(signal) = status.signal() {
        setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) }).ok();
        signal_hook::low_level::emulate_default_handler(signal).ok();
        signal_hook::low_level::raise(signal).ok();
    }
    std::process::exit(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default()))
}
