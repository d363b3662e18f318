//! What each agent's files and processes add to its hooks, and how each is wired.

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox, StandIn, wait_eq, wait_until};
use serde_json::{Value, json};

use crate::{fields, iterm};

fn activity(agent: &StandIn) -> String {
    fields(&agent.row(), "activity detail")
}

/// A recorded transcript up to its last line that holds `last`, which is dated now.
fn transcript(name: &str, last: &str) -> String {
    let text =
        std::fs::read_to_string(format!("{}/tests/fixtures/transcripts/{name}.jsonl", env!("CARGO_MANIFEST_DIR")))
            .unwrap();
    let lines: Vec<_> = text.lines().collect();
    let end = lines.iter().rposition(|line| line.contains(last)).unwrap();
    let mut line: Value = serde_json::from_str(lines[end]).unwrap();
    line["timestamp"] = json!(timestamp());
    format!("{}\n{line}\n{{\"still being writ", lines[..end].join("\n"))
}

#[test]
fn codexs_rollout_tells_what_its_hooks_leave_out() {
    for (name, last, wanted) in [
        (
            "codex-api-errors",
            "high demand",
            "error|API error: internal server error · We’re currently experiencing high demand, which may cause temporary errors.",
        ),
        ("codex-interrupt", "\"turn_aborted\"", "idle|"),
        ("codex-question", "\"task_complete\"", "question|Review the plan"),
    ] {
        let sandbox = iterm();
        let (_tab, agent) = sandbox.agent("codex");
        let rollout = sandbox.write(".codex/sessions/rollout.jsonl", "");
        sandbox.write(
            ".codex/session_index.jsonl",
            "{\"id\":\"session-1\",\"thread_name\":\"Fix login\"}\n{\"id\":\"other\",\"thread_name\":\"x\"}\n",
        );
        agent.hook(event("UserPromptSubmit", json!({"prompt": "go", "transcript_path": rollout})));
        assert_eq!(fields(&agent.row(), "activity name"), "working|Fix login");
        sandbox.write(&rollout, "x".repeat(1 << 20) + "\n" + &transcript(name, last));
        assert_eq!(activity(&agent), wanted);
    }
}

#[test]
fn the_supervisor_paints_an_error_that_is_only_in_the_rollout() {
    let sandbox = iterm();
    let _watch = sandbox.watch();
    let (tab, agent) = sandbox.agent("codex");
    let rollout = sandbox.write(".codex/sessions/rollout.jsonl", "");
    agent.hook(event("UserPromptSubmit", json!({"prompt": "go", "transcript_path": rollout})));
    sandbox.write(&rollout, transcript("codex-api-errors", "high demand"));
    wait_eq(|| tab.shows("tab"), "🔵✦ do:e500 · API error");
}

#[test]
fn an_approved_command_is_seen_in_the_process_table() {
    let gemini = event(
        "Notification",
        json!({"notification_type": "ToolPermission", "details": {"type": "exec", "command": "make"}}),
    );
    for (name, dialog, (variable, value)) in [
        ("codex", permission("make"), ("CODEX_THREAD_ID", "session-1")),
        ("gemini", gemini, ("GEMINI_CLI_IN_SHELL", "1")),
    ] {
        let sandbox = iterm();
        let _watch = sandbox.watch();
        let (tab, agent) = sandbox.agent(name);
        agent.hook(dialog);
        let asked = now_ms();
        wait_until("a person's time to answer", || now_ms() > asked + 200);
        let _server = agent.start(&sandbox, Job::new(&["mcp-server"]));
        let _another_sessions = agent.start(&sandbox, Job::new(&["tool"]).with("CODEX_THREAD_ID", "session-2"));
        assert_eq!(agent.row()["activity"], "permission");
        let _tool = agent.start(&sandbox, Job::new(&["tool"]).with(variable, value));
        wait_eq(|| tab.shows("colour"), "00c853");
        assert_eq!(agent.status(&["explain", "--json"]).json()["decided_by"], "process_table");
    }
}

/// macOS hides the variables of its own shells.
#[test]
fn an_approved_command_whose_variables_are_hidden_is_known_by_its_arguments() {
    const COMMAND: &str = "cd . && A='b' sleep 600";
    let in_gemini = [
        event("BeforeTool", json!({"tool_name": "run_shell_command", "tool_input": {"command": COMMAND}})),
        event(
            "Notification",
            json!({"notification_type": "ToolPermission", "details": {"type": "exec", "command": COMMAND}}),
        ),
    ];
    for (name, events, wrapped) in [
        ("codex", [bash("PreToolUse", COMMAND), permission(COMMAND)], COMMAND.replace("sleep", "exec env -i sleep")),
        ("gemini", in_gemini, format!("set +e; {{ {COMMAND}; }}; code=$?; exit $code")),
    ] {
        let sandbox = iterm();
        let _watch = sandbox.watch();
        let (tab, agent) = sandbox.agent(name);
        events.into_iter().for_each(|payload| agent.hook(payload));
        let asked = now_ms();
        wait_until("a person's time to answer", || now_ms() > asked + 200);
        let hidden =
            |script: &str| agent.spawn(Job::new(&["env", "-i", "/bin/sh", "-c", &format!(": >started; {script}")]));
        hidden("cd . && A='b' sleep 6000; true");
        wait_until("another shell", || sandbox.project.join("started").exists());
        assert_eq!(agent.row()["activity"], "permission");
        hidden(&wrapped);
        wait_eq(|| tab.shows("colour"), "00c853");
    }
}

#[test]
fn a_codex_subagent_holds_the_turn_and_its_dialog_ends_with_it() {
    let sandbox = iterm();
    let (_tab, agent) = sandbox.agent("codex");
    for (payload, wanted) in [
        (prompt("go"), "working|"),
        (from_subagent(event("SubagentStart", json!({}))), "working|"),
        (event("Stop", json!({"last_assistant_message": "Started."})), "working|Waiting for 1 subagent"),
        (from_subagent(permission("make")), "permission|Allow Bash: make"),
        (from_subagent(event("SubagentStop", json!({}))), "done|Started."),
    ] {
        agent.hook(payload);
        assert_eq!(activity(&agent), wanted);
    }
}

#[test]
fn a_silent_codex_subagent_runs_until_its_rollout_ends() {
    for (name, last) in [("codex-interrupt", "\"turn_aborted\""), ("codex-api-errors", "high demand")] {
        let sandbox = iterm();
        let _watch = sandbox.watch();
        let (tab, agent) = sandbox.agent("codex");
        let rollout = sandbox.write(".codex/sessions/child.jsonl", transcript(name, "\"task_started\""));
        agent.hook(from_subagent(event("SubagentStart", json!({"transcript_path": rollout}))));
        agent.hook(prompt("go on"));
        agent.hook(event("Stop", json!({"last_assistant_message": "Done."})));
        assert_eq!(activity(&agent), "working|Waiting for 1 subagent");
        sandbox.write(&rollout, transcript(name, last));
        wait_eq(|| tab.shows("tab"), "🟢✓ demo-project");
    }
}

#[test]
fn a_codex_dialog_whose_call_sends_no_end_is_closed_by_the_next_reply() {
    let sandbox = iterm();
    let (_tab, agent) = sandbox.agent("codex");
    let rollout = sandbox.write(".codex/sessions/rollout.jsonl", "");
    let mut dialog = permission("make");
    dialog["transcript_path"] = json!(rollout);
    agent.hook(dialog);
    let mut lines = String::new();
    for (kind, wanted) in
        [("function_call", "permission"), ("function_call_output", "permission"), ("custom_tool_call", "working")]
    {
        lines +=
            &format!("{}\n", json!({"timestamp": timestamp(), "type": "response_item", "payload": {"type": kind}}));
        sandbox.write(&rollout, &lines);
        assert_eq!(agent.row()["activity"], wanted, "{kind}");
    }
}

#[test]
fn hooks_beat_an_old_session_id_in_claudes_file_and_an_unknown_status_is_ignored() {
    let sandbox = iterm();
    let (_tab, agent) = sandbox.agent("claude");
    agent.hook(event("SessionStart", json!({"source": "clear", "session_id": "new"})));
    write_session_file(&sandbox, &agent, json!({"status": "shell", "sessionId": "old"}));
    assert_eq!(fields(&agent.row(), "activity session_id"), "background|new");
    agent.hook(prompt("go"));
    write_session_file(&sandbox, &agent, json!({"status": "dreaming", "waitingFor": 3}));
    assert_eq!(agent.row()["activity"], "working");
}

#[test]
fn every_agent_is_wired_and_unwired_byte_for_byte() {
    let sandbox = Sandbox::default();
    sandbox.write(".claude/settings.json", "{}");
    sandbox.write(".codex/config.toml", "# mine\r\nmodel = 'x'\r\n[tui]\r\nterminal_title = ['status'] # why\r\n");
    sandbox.write(
        ".codex/hooks.json",
        r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "notify.sh"}]}]}}"#,
    );
    sandbox.write(".gemini/settings.json", "{\n  // mine\n  \"ui\": {\"theme\": \"x\"}\n}\n");
    sandbox.write(".copilot/settings.json", "{\r\n\t\"updateTerminalTitle\": true // mine\r\n}");
    [
        ".copilot/hooks/mine.json",
        ".pi/agent/extensions/mine.ts",
        ".omp/agent/config.yml",
        ".config/opencode/opencode.json",
    ]
    .into_iter()
    .for_each(|path| drop(sandbox.write(path, "")));
    let before = sandbox.files();
    let (_tab, _open_before) = sandbox.agent("codex");
    let started = now_ms();
    wait_until("the agent to be older than the hooks", || now_ms() > started + 30);

    let preview = sandbox.status(&["install", "--yes"]).ok();
    for words in [
        "Claude Code, Codex, Gemini CLI, opencode, pi, omp, Copilot CLI",
        "Trust all",
        "terminal_title = []",
        "demo-project (Codex)",
    ] {
        assert!(preview.contains(words), "{words}: {preview}");
    }
    assert_eq!(sandbox.scan()[0]["activity"], "unknown");
    let installed = sandbox.files();
    let hooks: Value = serde_json::from_slice(&installed[".codex/hooks.json"]).unwrap();
    // Codex trusts a hook by its place and its definition, so neither may ever change.
    let command = r#""$HOME/.local/share/dotbar/bin/status" hook codex >/dev/null 2>&1 || cat >/dev/null 2>&1 || true"#;
    assert_eq!(
        hooks["hooks"]["Stop"],
        json!([{"hooks": [{"type": "command", "command": "notify.sh"}]}, {"hooks": [{"type": "command", "command": command, "timeout": 5}]}])
    );
    sandbox.status(&["install", "--yes"]).ok();
    assert!(sandbox.files() == installed);

    sandbox.status(&["uninstall", "--yes"]).ok();
    let mut after = sandbox.files();
    after.retain(|path, _| !path.starts_with(".local/state/dotbar/"));
    assert!(after == before, "{:?}", after.keys());
}

#[test]
fn a_running_agents_own_settings_folder_is_wired_too() {
    let sandbox = Sandbox::default();
    sandbox.write(".claude/settings.json", "{}");
    let (tab, work) = (sandbox.tab(), sandbox.home.join("work"));
    let agent = tab.shell.start(&sandbox, Job::new(&["claude"]).with("CLAUDE_CONFIG_DIR", work.display()));
    sandbox.write(
        format!("work/sessions/{}.json", agent.pid),
        json!({"status": "busy", "version": "2.0.30", "statusUpdatedAt": now_ms()}).to_string(),
    );
    sandbox
        .run(
            Job::status(&["install", "claude", "codex", "--yes"]).with("CODEX_HOME", sandbox.home.join("cx").display()),
        )
        .ok();
    assert_eq!(sandbox.scan()[0]["activity"], "working");
    assert!(
        [".claude/settings.json", "work/settings.json", "cx/hooks.json"]
            .iter()
            .all(|path| sandbox.read(path).contains("SessionStart"))
    );
    assert!(!sandbox.read("work/settings.json").contains("StopFailure") && !sandbox.home.join(".codex").exists());
}

#[test]
fn an_extension_that_the_user_changed_is_left_alone() {
    let sandbox = Sandbox::default();
    sandbox.status(&["install", "pi", "--yes"]).ok();
    let path = ".pi/agent/extensions/dotbar-pi.js";
    let changed = sandbox.read(path) + "// mine\n";
    sandbox.write(path, &changed);
    assert!(sandbox.status(&["install", "pi", "--yes"]).ok().contains("left alone"));
    assert!(sandbox.status(&["uninstall", "--yes"]).ok().contains("changed since"));
    assert_eq!(sandbox.read(path), changed);
}
