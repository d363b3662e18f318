//! Asylum, as stand-ins that do what its source does: `asylum` stays on its tab's tty, and one detached `asylum __broker`
//! runs iTerm2's link for each event, with the payload on stdin and the sending tab's session in two variables.

use std::os::unix::fs::symlink;
use std::path::PathBuf;

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox, StandIn, Tab};
use serde_json::Value;

use super::row;
use crate::iterm;

const LINK: &str = ".config/iterm2/cc-status";

/// iTerm2's program notes its session and its input.
fn with_iterms_link() -> (Sandbox, PathBuf) {
    let sandbox = iterm();
    let theirs = sandbox
        .write_script("iTerm.app/cc-status", "#!/bin/sh\n{ echo \"$TERM_SESSION_ID\" \"$@\"; cat; } >~/heard; exit 3");
    sandbox.write(".config/iterm2/other", "");
    symlink(&theirs, sandbox.home.join(LINK)).unwrap();
    (sandbox, theirs)
}

fn install(sandbox: &Sandbox, flags: &[&str]) -> String {
    sandbox.status(&[&["install", "claude", "--yes"], flags].concat()).ok()
}

fn target(sandbox: &Sandbox) -> PathBuf {
    sandbox.home.join(LINK).read_link().unwrap()
}

fn launch(sandbox: &Sandbox, session: &str) -> (Tab, StandIn) {
    let tab = sandbox.tab();
    let asylum = tab.shell.start(sandbox, Job::new(&["asylum"]).with("TERM_SESSION_ID", session));
    (tab, asylum)
}

#[test]
fn each_tab_lights_and_iterms_program_gets_the_same_bytes() {
    let (sandbox, _) = with_iterms_link();
    sandbox.write(".asylum/session.key", "");
    assert!(install(&sandbox, &[]).contains("so that agents in Asylum light their tabs"));
    let ((one, first), (two, _second)) = (launch(&sandbox, "w0t0p0:AAAA"), launch(&sandbox, "w0t1p0:BBBB"));
    let broker = first.start_by(&sandbox, "asylum", r#"exec setsid "$STAND_IN" __broker"#);
    let link = sandbox.home.join(LINK).display().to_string();
    let send = |session: &str, payload: Value| {
        let job = Job::new(&[&link]).with("TERM_SESSION_ID", session).with("ITERM_SESSION_ID", session);
        broker.run(job.stdin(format!(" {payload}\n"))).silent();
        assert_eq!(sandbox.read("heard"), format!("{session}\n {payload}\n"));
    };
    send("w0t1p0:BBBB", permission("make deploy"));
    assert_eq!([one.shows("colour"), two.shows("colour")], ["-", "00b0f0"]);
    send("w3t3p3:AAAA", prompt("go"));
    assert_eq!(row(&sandbox, &one, "activity runtime remote"), "working|claude|asylum");

    // Panes of a multiplexer share their terminal's session.
    let (three, _third) = launch(&sandbox, "w0t0p0:AAAA");
    send("w0t0p0:AAAA", permission("make"));
    send("w0t9p0:CCCC", permission("make"));
    assert_eq!([one.shows("colour"), three.shows("colour")], ["00c853", "-"]);

    // An agent on the host calls the same path, and gets iTerm2's program alone.
    let (tab, local) = sandbox.agent("claude");
    let outcome = local.run(Job::new(&[&link, "--flag"]).with("TERM_SESSION_ID", "w0t1p0:BBBB").stdin(stop("Done.")));
    assert_eq!((outcome.code, sandbox.read("heard")), (3, format!("w0t1p0:BBBB --flag\n{}", stop("Done."))));
    assert_eq!([tab.shows("colour"), two.shows("colour")], ["-", "00b0f0"]);

    sandbox.write_script("iTerm.app/cc-status", "#!/bin/sh\nexec sleep 600");
    broker.run(Job::new(&[&link]).with("TERM_SESSION_ID", "w0t1p0:BBBB").stdin(stop("Deployed."))).silent();
    assert_eq!(row(&sandbox, &two, "detail"), "Deployed.");
}

#[test]
fn the_link_is_taken_only_when_wanted_is_mended_after_an_upgrade_and_goes_back() {
    let (sandbox, theirs) = with_iterms_link();
    install(&sandbox, &[]);
    assert_eq!(target(&sandbox), theirs);
    install(&sandbox, &["--asylum", "--dry-run"]);
    assert_eq!(target(&sandbox), theirs);
    install(&sandbox, &["--asylum"]);
    assert!(target(&sandbox).ends_with("dotbar/bin/status"));

    sandbox.write(".asylum/session.key", "");
    install(&sandbox, &["--no-asylum"]);
    install(&sandbox, &[]);
    assert_eq!(target(&sandbox), theirs);

    install(&sandbox, &["--asylum"]);
    let upgraded = PathBuf::from("../../iTerm 2.app/cc-status");
    std::fs::remove_file(sandbox.home.join(LINK)).unwrap();
    symlink(&upgraded, sandbox.home.join(LINK)).unwrap();
    assert!(sandbox.status(&["doctor"]).stdout.contains("agents in Asylum light no tab"));
    install(&sandbox, &[]);
    assert!(!sandbox.status(&["doctor"]).stdout.contains("Asylum"));
    sandbox.status(&["uninstall", "--yes"]).ok();
    assert_eq!(target(&sandbox), upgraded);
    assert_eq!(sandbox.home.join(".config/iterm2").read_dir().unwrap().count(), 2);

    std::fs::remove_file(sandbox.home.join(LINK)).unwrap();
    let refused = sandbox.status(&["install", "claude", "--yes", "--asylum"]);
    assert!(refused.code == 1 && refused.stderr.contains("is no link"), "{refused:?}");
}
