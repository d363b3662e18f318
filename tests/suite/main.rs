//! The `status` program from outside, in real ptys and real tmux.

mod agents;
mod broker;
mod closing_question;
mod commands;
mod config;
mod conformance;
mod conversations;
mod copilot;
mod daemons;
mod diagnosis;
mod extensions;
mod faults;
mod feed;
mod finding;
mod fuzz;
mod git;
mod guard;
mod handling;
mod hardships;
mod history;
mod hook;
mod import;
mod inbox;
mod install;
mod launch;
mod layout;
mod limits;
mod mac;
mod names;
mod net;
mod opening;
mod packaging;
mod queue;
mod races;
mod releases;
mod remote;
mod secrets;
mod silence;
mod snapshots;
mod supervisor;
mod terminals;
mod tickets;
mod tmux;
mod toolbelt;
mod wrap;
mod zellij;

use dotbar_rig::{ITERM, Sandbox};

fn iterm() -> Sandbox {
    Sandbox::default().with(&ITERM)
}

/// As terminal_status.py's author has it.
fn with_profile() -> Sandbox {
    iterm().with(&[("DOTBAR_PROFILE", "terminal-status")])
}

/// Some of a row's fields, with `|` between them.
fn fields(row: &serde_json::Value, keys: &str) -> String {
    keys.split(' ')
        .map(|key| row[key].as_str().map_or_else(|| row[key].to_string(), str::to_owned))
        .collect::<Vec<_>>()
        .join("|")
}
