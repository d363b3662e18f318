use crate::agents::replay::Recordings;

const TRUTHS: &[(&str, &str)] = &[
    ("codex-clear-compact-resume", "idle idle idle done idle done done done idle idle done"),
    ("codex-interrupt", "idle idle idle working idle working idle"),
    ("codex-permission", "idle idle idle permission done permission idle"),
    ("codex-plain", "idle idle idle done done"),
    ("codex-question", "idle idle idle idle question done done done"),
    ("codex-subagent", "idle idle idle working done"),
];

#[test]
fn each_recording_gives_the_truth_however_its_hooks_arrive() {
    Recordings { agent: &super::Codex, truths: TRUTHS, read_file: |_, _| {}, file_covers_hooks: false }.check();
}
