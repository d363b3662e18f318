//! GitHub Copilot CLI: its hooks together with its files, its history and its feed.

use std::fs;
use std::io::Write;

use dotbar_rig::events::{event, from_subagent, next_ms, prompt, timestamp};
use dotbar_rig::{Job, Sandbox, StandIn, wait_eq};
use serde_json::{Map, Value, json};

use crate::fields;

const SESSION: &str = "session-1";
const DIALOGS: &str = "c8b37445-2b2b-4a82-94b3-de6fbe8bcc41";
const SUBAGENTS: &str = "adb8c294-e305-4512-b65c-e6f6e7b84d23";

/// Makes these the open sessions, each locked by its process.
pub fn hold(sandbox: &Sandbox, sessions: &[(&StandIn, &str)]) {
    let mut open = Map::new();
    for (agent, id) in sessions {
        sandbox.write(format!(".copilot/session-state/{id}/inuse.{}.lock", agent.pid), "");
        open.insert((*id).to_owned(), json!({"working": true}));
    }
    sandbox.write(".copilot/open-sessions-state.json", json!(open).to_string());
}

/// Appends a line to the log of a session that is held.
pub fn log(sandbox: &Sandbox, id: &str, kind: &str, data: Value) {
    let path = sandbox.home.join(format!(".copilot/session-state/{id}/events.jsonl"));
    let line = json!({"type": kind, "data": data, "timestamp": timestamp()});
    let mut file = fs::File::options().append(true).create(true).open(path).unwrap();
    file.write_all(format!("{line}\n").as_bytes()).unwrap();
    // The kernel dates a write by a coarser clock, which could put it before the start of the process.
    file.set_modified(std::time::SystemTime::now()).unwrap();
    next_ms();
}

fn ask(sandbox: &Sandbox, agent: &StandIn, id: &str, message: &str) {
    log(sandbox, id, "permission.requested", json!({"requestId": message}));
    let kind = "permission_prompt";
    agent.hook(
        json!({"hook_event_name": "Notification", "sessionId": id, "notification_type": kind, "message": message}),
    );
}

pub fn finish(sandbox: &Sandbox, agent: &StandIn, words: &str) {
    log(sandbox, SESSION, "assistant.message", json!({"content": words, "toolRequests": []}));
    log(sandbox, SESSION, "assistant.turn_end", json!({}));
    agent.hook(event("Stop", json!({})));
    log(sandbox, SESSION, "hook.end", json!({"hookType": "agentStop"}));
}

pub fn begin(sandbox: &Sandbox, agent: &StandIn) {
    hold(sandbox, &[(agent, SESSION)]);
    agent.hook(prompt("go"));
    log(sandbox, SESSION, "user.message", json!({"content": "go"}));
}

fn shown(agent: &StandIn) -> String {
    fields(&agent.row(), "activity detail")
}

#[test]
fn hooks_give_a_dialogs_words_and_the_log_gives_its_answer_and_the_last_message() {
    let sandbox = Sandbox::default();
    let (_tab, agent) = sandbox.agent("copilot");
    begin(&sandbox, &agent);
    for (message, wanted) in [
        ("Run command: make: all", "Bash: make: all"),
        ("Edit file: /src/a.rs", "Edit: /src/a.rs"),
        ("Use MCP tool: demo/paint", "demo-paint"),
        ("Path permission needed: /etc/hostname", "access: /etc/hostname"),
    ] {
        ask(&sandbox, &agent, SESSION, message);
        assert_eq!(shown(&agent), format!("permission|Allow {wanted}"));
        log(&sandbox, SESSION, "permission.completed", json!({"requestId": message}));
        assert_eq!(shown(&agent), format!("working|{wanted}"));
    }
    for (tool, input, wanted) in [
        ("AskUserQuestion", json!({"message": "Which colour?"}), "question|Which colour?"),
        ("exit_plan_mode", json!({"summary": "Paint it"}), "question|Review the plan · Paint it"),
    ] {
        let call = json!({"tool_name": tool, "tool_input": input});
        agent.hook(event("PreToolUse", call.clone()));
        agent.hook(event("PostToolUse", json!({"tool_name": "Read", "tool_input": {"path": "a"}})));
        assert_eq!(shown(&agent), wanted);
        agent.hook(event("PostToolUse", call));
        assert_eq!(agent.row()["activity"], "working");
    }
    finish(&sandbox, &agent, "Painted.");
    assert_eq!(shown(&agent), "done|Painted.");

    begin(&sandbox, &agent);
    log(&sandbox, SESSION, "session.error", json!({"errorType": "rate_limit", "message": "Slow down"}));
    assert_eq!(shown(&agent), "error|API error: rate limit · Slow down");
}

#[test]
fn a_subagents_dialog_outlasts_the_main_agents_turn_and_it_may_not_set_the_status() {
    let sandbox = Sandbox::default();
    let (_tab, agent) = sandbox.agent("copilot");
    begin(&sandbox, &agent);
    agent.hook(from_subagent(prompt("help")));
    let input = json!({"command": "status set purple mine"});
    agent.hook(from_subagent(json!({"hookName": "permissionRequest", "toolName": "bash", "toolInput": input})));
    ask(&sandbox, &agent, SESSION, "Run command: status set purple mine");
    finish(&sandbox, &agent, "It is on its way.");
    assert_eq!(agent.row()["activity"], "permission");
    agent.status(&["set", "purple", "mine"]).refused("a subagent may not");
}

#[test]
fn the_dot_stays_through_clear_and_follows_the_new_session_and_its_name() {
    let sandbox = Sandbox::default();
    let (_tab, agent) = sandbox.agent("copilot");
    begin(&sandbox, &agent);
    fs::remove_file(sandbox.home.join(format!(".copilot/session-state/{SESSION}/inuse.{}.lock", agent.pid))).unwrap();
    hold(&sandbox, &[(&agent, "next")]);
    agent.hook(event("SessionEnd", json!({"reason": "user_exit", "cwd": "/src/shop"})));
    assert_eq!(fields(&agent.row(), "activity session_id"), "idle|next");
    for (yaml, wanted) in [
        ("name: my whole prompt\nuser_named: false\n", "my whole prompt"),
        ("name: 'Zebra: it''s #1'\nuser_named: true\n", "Zebra: it's #1"),
    ] {
        sandbox.write(".copilot/session-state/next/workspace.yaml", yaml);
        assert_eq!(agent.row()["name"], wanted);
    }
}

#[test]
fn a_resumed_session_is_idle_whatever_its_log_ended_with() {
    let sandbox = Sandbox::default();
    let line = json!({"type": "permission.requested", "data": {"requestId": "a"}, "timestamp": timestamp()});
    let path = sandbox.write(".copilot/session-state/old/events.jsonl", format!("{line}\n"));
    fs::File::open(path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    let tab = sandbox.tab();
    let agent = tab.shell.start(&sandbox, Job::new(&["copilot", "--resume=old"]));
    assert_eq!(fields(&agent.row(), "activity session_id"), "idle|old");
    log(&sandbox, "old", "session.resume", json!({}));
    assert_eq!(agent.row()["activity"], "idle");
}

#[test]
fn after_a_restart_the_child_has_the_tab() {
    let sandbox = Sandbox::default();
    let (_tab, first) = sandbox.agent("copilot");
    let second = first.start(&sandbox, Job::new(&["copilot", "--session-id", SESSION]));
    second.hook(prompt("go"));
    let rows: Vec<_> = sandbox.scan().iter().map(|row| fields(row, "pid activity")).collect();
    assert_eq!(rows, [format!("{}|working", second.pid)]);
}

#[test]
fn the_supervisor_sees_an_approval_in_each_tab() {
    let sandbox = Sandbox::default();
    let tabs = [(); 2].map(|()| sandbox.agent("copilot"));
    let sessions = [(&tabs[0].1, "one"), (&tabs[1].1, "two")];
    hold(&sandbox, &sessions);
    let _watch = sandbox.watch();
    for (agent, id) in sessions {
        ask(&sandbox, agent, id, "Run command: make");
        wait_eq(|| sandbox.record(&agent.tty)["state"].clone(), json!("lightblue"));
        log(&sandbox, id, "permission.completed", json!({"requestId": "Run command: make"}));
        wait_eq(|| sandbox.record(&agent.tty)["state"].clone(), json!("green"));
    }
}

#[test]
fn no_hook_fails_or_prints_whatever_has_become_of_status() {
    let sandbox = Sandbox::default();
    sandbox.status(&["install", "copilot", "--yes"]).ok();
    let file: Value = serde_json::from_str(&sandbox.read(".copilot/hooks/dotbar.json")).unwrap();
    assert_eq!(file["hooks"]["PreToolUse"][0]["matcher"], "ask_user|exit_plan_mode");
    let program = ".local/share/dotbar/bin/status";
    for script in [None, Some("kill -SEGV $$"), Some(r#"echo '{"behavior":"deny"}'; echo no >&2; exit 2"#)] {
        fs::remove_file(sandbox.home.join(program)).ok();
        script.map(|script| sandbox.write_script(program, &format!("#!/bin/sh\n{script}\n")));
        for hooks in file["hooks"].as_object().unwrap().values() {
            let job = Job::new(&["bash", "-c", hooks[0]["bash"].as_str().unwrap()]);
            assert_eq!(sandbox.run(job.stdin(prompt("go"))).ok(), "");
        }
    }
}

fn with_recordings() -> Sandbox {
    let sandbox = Sandbox::default();
    for (id, log) in [
        (DIALOGS, include_str!("../fixtures/sessions/copilot-dialogs/events.jsonl")),
        (SUBAGENTS, include_str!("../fixtures/sessions/copilot-subagents/events.jsonl")),
    ] {
        sandbox.write(format!(".copilot/session-state/{id}/events.jsonl"), log);
    }
    sandbox
}

fn rows(sandbox: &Sandbox, arguments: &[&str], keys: &str) -> Vec<String> {
    let rows = sandbox.status(&[arguments, &["--json"]].concat()).json();
    rows.as_array().unwrap().iter().map(|row| fields(row, keys)).collect()
}

#[test]
fn history_has_the_name_beside_the_log_and_only_what_the_user_and_the_main_agent_said() {
    let sandbox = with_recordings();
    sandbox.write(".copilot/session-state/never-prompted/workspace.yaml", "user_named: false\n");
    assert_eq!(rows(&sandbox, &["sessions"], "agent cwd"), ["copilot|/home/dev/project"; 2]);
    for (yaml, wanted) in [
        ("", "do:s1"),
        ("name: |-\n  a prompt\n  name: of two lines\n", "do:s1"),
        ("name: Paint the fence\nuser_named: false\n", "Paint the fence"),
        ("name: \"a \\\"b\\\"\"\r\nuser_named: true\r\n", "a \"b\""),
    ] {
        sandbox.write(format!(".copilot/session-state/{DIALOGS}/workspace.yaml"), yaml);
        assert_eq!(rows(&sandbox, &["sessions", DIALOGS], "title"), [wanted]);
    }
    // In the other session, this is the prompt of a subagent.
    assert_eq!(rows(&sandbox, &["sessions", "--grep", "do:s3"], "id"), [DIALOGS]);
    assert_eq!(rows(&sandbox, &["sessions", "--grep", "all done"], "id").len(), 2);
    assert_eq!(rows(&sandbox, &["sessions", "--grep", "demo project"], "id"), [""; 0]);
}

#[test]
fn a_past_session_is_resumed_in_its_folder() {
    let sandbox = Sandbox::default();
    fs::create_dir_all(sandbox.home.join(".copilot/session-state/old")).unwrap();
    log(&sandbox, "old", "session.start", json!({"sessionId": "old", "context": {"cwd": sandbox.home}}));
    log(&sandbox, "old", "user.message", json!({"content": "hello"}));
    let wanted = format!("cd {} && copilot --resume old\n", sandbox.home.display());
    assert_eq!(sandbox.status(&["resume", "old", "--print"]).ok(), wanted);
}

#[test]
fn the_feed_has_the_recorded_calls() {
    let sandbox = with_recordings();
    let calls = [
        "bash|ok|/home/dev/rig/long-tool 1",
        "bash|ok|/home/dev/rig/long-tool 2",
        "read|ok|/home/dev/project/README.md",
        "bash|failed|touch a",
        "edit|ok|/home/dev/project/new.txt",
        "edit|ok|/home/dev/project/new.txt",
        "read|failed|/home/dev/project/missing",
        "bash|failed|ls nothing",
        "search|ok|two",
        "search|ok|*.txt",
    ];
    let found = rows(&sandbox, &["feed", DIALOGS], "kind result summary");
    assert_eq!(found[..calls.len()], calls);
    assert_eq!(found.last().unwrap(), "bash|failed|/home/dev/rig/long-tool 3");
    assert_eq!(rows(&sandbox, &["feed", DIALOGS, "--kind", "edit"], "added removed"), ["1|0", "1|1"]);
    let refused = sandbox.status(&["feed", DIALOGS, "--json", "--show", "toolu_mock003_0"]).json();
    assert_eq!(refused["output"], "The user rejected this tool call. User feedback: not that");
    assert_eq!(
        rows(&sandbox, &["feed", SUBAGENTS], "depth kind result summary")[..2],
        ["0|agent|ok|Demo task", "1|bash|ok|/home/dev/rig/long-tool 1"]
    );
}
