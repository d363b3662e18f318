use serde_json::Value;

use super::rollout::last_turn;
use crate::agents::replay::Recordings;
use crate::agents::tail::Tail;
use crate::status::Facts;

/// The rollout that the first hook names is the tab's own.
fn read_file(facts: &mut Facts, lines: &[Value]) {
    let last = lines.last().unwrap();
    if let Some(typed_ms) = last["typed_ms"].as_i64() {
        return facts.notice_key(typed_ms, last["t_ms"].as_i64().unwrap());
    }
    let own = lines.iter().find_map(|line| line["hook"].get("transcript_path")).or(last.get("path"));
    if own.is_some() && last.get("path") == own {
        let records = lines.iter().filter(|line| line.get("path") == own).map(|line| format!("{}\n", line["record"]));
        let (report, trace) = last_turn(&Tail(String::from_iter(records).into_bytes()));
        report.into_iter().for_each(|report| facts.apply_report(report));
        facts.apply_trace(String::new(), trace);
    }
}

const TRUTHS: &[(&str, &str)] = &[
    ("codex-auto-review", "working done working done permission"),
    ("codex-clear-compact-resume", "idle idle idle done idle done done done idle idle done"),
    ("codex-goal", "working working done working done"),
    ("codex-interrupt", "idle idle idle working idle working idle"),
    ("codex-permission", "idle idle idle permission done permission idle"),
    ("codex-plain", "idle idle idle done done"),
    ("codex-question", "idle idle idle idle question done done done"),
    ("codex-review", "working done"),
    ("codex-side", "working permission permission done done permission done"),
    ("codex-subagent", "idle idle idle working done"),
];

#[test]
fn each_recording_gives_the_truth_however_its_hooks_arrive() {
    Recordings { agent: &super::Codex, truths: TRUTHS, read_file, file_covers_hooks: false }.check();
}

#[test]
fn a_plan_waits_until_a_key_is_pressed() {
    let truths = &[("codex-plan", "question question done question working done")];
    Recordings { agent: &super::Codex, truths, read_file, file_covers_hooks: false }.check_in_order();
}
