use crate::agents::replay::Recordings;

const TRUTHS: &[(&str, &str)] =
    &[("opencode-tour", "idle done permission done permission idle question done working working idle error")];

#[test]
fn each_recording_gives_the_truth_however_its_hooks_arrive() {
    Recordings { agent: &super::Opencode, truths: TRUTHS, read_file: |_, _| {}, file_covers_hooks: false }.check();
}

#[test]
fn a_dialog_outlasts_a_prompt_to_its_own_session_and_to_another() {
    let truths = &[("opencode-prompt-at-dialog", "permission permission permission working done")];
    Recordings { agent: &super::Opencode, truths, read_file: |_, _| {}, file_covers_hooks: false }.check_in_order();
}
