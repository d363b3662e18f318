use std::path::Path;

use serde_json::Value;

use super::SessionFile;
use crate::agents::Payload;
use crate::agents::replay::Recordings;
use crate::status::Facts;

fn read_file(facts: &mut Facts, lines: &[Value]) {
    if let Some(team) = lines.last().unwrap().get("team") {
        facts.teammates_at_work = super::team::count_at_work(team);
    }
    let fields = &lines.last().unwrap()["session_file"];
    if fields.is_object() {
        facts.apply_report(SessionFile::new(Payload(fields.clone()), Path::new("")).unwrap().reading().report.unwrap());
    }
}

const TRUTHS: &[(&str, &str)] = &[
    ("claude-api-errors", "idle idle idle error error error error error"),
    ("claude-async-hooks", "idle idle idle done permission idle"),
    ("claude-background-shell", "idle idle idle background done"),
    ("claude-clear-compact", "idle idle idle done idle idle idle done"),
    (
        "claude-hook-exit-codes",
        "idle idle idle idle idle done done permission permission idle done done done done done",
    ),
    ("claude-idle", "idle idle idle done working idle"),
    ("claude-interrupt-early", "idle idle idle working idle idle"),
    ("claude-interrupt-permission", "idle idle idle permission idle"),
    ("claude-interrupt-stream", "idle idle idle working idle working idle"),
    ("claude-interrupt-tool", "idle idle idle working idle"),
    ("claude-late-install", "idle idle done"),
    ("claude-permission-approve", "idle idle idle permission working done"),
    ("claude-permission-deny", "idle idle idle permission permission idle permission permission permission done"),
    ("claude-permission-parallel", "idle idle idle permission permission done"),
    ("claude-plain", "idle idle idle done done"),
    ("claude-plan", "idle idle idle question idle question question done"),
    ("claude-question", "idle idle idle question done question idle"),
    ("claude-queued", "working done"),
    ("claude-queued-and-local", "idle idle idle working done done done done working working idle"),
    ("claude-subagent-background", "idle idle idle working permission done"),
    ("claude-subagent-denied", "idle idle idle working permission done working working working working working done"),
    ("claude-subagent-foreground", "idle idle idle done"),
    ("claude-subagent", "idle idle idle done"),
    ("claude-tool-auto", "idle idle idle done done done"),
    ("claude2.1.292-interrupt-stream", "idle idle idle working idle working idle"),
    ("claude2.1.292-interrupt-tool", "idle idle idle working idle"),
    (
        "claude2.1.292-permission-deny",
        "idle idle idle permission permission idle permission permission permission done",
    ),
];

#[test]
fn each_recording_gives_the_truth_however_its_hooks_arrive() {
    Recordings { agent: &super::Claude, truths: TRUTHS, read_file, file_covers_hooks: true }.check();
}

/// Only hooks tell a menu from a dialog in mid-turn, and a lead's own work from its teammates'.
#[test]
fn each_recording_that_needs_its_hooks_gives_the_truth() {
    let truths = &[
        ("claude-paused", "idle working working done question error"),
        ("claude-teammate", "working done working permission done"),
        ("claude-teammate-pane", "working permission done working done"),
    ];
    Recordings { agent: &super::Claude, truths, read_file, file_covers_hooks: false }.check_in_order();
}
