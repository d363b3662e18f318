use serde_json::Value;

use super::Copilot;
use super::log::{HINTS, Log};
use crate::agents::replay::Recordings;
use crate::agents::tail::Line;
use crate::status::{Event, EventKind, Facts, Stamp};

/// A timeline's `log` has the lines of one write, less the fields that nothing reads.
fn read_file(facts: &mut Facts, lines: &[Value]) {
    let records = lines.iter().filter_map(|line| line["log"].as_array()).flatten().map(Value::to_string);
    let hinted: Vec<_> = records.filter(|record| HINTS.iter().any(|hint| record.contains(hint))).collect();
    let log = Log::of(hinted.iter().map(|record| Line::new(record.as_bytes())));
    if let Some(report) = log.report(|| lines.iter().rev().find_map(|line| line["working"].as_bool()) == Some(true)) {
        facts.apply_report(report);
    }
    for (thread, trace) in log.traces() {
        // The engine reads the log again after a subagent's first hook. A replay does not, and would lose the trace.
        if !thread.is_empty() {
            let kind = Some(EventKind::ToolsSettled);
            facts.apply_event(&Event { thread: thread.clone(), kind, ..Event::default() }, Stamp::default());
        }
        facts.apply_trace(thread, trace);
    }
}

#[test]
fn each_recording_gives_the_truth_even_if_a_hook_is_lost() {
    let truths = &[
        ("copilot-background-shell", "idle permission background done"),
        ("copilot-compact-clear", "idle done done idle idle idle"),
        ("copilot-edits", "idle permission permission done"),
        (
            "copilot-interrupt-tool-queued",
            "idle question done permission working working idle working working working done",
        ),
        ("copilot-path-plan-refused", "idle permission idle question idle"),
        ("copilot-permission", "idle done permission working done permission idle"),
        (
            "copilot-permission-parallel",
            "idle permission permission working done permission permission permission working done",
        ),
        ("copilot-question-interrupt-error", "idle question done working working idle error"),
        ("copilot-retries-plan", "idle error question working done"),
        ("copilot-shell-killed", "idle background background background done"),
        ("copilot-subagent", "idle permission working working done"),
    ];
    Recordings { agent: &Copilot, truths, read_file, file_covers_hooks: true }.check();
}

/// Only a hook makes a subagent count as running, and autopilot goes on sooner than the log is written.
#[test]
fn each_recording_that_needs_its_hooks_gives_the_truth() {
    let truths = &[
        ("copilot-autopilot", "idle working done"),
        ("copilot-subagent-background", "idle working done working permission done"),
        ("copilot-subagent-killed", "idle working working done"),
    ];
    Recordings { agent: &Copilot, truths, read_file, file_covers_hooks: false }.check();
}

#[test]
fn a_session_that_was_left_in_mid_turn_runs_and_asks_behind_the_new_one() {
    let truths = &[("copilot-two-sessions", "working done permission permission permission")];
    Recordings { agent: &Copilot, truths, read_file, file_covers_hooks: false }.check_in_order();
}
