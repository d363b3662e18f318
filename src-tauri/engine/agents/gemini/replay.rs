use serde_json::Value;

use super::chat_file::mishap;
use crate::agents::replay::Recordings;
use crate::agents::tail::Line;
use crate::status::Facts;

fn read_file(facts: &mut Facts, lines: &[Value]) {
    let last = lines.last().unwrap();
    if let [Some(typed_ms), Some(drawn_ms), Some(ms)] = ["typed_ms", "drawn_ms", "t_ms"].map(|key| last[key].as_i64()) {
        facts.notice_screen(typed_ms, drawn_ms, ms);
    }
    if let Some(report) = mishap(&Line::new(last["chat"].to_string().as_bytes())) {
        facts.apply_report(report);
    }
}

const TRUTHS: &[(&str, &str)] =
    &[("gemini-tour", "idle done permission done permission idle question done working idle idle error")];

#[test]
fn each_recording_gives_the_truth_however_its_hooks_arrive() {
    Recordings { agent: &super::Gemini, truths: TRUTHS, read_file, file_covers_hooks: false }.check();
}

/// An MCP tool is approved and runs for long. Then come the dialogs about a loop and about the quota.
#[test]
fn the_screen_tells_of_what_no_hook_does() {
    let truths =
        &[("gemini-silent-dialogs", "permission working done question question idle question working working done")];
    Recordings { agent: &super::Gemini, truths, read_file, file_covers_hooks: false }.check_in_order();
}
