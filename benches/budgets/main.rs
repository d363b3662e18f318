//! Measures each figure of `docs/performance.md`, and fails if one misses its target. It reads `/proc` and drives an
//! X display, so it runs only on Linux.
//!
//! usage: budgets BUILD [--soak SECONDS] [--rest SECONDS] [commands] [events] [watch] [app] [inbox] [soak]

mod app;
mod commands;
mod crowd;
mod display;
mod events;
mod inbox;
mod report;
// The tests use the rest of it.
#[allow(dead_code)]
#[path = "../../tests/desktop/harness/screen.rs"]
mod screen;
mod soak;
mod usage;
mod watch;

use std::process::ExitCode;
use std::time::Duration;

use report::Report;

const PARTS: [&str; 6] = ["commands", "events", "watch", "app", "inbox", "soak"];

fn main() -> ExitCode {
    let words: Vec<_> = std::env::args().skip(1).collect();
    let value = |flag: &str| words.windows(2).find(|pair| pair[0] == flag).map(|pair| pair[1].as_str());
    let seconds = |flag, usual| Duration::from_secs(value(flag).map_or(usual, |given| given.parse().expect("seconds")));
    let is_named = |part: &str| words.iter().any(|word| word == part);
    let is_wanted = |part| is_named(part) || !PARTS.into_iter().any(is_named);
    dotbar_rig::use_build(words.first().expect("the folder of a release build"));
    // Five minutes hold five backfills and one autosave, as any five of a long day do.
    let (mut report, rest) = (Report::default(), seconds("--rest", 300));

    let _others = crowd::other_processes();
    if is_wanted("commands") {
        commands::measure(&mut report);
    }
    if is_wanted("events") {
        events::measure(&mut report);
    }
    if is_wanted("watch") {
        watch::measure(&mut report, rest);
    }
    if is_wanted("app") {
        app::measure(&mut report, rest);
    }
    if is_wanted("inbox") {
        inbox::measure(&mut report);
    }
    if is_wanted("soak") {
        soak::measure(&mut report, seconds("--soak", 600));
    }
    if report.has_miss { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
