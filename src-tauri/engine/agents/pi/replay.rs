use crate::agents::replay::Recordings;

const TRUTHS: &[(&str, &str)] = &[("pi-tour", "idle done permission done working idle error idle")];

#[test]
fn each_recording_gives_the_truth_however_its_hooks_arrive() {
    Recordings { agent: &super::Pi, truths: TRUTHS, read_file: |_, _| {}, file_covers_hooks: false }.check();
}
