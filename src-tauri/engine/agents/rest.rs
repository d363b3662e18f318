//! Tells an agent that waits for a key from one that is still loading, however slow the machine is.

use rustix::fs::{Mode, OFlags};
use rustix::termios::{LocalModes, tcgetattr};

use super::Running;
use crate::process::{Pid, Tty};
use crate::status::Rest;

impl Running {
    pub(crate) fn rest(&self, now_ms: i64) -> Rest {
        let id = self.process.id;
        let ms = now_ms - id.started_ms() - runnable_ms(id.pid).unwrap_or(0);
        Rest { ms, takes_keys: self.process.tty.as_ref().is_some_and(takes_keys) }
    }
}

fn takes_keys(tty: &Tty) -> bool {
    let flags = OFlags::RDONLY | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let modes = rustix::fs::open(tty.device(), flags, Mode::empty()).and_then(tcgetattr);
    modes.is_ok_and(|modes| !modes.local_modes.contains(LocalModes::ICANON))
}

/// How long its busiest thread has run or queued for a processor.
#[cfg(target_os = "linux")]
fn runnable_ms(pid: Pid) -> Option<i64> {
    let of_thread = |thread: std::fs::DirEntry| {
        let times = std::fs::read_to_string(thread.path().join("schedstat")).ok()?;
        times.split(' ').take(2).map(|ns| ns.parse::<i64>().ok()).sum::<Option<i64>>()
    };
    Some(std::fs::read_dir(format!("/proc/{pid}/task")).ok()?.flatten().filter_map(of_thread).max()? / 1_000_000)
}

/// How long its threads together have run or queued for a processor.
#[cfg(target_os = "macos")]
#[allow(unsafe_code)]
fn runnable_ms(pid: Pid) -> Option<i64> {
    unsafe extern "C" {
        /// Gives the nanoseconds of one tick as a numerator and a denominator. `libc` has deprecated its own binding.
        fn mach_timebase_info(fraction: *mut [u32; 2]) -> libc::c_int;
    }
    let (mut usage, mut tick) = (std::mem::MaybeUninit::<libc::rusage_info_v4>::zeroed(), [0; 2]);
    // SAFETY: each call fills the one structure that it is given, and both hold only integers, valid for any bits.
    let usage = unsafe {
        let is_read = libc::proc_pid_rusage(pid, libc::RUSAGE_INFO_V4, usage.as_mut_ptr().cast()) == 0;
        (is_read && mach_timebase_info(&mut tick) == 0).then(|| usage.assume_init())
    }?;
    Some((usage.ri_runnable_time.checked_div(tick[1].into())? * u64::from(tick[0]) / 1_000_000) as i64)
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::*;

    #[test]
    fn work_counts_as_runnable_time() {
        let (pid, began) = (crate::process::own_pid(), Instant::now());
        let before_ms = runnable_ms(pid).unwrap().min(1000);
        while runnable_ms(pid).unwrap() < before_ms + 20 {
            assert!(began.elapsed() < Duration::from_secs(30));
        }
    }
}
