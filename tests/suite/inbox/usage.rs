//! A row's `context` and `resets_at`, and `status usage`.

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox, wait_eq};
use serde_json::{Value, json};

use super::played::Played;
use super::with_answers;
use crate::fields;

/// 2100-01-01, in seconds and as Dotbar writes it.
const RESET: (i64, &str) = (4_102_444_800, "2100-01-01T00:00:00.000000+00:00");

fn context(used: u64, window: u64, percent: u8) -> Value {
    json!({"used": used, "window": window, "percent": percent})
}

fn dated(lines: &[Value]) -> String {
    let line = |line: &Value| {
        let mut line = line.clone();
        line["timestamp"] = json!(timestamp());
        format!("{line}\n")
    };
    lines.iter().map(line).collect()
}

fn windows(sandbox: &Sandbox) -> Vec<String> {
    let accounts = sandbox.status(&["usage", "--json"]).json();
    let all = accounts.as_array().unwrap().iter().flat_map(|account| account["windows"].as_array().unwrap());
    all.map(|window| fields(window, "minutes percent resets_at")).collect()
}

#[test]
fn codex_gives_its_own_percent_its_limits_and_when_a_stop_ends() {
    let sandbox = Sandbox::default();
    let tab = sandbox.tab();
    let agent = tab.shell.start(&sandbox, Job::new(&["codex", "--no-daemon"]));
    let rollout = sandbox.write(".codex/sessions/rollout.jsonl", "");
    agent.hook(event("UserPromptSubmit", json!({"transcript_path": rollout})));
    assert_eq!((fields(&agent.row(), "context resets_at"), windows(&sandbox)), ("null|null".to_owned(), vec![]));

    let message = |payload| json!({"type": "event_msg", "payload": payload});
    let count = |percent| {
        let window = |minutes, reset| json!({"used_percent": percent, "window_minutes": minutes, "resets_at": reset});
        let info = json!({"last_token_usage": {"total_tokens": 84_700}, "model_context_window": 258_400});
        let limits = json!({"primary": window(300, RESET.0), "secondary": window(10080, 1000)});
        message(json!({"type": "token_count", "info": info, "rate_limits": limits}))
    };
    sandbox.write(&rollout, dated(&[count(23.5)]));
    assert_eq!(agent.row()["context"], context(84_700, 258_400, 30));
    assert_eq!(windows(&sandbox), [format!("300|23.5|{}", RESET.1)]);

    let error = json!({"message": "You've hit your usage limit.", "codex_error_info": "usage_limit_exceeded"});
    sandbox.write(&rollout, dated(&[count(100.0), message(json!({"type": "task_complete", "error": error}))]));
    assert_eq!(fields(&agent.row(), "activity resets_at"), format!("error|{}", RESET.1));
    assert!(sandbox.status(&["usage"]).ok().contains("100%"));

    // The limit is the account's, and outlives the session.
    agent.hook(event("SessionEnd", json!({"transcript_path": rollout})));
    agent.kill();
    assert_eq!(windows(&sandbox), [format!("300|100.0|{}", RESET.1)]);
}

#[test]
fn claudes_transcript_gives_the_count_and_a_limits_empty_message_does_not_wipe_it() {
    let sandbox = Sandbox::default();
    let (_tab, agent) = sandbox.agent("claude");
    let used = json!({"input_tokens": 200, "cache_creation_input_tokens": 4000, "cache_read_input_tokens": 80_000});
    let stopped = json!({"status": "rejected", "resetsAt": RESET.0});
    let lines = [
        json!({"type": "assistant", "message": {"usage": used}}),
        json!({"type": "assistant", "isSidechain": true, "message": {"usage": {"input_tokens": 5}}}),
        json!({"type": "assistant", "quotaLimits": stopped, "message": {"usage": {"input_tokens": 0}}}),
    ];
    let transcript = sandbox.write(".claude/projects/p/session-1.jsonl", dated(&lines));
    let about = json!({"transcript_path": transcript, "context_window": {"context_window_size": 1_000_000}});
    agent.hook(event("StopFailure", about));
    let row = agent.row();
    assert_eq!((&row["context"], &row["resets_at"]), (&context(84_200, 1_000_000, 8), &json!(RESET.1)));
    agent.hook(prompt("again"));
    assert_eq!(agent.row()["resets_at"], Value::Null);
}

#[test]
fn plugins_and_extensions_tell_what_no_file_does() {
    let (sandbox, _watch) = with_answers(&["claude", "opencode", "pi", "omp"]);
    let claude = Played::start(&sandbox, "claude");
    let limits = json!([{"kind": "five_hour", "percentUsed": 23.5, "resetsAt": "2100-01-01T00:00:00.000Z"}]);
    let measured = json!({"tokens": 84_200, "window": 1_000_000, "breakdown": {"rawMaxTokens": 400_000}});
    claude.call(json!(["measure", {"context": measured, "rateLimits": limits}]));
    wait_eq(|| claude.row()["context"].take(), context(84_200, 400_000, 21));
    wait_eq(|| windows(&sandbox), [format!("300|23.5|{}", RESET.1)]);
    for name in ["opencode", "pi", "omp"] {
        let agent = Played::start(&sandbox, name);
        agent.call(json!(["measure", 50_000, 200_000]));
        agent.finish();
        assert_eq!(agent.row()["context"], context(50_000, 200_000, 25), "{name}");
    }
}
