//! The fifteen faults of terminal_status.py, in order, each absent.

use dotbar_rig::{Job, Sandbox, wait_until};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::fields;

fn with_profile() -> Sandbox {
    let sandbox = crate::with_profile();
    sandbox.configure("scan.ask_iterm = false");
    sandbox
}

fn dot_file(tty: &str) -> String {
    format!(".claude/tab-dots/{}.dot", tty.replace('/', "-"))
}

#[test]
fn f01_a_slow_older_command_loses_to_a_newer_one() {
    let sandbox = with_profile();
    let (tab, agent) = sandbox.agent("claude");
    // The older command is held up at the lock, and then stopped so that the newer one gets there first.
    let lock = sandbox.hold_lock(&tab.tty);
    let script = r#"TERMINAL_STATUS_DEBUG=1 status set yellow old 2>"$HOME/said" & echo $! >"$HOME/pid"; wait $!; echo $? >"$HOME/code""#;
    agent.spawn(Job::shell(script));
    wait_until("the older command to start", || {
        sandbox.read("said").ends_with('\n') && sandbox.read("pid").ends_with('\n')
    });
    let older = Pid::from_raw(sandbox.read("pid").trim().parse().unwrap()).unwrap();
    kill_process(older, Signal::STOP).unwrap();
    wait_until("it to stop", || {
        dotbar_engine::process::Table::process(&dotbar_engine::process::Kernel, older.as_raw_pid()).unwrap().suspended
    });
    lock.unlock().unwrap();
    agent.status(&["set", "purple", "new"]).ok();
    kill_process(older, Signal::CONT).unwrap();
    dotbar_rig::wait_eq(|| sandbox.read("code"), "1\n");
    assert_eq!(tab.shows("tab"), "🟣✦ new");
}

#[test]
fn f02_a_label_at_the_limit_loads_again() {
    let sandbox = with_profile();
    let (_tab, agent) = sandbox.agent("claude");
    agent.status(&["ticket", "TK-123"]).ok();
    for length in 508..=512 {
        agent.status(&["set", "purple", &"x".repeat(length), "--stopped"]).ok();
        assert_eq!(fields(&agent.row(), "status_source color"), "canonical|purple");
    }
    agent.status(&["set", "purple", &"x".repeat(513)]).refused("512");
}

#[test]
fn f03_another_time_zone_sees_the_same_owner() {
    let sandbox = with_profile();
    let (tab, agent) = sandbox.agent("claude");
    agent.run(Job::status(&["set", "purple", "TK-1 memo"]).with("TZ", "PST8")).ok();
    let from_nepal = || agent.run(Job::status(&["start"]).with("TZ", "NPT-5:45")).ok();
    assert!(from_nepal().ends_with("🟣 TK-1 · memo\n"));

    // The same record as terminal_status.py would have written it, with a key of someone else's.
    let mut record = sandbox.record(&tab.tty);
    record.as_object_mut().unwrap().remove("dotbar");
    record["note"] = json!("kept");
    sandbox.write(sandbox.record_path(&tab.tty), format!("{record:#}"));
    assert!(from_nepal().ends_with("🟣 TK-1 · memo\n"));
    agent.status(&["set-variant", "stopped"]).ok();
    assert_eq!(
        fields(&sandbox.record(&tab.tty), "title revision ticket_source note"),
        "🟣🛑 TK-1 · memo|2|explicit|kept"
    );
}

#[test]
fn f04_the_next_agent_does_not_inherit_a_ticket() {
    let sandbox = with_profile();
    let (tab, first) = sandbox.agent("claude");
    assert_eq!(first.status(&["auto-bind", "--prompt", "go on with TK-42"]).json()["action"], "bound-explicit");
    first.kill();
    let second = tab.shell.start(&sandbox, Job::new(&["claude"]));
    assert_eq!(second.status(&["auto-bind", "--prompt", "ok"]).json()["action"], "skipped-trivial");
    assert_eq!(second.row()["ticket"], "");
}

#[test]
fn f05_a_bare_deferential_green_keeps_label_and_tint() {
    let sandbox = with_profile();
    let (tab, agent) = sandbox.agent("claude");
    agent.status(&["set", "green", "deploy", "--monitoring"]).ok();
    agent.status(&["set", "green", "--deferential"]).ok();
    assert_eq!((tab.shows("tab"), tab.shows("colour")), ("🟢 deploy".into(), "009688".into()));
}

#[test]
fn f06_a_ticket_before_any_set_leaves_no_tombstone() {
    for arguments in [&["ticket", "5"][..], &["auto-bind", "--prompt", "TK-5"]] {
        let sandbox = with_profile();
        let (tab, agent) = sandbox.agent("claude");
        agent.status(arguments).ok();
        agent.status(&["start"]).ok();
        assert_eq!(tab.shows("tab"), "🟢 TK-5 · WORKING");
    }
}

#[test]
fn f07_the_process_table_is_never_stale() {
    let sandbox = with_profile();
    let (old_tab, old) = sandbox.agent("claude");
    assert_eq!(sandbox.scan().len(), 1);
    let (new_tab, _new) = sandbox.agent("codex");
    old.kill();
    assert_eq!(sandbox.scan().iter().map(|row| fields(row, "tty")).collect::<Vec<_>>(), [new_tab.tty.as_str()]);
    sandbox.status(&["backfill"]).ok();
    assert_eq!(old_tab.read(), "");
}

#[test]
fn f08_a_fresh_legacy_purple_is_never_flattened() {
    for arguments in [&["backfill"][..], &["set", "green", "--deferential"], &["start"]] {
        let sandbox = with_profile();
        let (tab, agent) = sandbox.agent("claude");
        sandbox.write(dot_file(&tab.tty), "🟣 TK-8 · old gate\n");
        agent.status(arguments).ok();
        assert_eq!(
            (tab.shows("tab"), sandbox.read(dot_file(&tab.tty))),
            ("🟣✦ TK-8 · old gate".into(), "🟣 TK-8 · old gate".into())
        );
    }
}

#[test]
fn f09_a_later_paint_clears_a_failed_one() {
    let sandbox = with_profile();
    let (tab, agent) = sandbox.agent("claude");
    for arguments in [&["repaint"][..], &["set-variant", "stopped"]] {
        tab.jam(true);
        agent.status(&["set", "purple"]).refused("Ctrl-Q");
        assert_eq!(sandbox.status(&["audit"]).code, 1);
        tab.jam(false);
        agent.status(arguments).ok();
        sandbox.status(&["audit"]).ok();
    }
}

#[test]
fn f10_a_variant_is_saved_even_if_the_terminal_is_stuck() {
    let sandbox = with_profile();
    let (tab, agent) = sandbox.agent("claude");
    agent.status(&["set", "purple"]).ok();
    tab.jam(true);
    agent.status(&["set-variant", "stopped"]).refused("saved");
    assert_eq!(agent.row()["variant"], "stopped");
}

#[test]
fn f11_text_stays_text_in_the_terminal() {
    let sandbox = with_profile();
    let (tab, agent) = sandbox.agent("claude");
    agent.status(&["set", "green", "a\u{9c}\u{9b}31m\u{202e}\\(b)"]).ok();
    assert_eq!((tab.shows("tab"), tab.shows("badge")), (r"🟢 a31m\(b)".into(), r"🟢 a31m\\(b)".into()));
}

#[test]
fn f12_clear_unsets_the_variable() {
    let sandbox = with_profile();
    let (tab, agent) = sandbox.agent("claude");
    agent.status(&["set", "green"]).ok();
    agent.status(&["clear"]).ok();
    assert!(tab.read().ends_with("\x1b]1337;SetUserVar=abramsTitle\x07"));
}

#[test]
fn f13_text_that_is_not_utf8_breaks_nothing() {
    let sandbox = with_profile();
    let ((tab, agent), (legacy_tab, _other)) = (sandbox.agent("claude"), sandbox.agent("claude"));
    agent.run(Job::shell(r#"status set green "$(printf 'a\377')""#)).refused("UTF-8");
    assert_eq!(agent.run(Job::shell(r"printf '\377 TK-3' | status auto-bind")).json()["ticket"], "TK-3");
    sandbox.write(dot_file(&tab.tty), b"\xff");
    sandbox.write(dot_file(&legacy_tab.tty), b"\xff");
    let rows: Vec<_> = sandbox.scan().iter().map(|row| fields(row, "color warnings")).collect();
    assert_eq!(rows, [r#"green|["claude_mirror_disagrees"]"#, "none|[]"]);
}

#[test]
fn f14_the_pending_reason_and_its_stop_mark_survive() {
    let sandbox = with_profile();
    let (_tab, agent) = sandbox.agent("claude");
    agent.status(&["set", "purple", "memo"]).ok();
    for arguments in [&["set", "lightblue", "--stopped"][..], &["set-variant", "waiting"]] {
        assert!(agent.status(arguments).ok().ends_with("🟣🛑 memo\n"));
    }
}

#[test]
fn f15_a_second_ticket_id_stays_in_the_label() {
    let sandbox = with_profile();
    let (_tab, agent) = sandbox.agent("claude");
    agent.status(&["set", "green", "TK-1 TK-2 merge"]).ok();
    agent.status(&["ticket", "3"]).ok();
    assert_eq!(agent.row()["label"], "🟢 TK-3 · TK-2 merge");
}

#[test]
fn f15_all_goes_past_a_failing_tab_and_does_not_override_tty() {
    let sandbox = with_profile();
    let tabs = [(); 3].map(|()| sandbox.agent("claude"));
    tabs[1].0.jam(true);
    tabs[0].1.status(&["set", "pink", "all", "--all", "claude"]).refused(&tabs[1].0.tty);
    sandbox.status(&["set", "green", "one", "--all", "claude", "--tty", &tabs[0].0.tty]).ok();
    assert_eq!([tabs[0].0.shows("tab"), tabs[2].0.shows("tab")], ["🟢 one", "🩷 all"]);
}
