//! The time, and how it is written.

use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::process;
use crate::status::Stamp;

pub fn now() -> Stamp {
    Stamp { ns: process::uptime_ns(), ms: unix_ms(SystemTime::now()) }
}

pub fn unix_ms(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64)
}

/// When the file was last written. A link is followed.
pub fn modified_ms(path: &Path) -> Option<i64> {
    path.metadata().and_then(|about| about.modified()).ok().map(unix_ms)
}

/// `2026-12-25T08:41:18.123000+00:00`, which every release of Python's `fromisoformat` reads.
pub fn iso(ms: i64) -> String {
    let time = jiff::Timestamp::from_millisecond(ms).unwrap_or_default();
    time.strftime("%Y-%m-%dT%H:%M:%S.%6f+00:00").to_string()
}

pub fn parse_iso(text: &str) -> Option<i64> {
    text.parse().ok().map(jiff::Timestamp::as_millisecond)
}

/// A length of time in its largest unit: `40s`, `12m`, `2h`, `1d`.
pub fn age(ms: i64) -> String {
    match ms.max(0) / 1000 {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m", seconds / 60),
        seconds @ ..86_400 => format!("{}h", seconds / 3600),
        seconds => format!("{}d", seconds / 86_400),
    }
}

/// The seconds that an environment variable holds, or else `default`.
pub(crate) fn seconds_from_env(name: &str, default: f64) -> Duration {
    let given = std::env::var(name).ok().and_then(|text| text.trim().parse::<f64>().ok());
    Duration::from_secs_f64(given.filter(|seconds| !seconds.is_nan()).unwrap_or(default).clamp(0.0, 1e9))
}

/// A time to come as the local clock will show it, with its day unless that is today.
pub fn time_ahead(ms: i64, now_ms: i64) -> String {
    let local =
        |ms| jiff::Timestamp::from_millisecond(ms).unwrap_or_default().to_zoned_datetime(jiff::tz::TimeZone::system());
    let then = local(ms);
    then.strftime(if then.date() == local(now_ms).date() { "%H:%M" } else { "%H:%M on %a %-d %b" }).to_string()
}

/// Looks again and again until there is something, or `patience` has run out.
pub fn wait_for<T>(patience: std::time::Duration, mut look: impl FnMut() -> Option<T>) -> Option<T> {
    let began = std::time::Instant::now();
    loop {
        match look() {
            None if began.elapsed() < patience => std::thread::sleep(std::time::Duration::from_millis(100)),
            found => return found,
        }
    }
}
