use crate::agents::replay::Recordings;

const TRUTHS: &[(&str, &str)] =
    &[("opencode-tour", "idle done permission done permission idle question done working working idle error")];

#[test]
fn each_recording_gives_the_truth_however_its_hooks_arrive() {
    Recordings { agent: &super::Opencode, truths: TRUTHS, read_file: |_, _| {}, file_covers_hooks: false }.check();
}
