//! What `status show` reads with nothing turned on.

use dotbar_rig::Sandbox;
use dotbar_rig::events::*;
use serde_json::{Value, json};

use super::supervise;
use crate::fields;

fn transcript(sandbox: &Sandbox, messages: &[(&str, Value)]) -> Value {
    let line = |(role, content): &(&str, Value)| {
        format!("{}\n", json!({"type": role, "timestamp": timestamp(), "message": {"role": role, "content": content}}))
    };
    json!(sandbox.write(".claude/projects/p/session-1.jsonl", String::from_iter(messages.iter().map(line))))
}

fn says(text: &str) -> (&'static str, Value) {
    ("assistant", json!([{"type": "text", "text": text}]))
}

#[test]
fn the_card_has_the_last_prompt_and_all_that_was_said_since_with_secrets_masked() {
    let sandbox = Sandbox::default();
    let (tab, agent) = sandbox.agent("claude");
    assert_eq!(fields(&sandbox.card(&tab.tty), "prompt answer requests can_reply"), "null|null|[]|false");
    let (long, secret) = ("Word. ".repeat(3000) + "End.", format!("ghp_{}", "Ab3dE6".repeat(6)));
    let last = says(&format!("Found \x1b[2J{secret}."));
    let said =
        [("user", json!("Earlier.")), says("Old."), ("user", json!("Fix\n\nit.")), says(&long), says(&long), last];
    agent.hook(event("Stop", json!({"transcript_path": transcript(&sandbox, &said)})));
    let card = sandbox.card(&tab.tty);
    let answer = card["answer"].as_str().unwrap();
    assert_eq!(card["prompt"], "Fix\n\nit.");
    assert!(answer.starts_with(&format!("{long}\n\nFound ")) && !answer.contains(&secret) && !answer.contains('\x1b'));
    assert!(sandbox.status(&["show", &tab.tty]).ok().starts_with("> Fix\n> \n> it.\n\nWord."));
}

#[test]
fn a_conversation_that_has_moved_into_a_worker_keeps_its_card() {
    let sandbox = Sandbox::default();
    let (tab, agent) = sandbox.agent("claude");
    let old = transcript(&sandbox, &[("user", json!("Fix it.")), says("Fixed.")]);
    let (old, moved) = (old.as_str().unwrap(), json!({"type": "continued-in", "continuedInSessionId": "session-2"}));
    sandbox.write(old, format!("{}{moved}\n", sandbox.read(old)));
    for (id, shown) in [("session-2", "Fix it.|Fixed."), ("session-3", "null|null")] {
        let new = sandbox.write(format!(".claude/projects/p/{id}.jsonl"), "");
        agent.hook(event("SessionStart", json!({"session_id": id, "transcript_path": new})));
        assert_eq!(fields(&sandbox.card(&tab.tty), "prompt answer"), shown);
    }
}

#[test]
fn a_request_that_no_supervisor_was_told_of_is_found_in_the_transcript() {
    let sandbox = Sandbox::default();
    let (tab, agent) = sandbox.agent("claude");
    let command = format!("make {}its-end", "word ".repeat(200));
    let call = |id, command: &str| json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
    let mut asked = permission(&command);
    asked["transcript_path"] = transcript(&sandbox, &[("assistant", json!([call("a", &command), call("b", "ls")]))]);
    agent.hook(asked);
    let shown = || fields(&sandbox.card(&tab.tty)["requests"][0], "text answerable");
    assert_eq!(shown(), format!("{command}|false"));
    let _watch = supervise(&sandbox);
    assert_eq!(shown(), format!("{command}|false"));
}

#[test]
fn agents_that_cannot_be_answered_show_their_requests_all_the_same() {
    let sandbox = Sandbox::default();
    let _watch = supervise(&sandbox);
    let gemini = |details| event("Notification", json!({"notification_type": "ToolPermission", "details": details}));
    let copilot = |tool, input| event("PreToolUse", json!({"tool_name": tool, "tool_input": input}));
    let form = json!({"properties": {"colour": {"type": "string", "enum": ["Red", "Blue"]}}});
    let asked = json!({"question": "Which?", "options": [{"label": "Red"}, {"label": "Blue"}]});
    let diff = "Index: a\n--- a\n+++ a\n@@ -1 +1 @@\n-a\n+b\n";
    for (name, payload, shown) in [
        ("gemini", gemini(json!({"type": "exec", "command": "make\nall"})), "permission|make\nall"),
        (
            "gemini",
            gemini(json!({"type": "edit", "filePath": "/a", "fileDiff": diff})),
            "permission|@@ /a\n@@ -1 +1 @@\n-a\n+b",
        ),
        (
            "gemini",
            event("BeforeTool", json!({"tool_name": "ask_user", "tool_input": {"questions": [asked]}})),
            "question|Which?",
        ),
        ("copilot", copilot("exit_plan_mode", json!({"summary": "# Tidy\nup"})), "plan|# Tidy\nup"),
        (
            "copilot",
            copilot("AskUserQuestion", json!({"message": "Which?", "requestedSchema": form})),
            "question|Which?",
        ),
    ] {
        let (tab, agent) = sandbox.agent(name);
        agent.hook(payload);
        let request = sandbox.request(&tab.tty, "only in its tab");
        assert_eq!(fields(&request, "kind text answerable"), format!("{shown}|false"));
        assert!(request["kind"] != "question" || request["questions"][0]["options"] == json!(["Red", "Blue"]));
    }
}
