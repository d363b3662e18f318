//! A tab's state is its main conversation's, and a wait that no hook names is still a need.

use std::time::{Duration, SystemTime};

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox, wait_eq, wait_until};
use serde_json::{Value, json};

use crate::{fields, iterm};

/// Writes a rollout of Codex, and returns what makes a payload that session's.
fn rollout(sandbox: &Sandbox, id: &str, records: &[(&str, Value)]) -> impl Fn(Value) -> Value + use<> {
    let line = |(kind, payload): &(&str, Value)| {
        format!("{}\n", json!({"timestamp": timestamp(), "type": kind, "payload": payload}))
    };
    let (path, id) =
        (sandbox.write(format!(".codex/sessions/{id}.jsonl"), String::from_iter(records.iter().map(line))), json!(id));
    move |mut payload| {
        (payload["session_id"], payload["transcript_path"]) = (id.clone(), json!(path));
        payload
    }
}

#[test]
fn a_side_chat_under_the_daemon_asks_in_its_parents_tab_and_adds_no_row() {
    let sandbox = iterm();
    let tab = sandbox.tab();
    let agent = tab.shell.start(&sandbox, Job::new(&["codex", "resume", "main"]));
    let daemon = agent.start(&sandbox, Job::new(&["codex", "app-server"]));
    let main = rollout(&sandbox, "main", &[]);
    let side = rollout(
        &sandbox,
        "side",
        &[("session_meta", json!({"forked_from_id": "main", "thread_source": "tui_side_chat"}))],
    );
    let rows = || sandbox.scan().iter().map(|row| fields(row, "activity session_id")).collect::<Vec<_>>();
    daemon.hook(side(stop("Before its parent has spoken.")));
    assert_eq!(rows().len(), 1);
    daemon.hook(main(prompt("go")));
    for payload in [start(), prompt("why?"), permission("ls")] {
        daemon.hook(side(payload));
    }
    assert_eq!(rows(), ["permission|main"]);
    daemon.hook(side(stop("Because.")));
    assert_eq!(rows(), ["working|main"]);
}

#[test]
fn a_request_is_left_to_the_reviewer_only_if_the_turn_and_any_later_setting_say_so() {
    let settings = |reviewer, policy| json!({"approvals_reviewer": reviewer, "approval_policy": policy});
    let turn = |reviewer, policy| ("turn_context", settings(reviewer, policy));
    let changed = |reviewer| {
        ("event_msg", json!({"type": "thread_settings_applied", "thread_settings": settings(reviewer, "on-request")}))
    };
    let long = ("response_item", json!({"output": "x".repeat(300_000)}));
    for (records, expected) in [
        (vec![turn("user", "on-request"), turn("auto_review", "on-request"), long], "working"),
        (vec![turn("auto_review", "untrusted")], "permission"),
        (vec![turn("auto_review", "on-request"), changed("user")], "permission"),
        (vec![turn("user", "on-request"), changed("auto_review")], "permission"),
        (vec![], "permission"),
    ] {
        let sandbox = iterm();
        let ((_tab, agent), main) = (sandbox.agent("codex"), rollout(&sandbox, "main", &records));
        agent.hook(main(prompt("go")));
        agent.hook(main(permission("make")));
        assert_eq!(agent.row()["activity"], expected, "{}", records.len());
    }
}

#[test]
fn a_plan_is_a_need_until_the_supervisor_sees_a_key() {
    let sandbox = iterm();
    let _watch = sandbox.watch();
    let (tab, agent) = sandbox.agent("codex");
    agent.hook(rollout(&sandbox, "main", &[])(prompt("plan it")));
    let main = rollout(&sandbox, "main", &[("event_msg", json!({"type": "item_completed", "item": {"type": "Plan"}}))]);
    agent.hook(main(event("Stop", json!({}))));
    assert_eq!(fields(&agent.row(), "activity detail"), "question|Review the plan");
    tab.set_last_input(SystemTime::now() + Duration::from_secs(2));
    wait_eq(|| tab.shows("colour"), "00ff78");
}

#[test]
fn every_word_for_a_wait_in_claudes_file_is_a_need() {
    let sandbox = iterm();
    let (_tab, agent) = sandbox.agent("claude");
    agent.hook(prompt("go"));
    for (word, expected) in [
        (json!("dialog open"), "question"),
        (json!("sandbox request"), "permission"),
        (json!("worker request"), "permission"),
        (json!("goal proposal"), "question"),
        (json!("a word from next year"), "question"),
        (json!(null), "question"),
    ] {
        write_session_file(&sandbox, &agent, json!({"status": "waiting", "waitingFor": word}));
        assert_eq!(agent.row()["activity"], expected, "{word}");
    }
}

#[test]
fn a_teammate_in_its_own_pane_has_no_row_and_counts_for_its_lead() {
    let sandbox = iterm();
    let ((_tab, lead), pane) = (sandbox.agent("claude"), sandbox.tab());
    let teammate =
        pane.shell.start(&sandbox, Job::new(&["claude", "--agent-id", "scout@t", "--parent-session-id", "session-1"]));
    teammate.hook(stop("Found it."));
    write_session_file(&sandbox, &lead, json!({"status": "busy"}));
    lead.hook(event("Stop", json!({"background_tasks": [{"id": "t1", "type": "teammate", "status": "running"}]})));
    for (is_active, expected) in [(true, "working"), (false, "done")] {
        let members = json!([{"backendType": "in-process"}, {"backendType": "tmux", "isActive": is_active}]);
        sandbox.write(
            ".claude/teams/t/config.json",
            json!({"leadSessionId": "session-1", "members": members}).to_string(),
        );
        assert_eq!(sandbox.scan().iter().map(|row| fields(row, "activity")).collect::<Vec<_>>(), [expected]);
    }
    assert_eq!(pane.read(), "");
}

#[test]
fn a_session_that_copilot_keeps_behind_the_new_one_ends_by_its_own_log() {
    let sandbox = iterm();
    let (_tab, agent) = sandbox.agent("copilot");
    crate::copilot::hold(&sandbox, &[(&agent, "old"), (&agent, "new")]);
    for id in ["old", "new"] {
        agent.hook(event("UserPromptSubmit", json!({"session_id": id, "prompt": "go"})));
        crate::copilot::log(&sandbox, id, "user.message", json!({}));
    }
    crate::copilot::log(&sandbox, "new", "session.task_complete", json!({"summary": "Done."}));
    assert_eq!(fields(&agent.row(), "activity session_id"), "working|new");
    crate::copilot::log(&sandbox, "old", "abort", json!({}));
    assert_eq!(fields(&agent.row(), "activity session_id"), "done|new");
}

#[test]
fn the_users_command_hears_of_a_finish_only_once_it_has_lasted() {
    let sandbox = Sandbox::default();
    sandbox.write_script("tell", "#!/bin/sh\ncat >>\"$HOME/told\"\n");
    sandbox.configure("notifications.command = ['~/tell']");
    let _watch = sandbox.watch();
    wait_until("the first backfill", || !sandbox.read(".local/state/dotbar/heartbeat/latest.json").is_empty());
    let (_tab, agent) = sandbox.agent("claude");
    agent.hook(prompt("go"));
    wait_until("the turn to be told", || sandbox.read("told").contains("working"));
    let stopped_ms = now_ms();
    agent.hook(stop("Done."));
    wait_until("the finish to be told", || sandbox.read("told").contains(r#""done""#));
    // Load can only make this later.
    assert!(now_ms() - stopped_ms >= 1400);
}
