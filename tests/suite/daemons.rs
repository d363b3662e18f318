//! Sessions whose hooks run under a daemon, where ancestry names the wrong tab.

use std::time::{Duration, SystemTime};

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox, StandIn, Tab, wait_eq, wait_until};
use serde_json::{Value, json};

use crate::{fields, iterm};

fn rows(sandbox: &Sandbox) -> Vec<String> {
    let mut rows: Vec<_> = sandbox.scan().iter().map(|row| fields(row, "tty activity")).collect();
    rows.sort();
    rows
}

fn listing(rows: &[(&str, &str)]) -> Vec<String> {
    let mut rows: Vec<_> = rows.iter().map(|(tty, activity)| format!("{tty}|{activity}")).collect();
    rows.sort();
    rows
}

/// The id of a session that a Codex tab makes now.
pub fn new_session(sandbox: &Sandbox) -> String {
    let ms = next_ms();
    let id = format!("{:08x}-{:04x}-7000-8000-000000000000", ms >> 16, ms & 0xffff);
    sandbox.write(format!(".codex/tui-thread-reference-capabilities/{id}"), "");
    wait_until("the kernel's coarser clock to pass it", || now_ms() > ms + 20);
    id
}

fn of(sandbox: &Sandbox, session_id: &str, mut payload: Value) -> Value {
    (payload["session_id"], payload["cwd"]) = (json!(session_id), json!(sandbox.project));
    payload
}

/// A tab in which nobody has typed for an hour.
fn codex_tab(sandbox: &Sandbox) -> (Tab, StandIn) {
    let (tab, agent) = sandbox.agent("codex");
    tab.set_last_input(SystemTime::now() - Duration::from_secs(3600));
    (tab, agent)
}

pub fn daemon_under(sandbox: &Sandbox, first: &StandIn) -> StandIn {
    first.start(sandbox, Job::new(&["codex", "app-server", "--managed-daemon"]))
}

#[test]
fn two_codex_tabs_in_one_folder_are_told_apart_by_their_launch() {
    let sandbox = iterm();
    let ((first_tab, first), first_id) = (codex_tab(&sandbox), new_session(&sandbox));
    let daemon = daemon_under(&sandbox, &first);
    let ((second_tab, _second), second_id) = (codex_tab(&sandbox), new_session(&sandbox));
    daemon.hook(of(&sandbox, &second_id, prompt("go")));
    daemon.hook(of(&sandbox, &second_id, permission("make")));
    assert_eq!((first_tab.read().as_str(), second_tab.shows("colour").as_str()), ("", "00b0f0"));
    daemon.hook(of(&sandbox, &first_id, prompt("go")));
    assert_eq!(rows(&sandbox), listing(&[(&first_tab.tty, "working"), (&second_tab.tty, "permission")]));

    daemon.run(Job::status(&["set", "orange"]).with("CODEX_THREAD_ID", &second_id)).ok();
    daemon.status(&["set", "pink"]).refused("daemon");
    assert_eq!([first_tab.shows("colour"), second_tab.shows("colour")], ["00c853", "ff8c00"]);

    // The turn goes on after its tab has quit, and never moves to the other one.
    first.kill();
    assert_eq!(rows(&sandbox), listing(&[("null", "working"), (&second_tab.tty, "permission")]));
    daemon.hook(of(&sandbox, &first_id, stop("Done.")));
    assert_eq!(rows(&sandbox), listing(&[(&second_tab.tty, "permission")]));
}

#[test]
fn tabs_that_launched_together_get_no_session_until_typing_settles_it() {
    let sandbox = iterm();
    let ((one_tab, one), (other_tab, _other)) = (codex_tab(&sandbox), codex_tab(&sandbox));
    let daemon = daemon_under(&sandbox, &one);
    let (id, _other_id) = (new_session(&sandbox), new_session(&sandbox));
    let type_in = |tab: &Tab| tab.set_last_input(SystemTime::now() + Duration::from_secs(3600));
    [&one_tab, &other_tab].into_iter().for_each(type_in);
    daemon.hook(of(&sandbox, &id, start()));
    assert_eq!(rows(&sandbox), listing(&[("null", "idle"), (&one_tab.tty, "unknown"), (&other_tab.tty, "unknown")]));
    assert_eq!(one_tab.read() + &other_tab.read(), "");

    one_tab.set_last_input(SystemTime::UNIX_EPOCH);
    daemon.hook(of(&sandbox, &id, prompt("go")));
    assert_eq!(rows(&sandbox), listing(&[(&one_tab.tty, "unknown"), (&other_tab.tty, "working")]));
    daemon.kill();
    assert_eq!(rows(&sandbox), listing(&[(&one_tab.tty, "unknown"), (&other_tab.tty, "idle")]));
}

#[test]
fn a_codex_session_moves_only_between_turns_and_leaves_its_old_tab() {
    let sandbox = iterm();
    let ((first_tab, first), id) = (codex_tab(&sandbox), new_session(&sandbox));
    let daemon = daemon_under(&sandbox, &first);
    let (second_tab, _second) = codex_tab(&sandbox);
    daemon.hook(of(&sandbox, &id, prompt("go")));
    let prompted = now_ms();
    second_tab.set_last_input(SystemTime::now() + Duration::from_secs(3600));
    wait_until("a prompt not to count as queued", || now_ms() > prompted + 2100);
    daemon.hook(of(&sandbox, &id, prompt("a follow-up")));
    assert_eq!(rows(&sandbox), listing(&[(&first_tab.tty, "working"), (&second_tab.tty, "unknown")]));

    daemon.hook(of(&sandbox, &id, stop("Done.")));
    let stopped = now_ms();
    wait_until("a prompt not to count as queued", || now_ms() > stopped + 2100);
    daemon.hook(of(&sandbox, &id, prompt("resumed in the other tab")));
    assert_eq!(rows(&sandbox), listing(&[(&first_tab.tty, "idle"), (&second_tab.tty, "working")]));
    assert_eq!(sandbox.scan().iter().filter(|row| row["session_id"] == *id).count(), 1);
}

#[test]
fn an_editors_codex_session_is_neither_linked_nor_listed() {
    let sandbox = iterm();
    let ((tab, agent), id) = (sandbox.agent("codex"), new_session(&sandbox));
    let rollout = sandbox.write("rollout.jsonl", r#"{"type":"session_meta","payload":{"originator":"codex_vscode"}}"#);
    daemon_under(&sandbox, &agent).hook(of(
        &sandbox,
        &id,
        event("UserPromptSubmit", json!({"transcript_path": rollout})),
    ));
    assert_eq!((rows(&sandbox), tab.read()), (listing(&[(&tab.tty, "unknown")]), String::new()));
}

#[test]
fn a_declaration_from_codexs_sandbox_is_made_by_the_hook() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("codex");
    agent.hook(bash("PreToolUse", "~/bin/status set purple 'ENG-4 memo' >/dev/null && make"));
    assert_eq!(tab.shows("tab"), "🟣✦ ENG-4 · memo");
    agent.hook(bash("PreToolUse", "false && status set yellow"));
    agent.hook(from_subagent(bash("PreToolUse", "status set yellow")));
    for refused in ["status set green && deploy", "status clear", "status set pink"] {
        agent.hook(bash("PreToolUse", refused));
        assert_eq!(tab.shows("tab"), "🟣✦ ENG-4 · memo", "{refused}");
    }

    // With no agent above it, as in the sandbox.
    let said = |session_id| {
        sandbox.run(Job::shell("status set orange paste --quiet 2>&1").with("CODEX_THREAD_ID", session_id)).ok()
    };
    let ended = |output: String| {
        event(
            "PostToolUse",
            json!({"tool_name": "Bash", "tool_input": {"command": "./script"}, "tool_response": output}),
        )
    };
    agent.hook(ended(said("an-old-session")));
    assert_eq!(tab.shows("tab"), "🟣✦ ENG-4 · memo");
    agent.hook(ended(said("session-1")));
    assert_eq!(tab.shows("tab"), "🟠✦ ENG-4 · paste");
    agent.hook(ended(sandbox.run(Job::shell("status set green 2>&1").with("CODEX_THREAD_ID", "session-1")).ok()));
    assert_eq!(tab.shows("colour"), "00c853");
    agent.hook(bash("PostToolUse", "status set pink && status set green"));
    assert_eq!(tab.shows("colour"), "00c853");
    agent.hook(bash("PostToolUse", "status set pink >/dev/null 2>&1"));
    assert_eq!(tab.shows("colour"), "ff69b4");
    let steps = "for step in 1 2 3 4 5; do status set green $step; done 2>&1; status set purple sign 2>&1";
    agent.hook(ended(sandbox.run(Job::shell(steps).with("CODEX_THREAD_ID", "session-1")).ok()));
    assert_eq!(tab.shows("tab"), "🟣✦ ENG-4 · sign");
    sandbox
        .run(Job::status(&["set", "pink", "a\nb"]).with("CODEX_THREAD_ID", "session-1"))
        .refused("control character");
}

#[test]
fn a_claude_conversation_keeps_its_tab_in_a_worker_and_a_spare_is_no_row() {
    let sandbox = iterm();
    let _watch = sandbox.watch();
    let (tab, agent) = sandbox.agent("claude");
    agent.hook(stop("Done."));
    let worker = |fields: Value| {
        let worker = agent.start(&sandbox, Job::new(&["claude", "--bg-spare", "socket"]));
        write_session_file(&sandbox, &worker, fields.clone());
        worker.hook(event("SessionStart", json!({"session_id": fields["sessionId"]})));
        worker
    };
    write_session_file(&sandbox, &agent, json!({"status": "idle", "parkedJobId": "j1"}));
    let moved = worker(json!({"status": "idle", "jobId": "j1", "sessionId": "moved"}));
    let _spare = worker(json!({"status": "idle", "jobId": "j2", "sessionId": "spare", "spare": true}));
    let background = worker(json!({"status": "idle", "jobId": "j3", "sessionId": "background"}));
    background.hook(of(&sandbox, "background", question("Which?")));
    moved.hook(of(&sandbox, "moved", permission("make")));
    assert_eq!(rows(&sandbox), listing(&[("null", "question"), (&tab.tty, "permission")]));
    write_session_file(&sandbox, &moved, json!({"status": "busy", "jobId": "j1", "sessionId": "moved"}));
    wait_eq(|| tab.shows("colour"), "00c853");
    background.kill();
    assert_eq!(rows(&sandbox), listing(&[(&tab.tty, "working")]));
}
