//! What a program and its descendants use, from `/proc`.

use std::fs;
use std::time::{Duration, Instant};

use dotbar_engine::process::family;
use dotbar_rig::Started;

pub struct Usage(Vec<i32>);

fn read(pid: i32, file: &str) -> String {
    fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap_or_default()
}

/// Adds the process's own time, which is exact and includes ended threads, to that of its reaped children, which is
/// counted in ticks.
#[allow(unsafe_code)]
fn cpu_seconds(pid: i32) -> f64 {
    // Linux derives the id of a process's CPU clock from its pid in this way.
    let (clock, mut time) = ((!pid << 3 | 2) as libc::clockid_t, libc::timespec { tv_sec: 0, tv_nsec: 0 });
    // SAFETY: it writes only to `time`.
    unsafe { libc::clock_gettime(clock, &raw mut time) };
    let stat = read(pid, "stat");
    let children = stat.rsplit(") ").next().unwrap_or_default().split(' ').skip(13).take(2);
    time.tv_sec as f64
        + time.tv_nsec as f64 / 1e9
        + children.filter_map(|ticks| ticks.parse::<f64>().ok()).sum::<f64>() / 100.0
}

impl Usage {
    pub fn of(program: &Started) -> Self {
        Self(family(program.0.id() as i32))
    }

    pub fn with(mut self, others: impl Iterator<Item = i32>) -> Self {
        self.0.extend(others.flat_map(family));
        self
    }

    /// Returns the percentage of one core that is used over the next `span`.
    pub fn cpu(&self, span: Duration) -> f64 {
        let used = || self.0.iter().map(|&pid| cpu_seconds(pid)).sum::<f64>();
        let (before, began) = (used(), Instant::now());
        std::thread::sleep(span);
        100.0 * (used() - before) / began.elapsed().as_secs_f64()
    }

    /// `Rss` counts a shared page in each process, and `Pss` shares it out.
    pub fn megabytes(&self, kind: &str) -> f64 {
        let of = |pid| {
            read(pid, "smaps_rollup").lines().find_map(|line| {
                line.strip_prefix(kind)?.strip_prefix(':')?.split_whitespace().next()?.parse::<f64>().ok()
            })
        };
        self.0.iter().filter_map(|&pid| of(pid)).sum::<f64>() * 1024.0 / 1e6
    }

    pub fn descriptors(&self) -> usize {
        self.0.iter().filter_map(|pid| fs::read_dir(format!("/proc/{pid}/fd")).ok()).map(Iterator::count).sum()
    }
}
