use serde_json::Value;

use super::chat_file::mishap;
use crate::agents::replay::Recordings;
use crate::agents::tail::Line;
use crate::status::Facts;

fn read_file(facts: &mut Facts, lines: &[Value]) {
    if let Some(report) = mishap(&Line::new(lines.last().unwrap()["chat"].to_string().as_bytes())) {
        facts.apply_report(report);
    }
}

const TRUTHS: &[(&str, &str)] =
    &[("gemini-tour", "idle done permission done permission idle question done working idle idle error")];

#[test]
fn each_recording_gives_the_truth_however_its_hooks_arrive() {
    Recordings { agent: &super::Gemini, truths: TRUTHS, read_file, file_covers_hooks: false }.check();
}
