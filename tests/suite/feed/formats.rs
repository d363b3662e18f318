//! Each agent's transcripts: the recorded ones, and written ones for the tools that those do not use.

use super::*;

const ROW: &str = "depth kind result summary";

#[test]
fn the_recordings_have_these_calls() {
    let sandbox = Sandbox::default();
    for scenario in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/sessions")).unwrap().flatten() {
        for file in fs::read_dir(scenario.path()).unwrap().flatten() {
            let folder = match scenario.file_name().to_str().unwrap().split('-').next().unwrap() {
                _ if file.file_name().to_str().unwrap().starts_with("agent-") => {
                    ".claude/projects/-home-dev-project/1e335c92-bd80-4a54-82f1-f0da5f4c8474/subagents"
                }
                "claude" => ".claude/projects/-home-dev-project",
                "codex" => ".codex/sessions/2026/12/25",
                "pi" => ".pi/agent/sessions/--home-dev-project--",
                _ => continue,
            };
            sandbox.write(Path::new(folder).join(file.file_name()), fs::read(file.path()).unwrap());
        }
    }
    let probe = "0|bash|ok|/home/dev/rig/hook.py probe bash-tool";
    let with_calls: [(&str, &[&str]); 11] = [
        ("838dae81", &[probe]),
        ("f369b984", &["0|bash|failed|/usr/bin/python3 -c 'import time; time.sleep(30)'"]),
        ("ddb16f9a", &["0|bash|failed|touch made.txt && sleep 4"; 2]),
        ("7aefbd5b", &["0|other|ok|AskUserQuestion Which colour?", "0|other|failed|AskUserQuestion Which colour?"]),
        ("1e335c92", &["0|agent|ok|Demo helper", "1|bash|ok|/home/dev/rig/hook.py probe bash-tool-in-subagent"]),
        ("01a2abc7-343c", &["0|bash|failed|sleep 8"]),
        ("01a2abc7-342f", &["0|bash|ok|touch ~/made.txt && sleep 4", "0|bash|failed|touch ~/made.txt && sleep 4"]),
        ("01a2abc6-2770", &["0|bash|ok|cat README.md"]),
        ("01a2abc7-33f9", &["0|other|ok|request_user_input Which colour?"]),
        ("01a2abc7-81f6", &["0|agent|ok|do:child", "1|bash|ok|cat README.md"]),
        ("01a2abca", &[probe, "0|bash|ok|touch made.txt"]),
    ];
    let without = "283b2df9 18f91100 7483371f 1c3bf1cf 3faba2cb 6368d23d c90eda0f f53e4fb7 01a2abc7-78fc";
    for (id, calls) in with_calls.into_iter().chain(without.split(' ').map(|id| (id, &[][..]))) {
        assert_eq!(rows(&sandbox, &[id], ROW), calls, "{id}");
    }
    assert_eq!(
        shown(&sandbox, "1e335c92", "1", "time parent output"),
        "2026-12-25T06:04:27.986Z|toolu_mock001_0|probed"
    );
    assert!(shown(&sandbox, "01a2abc7-81f6", "1", "output").ends_with("demo project"));
    assert_eq!(shown(&sandbox, "01a2abca", "2", "output"), "probed");
}

#[test]
fn claudes_tools_have_their_kinds_and_none_outlives_its_turn() {
    let sandbox = Sandbox::default();
    let mut written = result("w", "done", false);
    let hunk = json!({"oldStart": 4, "oldLines": 1, "newStart": 4, "newLines": 1, "lines": ["-x", "+y"]});
    written["toolUseResult"] = json!({"structuredPatch": [hunk]});
    let edits = json!([{"old_string": "a", "new_string": "b"}, {"old_string": "c", "new_string": ""}]);
    let records = [
        call("w", "Write", json!({"file_path": "/p/a", "content": "1\n2\n3\ny"})),
        written,
        call("m", "MultiEdit", json!({"file_path": "/p/b", "edits": edits})),
        json!({"type": "system", "subtype": "turn_duration"}),
        call("r", "Read", json!({"file_path": "/p/c"})),
        call("r", "Read", json!({"file_path": "/p/c"})),
        call("g", "Grep", json!({"pattern": "fn", "path": "src"})),
        said("a prompt after a crash"),
        result("g", "late", false),
        call("f", "WebFetch", json!({"url": "https://example.com"})),
        call("c", "mcp__db__run", json!({"sql": "select 1"})),
    ];
    claude(&sandbox, "s", &records);
    let expected = [
        "edit|ok|/p/a|1|1",
        "edit|failed|/p/b|1|2",
        "read|failed|/p/c|0|0",
        "search|ok|fn in src|0|0",
        "web|pending|https://example.com|0|0",
        r#"mcp|pending|db run {"sql":"select 1"}|0|0"#,
    ];
    assert_eq!(rows(&sandbox, &["s"], "kind result summary added removed"), expected);
    assert_eq!(shown(&sandbox, "s", "w", "diff"), "@@ -4,1 +4,1 @@\n-x\n+y");
    assert_eq!(
        shown(&sandbox, "s", "m", "diff output"),
        "@@\n-a\n+b\n@@\n-c|The turn ended before this call returned."
    );
}

#[test]
fn codex_tells_failure_in_several_ways_and_files_a_subagent_under_its_own_day() {
    let sandbox = Sandbox::default();
    let line = |kind, payload: Value| json!({"timestamp": TIME, "type": kind, "payload": payload});
    let item = |payload| line("response_item", payload);
    let call = |id, name, input: Value| {
        item(json!({"type": "function_call", "call_id": id, "name": name, "arguments": input.to_string()}))
    };
    let output = |id, text: &str| item(json!({"type": "function_call_output", "call_id": id, "output": text}));
    let command = |id, code| {
        let item = json!({"type": "CommandExecution", "id": id, "command": ["git", "a b"], "status": "completed", "exit_code": code});
        line("event_msg", json!({"type": "item_completed", "item": item}))
    };
    let patch = "*** Begin Patch\n*** Update File: a.rs\n@@ fn a\n-x\n+y\n*** Add File: b.rs\n+z\n*** End Patch";
    let records = [
        line("session_meta", json!({"id": "s", "cwd": "/p"})),
        call("a", "exec_command", json!({"cmd": "false"})),
        output("a", "Wall time: 0 seconds\nProcess exited with code 1\nOutput:\n"),
        call("b", "exec_command", json!({"cmd": "cat log"})),
        output("b", "Process exited with code 0\nOutput:\nExit code: 1"),
        call("c", "shell", json!({"command": ["bash", "-lc", "old"]})),
        output("c", r#"{"output":"no","metadata":{"exit_code":2}}"#),
        call("d", "exec_command", json!({"cmd": "slow"})),
        output("d", "Process running with session ID 7\nOutput:\n"),
        command("d", 3),
        command("e", 0),
        item(json!({"type": "custom_tool_call", "call_id": "p", "name": "apply_patch", "input": patch})),
        line("event_msg", json!({"type": "turn_aborted"})),
        item(json!({"type": "web_search_call", "status": "completed", "action": {"query": "rust"}})),
        call("k", "spawn_agent", json!({"message": "help"})),
        output("k", r#"{"agent_id":"01a2abc7-8ecb-7db1"}"#),
    ];
    sandbox.write(".codex/sessions/2026/12/01/rollout-t-s.jsonl", jsonl(&records));
    let forked = [&records[1..], &[call("z", "view_image", json!({"path": "a.png"}))]].concat();
    sandbox.write(".codex/sessions/2026/12/24/rollout-t-01a2abc7-8ecb-7db1.jsonl", jsonl(&forked));
    let expected = [
        "0|bash|failed|false",
        "0|bash|ok|cat log",
        "0|bash|failed|old",
        "0|bash|failed|slow",
        "0|bash|ok|git 'a b'",
        "0|edit|failed|a.rs, b.rs",
        "0|web|ok|rust",
        "0|agent|ok|help",
        "1|read|pending|a.png",
    ];
    assert_eq!(rows(&sandbox, &["s"], ROW), expected);
    assert_eq!(shown(&sandbox, "s", "c", "output"), "no");
    assert_eq!(shown(&sandbox, "s", "p", "diff"), "@@ Update File: a.rs\n@@ fn a\n-x\n+y\n@@ Add File: b.rs\n+z");
}

#[test]
fn pi_and_omp_have_edits_and_omp_has_subagents() {
    let sandbox = Sandbox::default();
    let message = |message: Value| json!({"type": "message", "timestamp": TIME, "message": message});
    let call = |name, arguments: Value, stop| {
        let content = json!([{"type": "toolCall", "id": "call_0", "name": name, "arguments": arguments}]);
        message(json!({"role": "assistant", "content": content, "stopReason": stop}))
    };
    let result = |details: Value| {
        message(json!({"role": "toolResult", "toolCallId": "call_0", "content": [], "details": details}))
    };
    let head = |id| json!({"type": "session", "id": id, "cwd": "/p"});
    let edit = call("edit", json!({"path": "a", "edits": [{"oldText": "x", "newText": "y"}]}), "toolUse");
    let records = [head("p"), edit, result(json!({})), call("find", json!({"pattern": "*.rs"}), "aborted")];
    sandbox.write(".pi/agent/sessions/-p/t_p.jsonl", jsonl(&records));
    assert_eq!(rows(&sandbox, &["p"], ROW), ["0|edit|ok|a", "0|search|failed|*.rs"]);
    assert_eq!(shown(&sandbox, "p", "2", "diff"), "@@\n-x\n+y");

    let tasks =
        json!({"tasks": [{"name": "Scout", "task": "look"}, {"task": "fix"}, {"name": "../t_o", "task": "out"}]});
    let records = [head("o"), call("task", tasks, "toolUse"), result(json!({"results": [{"id": "CalmFox"}]}))];
    sandbox.write(".omp/agent/sessions/-p/t_o.jsonl", jsonl(&records));
    sandbox.write(".omp/agent/sessions/-p/t_o/Scout.jsonl", jsonl(&[call("read", json!({"path": "a"}), "toolUse")]));
    let records = [call("edit", json!({"path": "b"}), "toolUse"), result(json!({"diff": "-1|x\n+1|y"}))];
    sandbox.write(".omp/agent/sessions/-p/t_o/CalmFox.jsonl", jsonl(&records));
    assert_eq!(rows(&sandbox, &["o"], ROW), ["0|agent|ok|look; fix; out", "1|read|pending|a", "1|edit|ok|b"]);
    assert_eq!(shown(&sandbox, "o", "1", "diff added"), "-1|x\n+1|y|1");
}
