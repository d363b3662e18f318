//! `status hook`: what it shows, and that it never harms the agent.

use std::os::unix::fs::PermissionsExt;

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox};
use serde_json::json;

use crate::{fields, iterm};

#[test]
fn a_turn_is_painted_as_it_goes_and_the_tab_is_given_back() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("claude");
    for (payload, title, colour, badge, row) in [
        (start(), "🟢 demo-project", "00ff78", "", "idle|"),
        (prompt("go"), "🟢 demo-project", "00c853", "", "working|"),
        (
            permission("make"),
            "🔵✦ demo-project · Allow Bash",
            "00b0f0",
            "🔵✦ demo-project · Allow Bash",
            "permission|Allow Bash: make",
        ),
        (bash("PostToolUse", "make"), "🟢 demo-project", "00c853", "", "working|Bash: make"),
        (question("Which?"), "🟡✦ demo-project · Question", "ffcc00", "🟡✦ demo-project · Question", "question|Which?"),
        (stop("Built.\nMore."), "🟢✓ demo-project", "00ff78", "", "done|Built."),
        (event("SessionEnd", json!({"reason": "other"})), "", "default", "", "idle|"),
    ] {
        agent.hook(payload);
        assert_eq!(
            [tab.shows("tab"), tab.shows("colour"), tab.shows("badge"), fields(&agent.row(), "activity detail")],
            [title, colour, badge, row]
        );
    }
    assert_eq!(tab.shows("stray"), "-");
}

#[test]
fn nothing_is_painted_while_nothing_shown_changes() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("claude");
    agent.hook(prompt("go"));
    assert_ne!(tab.read(), "");
    agent.hook(bash("PreToolUse", "ls"));
    agent.hook(bash("PostToolUse", "ls"));
    agent.hook(event("Notification", json!({"notification_type": "idle_prompt"})));
    assert_eq!(tab.read(), "");
}

#[test]
fn an_unknown_terminal_gets_the_title_alone() {
    let sandbox = Sandbox::default().with(&[("TERM_PROGRAM", "Hyper")]);
    let (tab, agent) = sandbox.agent("claude");
    agent.hook(prompt("go"));
    assert_eq!(tab.read(), "\x1b]2;🟢 demo-project\x07");
    sandbox.status(&["focus", &tab.tty]).refused("Hyper");
}

#[test]
fn iterms_status_dot_is_left_to_its_own_hook_where_that_is_installed() {
    let sandbox = iterm().with(&[("TERM_PROGRAM_VERSION", "3.7.1")]);
    let ((tab, agent), (other_tab, other)) = (sandbox.agent("claude"), sandbox.agent("claude"));
    agent.hook(permission("a; b"));
    assert_eq!(tab.shows("status"), r"indicator=#00b0f0;status=waiting;status-color=#00b0f0;detail=Allow Bash: a\; b");
    sandbox.write(".config/iterm2/cc-status", "");
    agent.hook(question("Which?"));
    assert!(tab.shows("status").contains("Which?"), "iTerm2 leaves its link behind when it removes its hooks");
    sandbox.write(".claude/settings.json", r#"{"hooks": {"Stop": [{"hooks": [{"command": "cc-status"}]}]}}"#);
    other.hook(permission("make"));
    assert_eq!([other_tab.shows("status"), other_tab.shows("colour")], ["-", "00b0f0"]);
}

#[test]
fn bad_input_and_wrong_arguments_are_silent_and_logged() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("claude");
    for payload in [
        "",
        "garbage \0",
        "[]",
        "null",
        r#"{"hook_event_name": 7}"#,
        r#"{"hook_event_name": "FromTheFuture"}"#,
        &"[".repeat(100_000),
    ] {
        agent.run(Job::status(&["hook", "claude"]).stdin(payload)).silent();
    }
    for arguments in [&["hook"][..], &["hook", "vim"], &["hook", "--bogus", "--help"]] {
        agent.run(Job::status(arguments).stdin(prompt(&"x".repeat(200_000)))).silent();
    }
    sandbox.run(Job::status(&["hook", "claude"]).stdin(start())).silent();
    agent.run(Job::shell("status hook claude <&-")).silent();
    assert_eq!((tab.read().as_str(), sandbox.record(&tab.tty)), ("", json!(null)));
    let log = sandbox.read(sandbox.state().join("errors.log"));
    assert!(log.contains("bad payload") && log.contains("names no agent"), "{log}");
}

#[test]
fn a_payload_over_the_limit_is_read_to_its_end_and_still_counts() {
    let sandbox = iterm();
    let (_tab, agent) = sandbox.agent("claude");
    // A file never keeps the hook waiting, as a pipe's writer does on a busy machine. `cat` prints what is left of it.
    sandbox.write("huge", format!(r#"{{"hook_event_name":"Stop","x":"{}"#, "x".repeat(33 << 20)));
    agent.run(Job::shell("{ status hook claude; cat; } <~/huge")).silent();
    assert_eq!(agent.row()["activity"], "done");
    assert!(sandbox.read(sandbox.state().join("errors.log")).contains("32 MiB"));
}

#[test]
fn input_that_never_closes_does_not_hold_it() {
    let sandbox = iterm();
    let (_tab, agent) = sandbox.agent("claude");
    agent
        .run(Job::shell(
            r#"mkfifo pipe; exec 3<>pipe; echo '{"hook_event_name":"Stop"}' >&3; status hook claude <pipe"#,
        ))
        .silent();
    assert_eq!(agent.row()["activity"], "done");
}

#[test]
fn a_held_lock_and_a_stopped_terminal_do_not_hold_it() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("claude");
    let lock = sandbox.hold_lock(&tab.tty);
    agent.hook(prompt("go"));
    assert!(sandbox.read(sandbox.state().join("errors.log")).contains("is busy"));
    lock.unlock().unwrap();
    tab.jam(true);
    agent.hook(prompt("go"));
    assert_eq!(fields(&agent.row(), "activity warnings"), r#"working|["display_update_failed"]"#);
    tab.jam(false);
    agent.hook(bash("PreToolUse", "ls"));
    assert_eq!(tab.shows("colour"), "00c853");
}

#[test]
fn a_state_folder_that_cannot_be_written_is_silent() {
    let sandbox = iterm();
    let (_tab, agent) = sandbox.agent("claude");
    std::fs::create_dir_all(sandbox.state()).unwrap();
    std::fs::set_permissions(sandbox.state(), std::fs::Permissions::from_mode(0o500)).unwrap();
    agent.hook(prompt("go"));
    // Root writes anywhere, but not through a file.
    let file = sandbox.write("a-file", "");
    agent.run(Job::status(&["hook", "claude"]).stdin(start()).with("XDG_STATE_HOME", file.display())).silent();
    agent.run(Job::status(&["set", "pink"]).with("XDG_STATE_HOME", file.display())).refused("a-file");
}

#[test]
fn the_store_is_private_and_holds_no_whole_prompt_and_no_secret() {
    let sandbox = iterm().with(&[("API_TOKEN", "from-the-environment")]);
    let (tab, agent) = sandbox.agent("claude");
    agent.hook(prompt("fix the login\na private thought"));
    agent.hook(permission("curl -H 'Authorization: Bearer hunter2' x"));
    let stored = String::from_utf8(sandbox.files().into_values().flatten().collect()).unwrap();
    assert!(
        stored.contains("Bearer •••")
            && ["private", "hunter2", "from-the-environment"].iter().all(|text| !stored.contains(text)),
        "{stored}"
    );
    assert_eq!(
        [sandbox.state(), sandbox.record_path(&tab.tty)]
            .map(|path| path.metadata().unwrap().permissions().mode() & 0o777),
        [0o700, 0o600]
    );
}

#[test]
fn a_nested_headless_or_foreign_agent_paints_nothing() {
    let sandbox = iterm();
    let (tab, outer) = sandbox.agent("claude");
    outer.start(&sandbox, Job::new(&["claude"])).hook(permission("nested"));
    let other_tab = sandbox.tab();
    let headless = other_tab.shell.start(&sandbox, Job::new(&["claude", "-p", "hi"]));
    headless.hook(permission("headless"));
    let foreign = other_tab.shell.start(&sandbox, Job::new(&["claude"]).with("HOME", sandbox.project.display()));
    foreign.run(Job::status(&["hook", "claude"]).stdin(start()).with("HOME", sandbox.home.display())).silent();
    assert_eq!(tab.read(), "");
    assert_eq!(sandbox.status(&["backfill"]).ok(), "backfill: repainted 0, floored 1, skipped 0\n");
    assert_eq!(other_tab.read(), "");
}

#[test]
fn a_corrupt_record_is_kept_aside_and_harms_no_other_tab() {
    let sandbox = iterm();
    let ((tab, agent), (_other_tab, other)) = (sandbox.agent("claude"), sandbox.agent("claude"));
    other.hook(permission("make"));
    sandbox.write(sandbox.record_path(&tab.tty), r#"{"version": 2}"#);
    assert_eq!(
        sandbox.scan().iter().map(|row| fields(row, "color status_source")).collect::<Vec<_>>(),
        ["lightblue|canonical", "none|invalid"]
    );
    agent.hook(prompt("go"));
    assert_eq!(agent.row()["activity"], "working");
    assert!(sandbox.files().values().any(|bytes| bytes == br#"{"version": 2}"#));
}

#[test]
fn a_session_file_left_by_an_earlier_process_is_ignored() {
    let sandbox = iterm();
    let (_tab, agent) = sandbox.agent("claude");
    sandbox.write(
        format!(".claude/sessions/{}.json", agent.pid),
        r#"{"status": "busy", "statusUpdatedAt": 1700000000000}"#,
    );
    assert_eq!(agent.row()["activity"], "unknown");
    write_session_file(&sandbox, &agent, json!({"status": "busy", "procStart": "1"}));
    assert_eq!(agent.row()["activity"], "unknown");
    write_session_file(
        &sandbox,
        &agent,
        json!({"status": "busy", "name": "Fix login", "nameSource": "auto", "sessionId": "s9"}),
    );
    assert_eq!(fields(&agent.row(), "activity name session_id"), "working|Fix login|s9");
}
