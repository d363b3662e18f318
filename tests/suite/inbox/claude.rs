//! What is particular to Claude Code: questions, plans, dialogs that open together, and its menus.

use dotbar_rig::events::*;
use dotbar_rig::{wait_eq, wait_until};
use serde_json::{Value, json};

use super::{answer, with_answers};

fn asks(tool: &str, input: Value) -> Value {
    event("PermissionRequest", json!({"tool_name": tool, "tool_input": input}))
}

#[test]
fn questions_are_answered_whole_or_not_at_all() {
    let (sandbox, _watch) = with_answers(&["claude"]);
    let (tab, agent) = sandbox.agent("claude");
    let questions = json!([
        {"question": "Colour?", "options": [{"label": "Red", "description": "Warm", "preview": "#f00"}]},
        {"question": "Sizes?", "multiSelect": true, "options": [{"label": "Small"}, {"label": "Big, wide"}]},
    ]);
    let asking = agent.ask(&sandbox, asks("AskUserQuestion", json!({"questions": questions})));
    let request = sandbox.request(&tab.tty, "Colour?");
    assert_eq!(request["questions"][0]["descriptions"], json!(["Warm\n#f00"]));
    let give = |how: &[&str]| answer(&sandbox, &tab.tty, &request, how);
    give(&["allow"]).refused("this is a question");
    give(&["--pick", "1=Red"]).refused("question 2 has no answer");
    give(&["--pick", "1=Red", "--pick", "1=Teal", "--pick", "2=Small"]).refused("takes one answer");
    give(&["--pick", "1=Red", "--pick", "2=Small", "--pick", "3=x"]).refused("no question 3");
    assert!(asking.is_waiting());
    give(&["--pick", "1=Teal, hue=180", "--pick", "2=Small", "--pick", "2=Big, wide"]).ok();
    let answers = json!({"Colour?": "Teal, hue=180", "Sizes?": "Small, \"Big, wide\""});
    assert_eq!(asking.decision()["updatedInput"], json!({"questions": questions, "answers": answers}));
}

#[test]
fn a_plan_is_approved_as_its_file_was_read_and_edits_then_ask() {
    let (sandbox, _watch) = with_answers(&["claude"]);
    let (tab, agent) = sandbox.agent("claude");
    let file = sandbox.write(".claude/plans/tidy.md", "Rename it.");
    for (how, mode) in [(&["allow"][..], "default"), (&["allow", "--mode", "acceptEdits"], "acceptEdits")] {
        sandbox.write(&file, "Rename it.");
        let asking = agent.ask(&sandbox, asks("ExitPlanMode", json!({"plan": "Rename it.", "planFilePath": file})));
        let read = sandbox.request(&tab.tty, "Rename it.");
        sandbox.write(&file, "Delete it.");
        answer(&sandbox, &tab.tty, &read, how).refused("has changed");
        let changed = sandbox.request(&tab.tty, "Delete it.");
        answer(&sandbox, &tab.tty, &changed, &["allow", "--mode", "bypassPermissions"]).refused("no mode");
        answer(&sandbox, &tab.tty, &changed, how).ok();
        let set_mode = json!([{"type": "setMode", "mode": mode, "destination": "session"}]);
        assert_eq!(asking.decision()["updatedPermissions"], set_mode);
    }
}

#[test]
fn two_calls_that_ask_together_are_each_answered_and_the_need_stays_until_both_are() {
    let (sandbox, _watch) = with_answers(&["claude"]);
    let (tab, agent) = sandbox.agent("claude");
    for (tool, field, order) in [("Read", "file_path", [0, 1]), ("mcp__forge__get", "issue", [1, 0])] {
        let calls = ["/etc/one", "/etc/two"].map(|path| asks(tool, json!({field: path})));
        calls.iter().for_each(|call| agent.hook(event("PreToolUse", call.clone())));
        let asked = [0, 1].map(|index| {
            let asking = agent.ask(&sandbox, calls[index].clone());
            (asking, sandbox.request(&tab.tty, calls[index]["tool_input"][field].as_str().unwrap()))
        });
        for (index, activity) in order.into_iter().zip(["permission", "working"]) {
            answer(&sandbox, &tab.tty, &asked[index].1, &["allow"]).ok();
            assert_eq!(asked[index].0.decision(), json!({"behavior": "allow"}));
            assert_eq!(agent.row()["activity"], activity);
        }
        agent.hook(event("PostToolBatch", json!({})));
    }
}

#[test]
fn a_later_call_replaces_a_dialog_only_if_claudes_file_has_left_off_waiting() {
    let (sandbox, _watch) = with_answers(&["claude"]);
    let (tab, agent) = sandbox.agent("claude");
    let waits =
        || write_session_file(&sandbox, &agent, json!({"status": "waiting", "waitingFor": "permission prompt"}));
    let ask_later = |command| {
        let asked_ms = now_ms();
        wait_until("an answer to be possible", || now_ms() > asked_ms + 200);
        agent.hook(bash("PreToolUse", command));
        agent.hook(permission(command));
    };
    let open =
        || Vec::from_iter(sandbox.card(&tab.tty)["requests"].as_array().unwrap().iter().map(|it| it["text"].clone()));
    ask_later("cat one");
    waits();
    ask_later("cat two");
    assert_eq!(open(), ["cat one", "cat two"]);
    ask_later("make");
    waits();
    assert_eq!(open(), ["make"]);
}

#[test]
fn a_reply_is_refused_where_claude_would_not_run_it() {
    let (sandbox, _watch) = with_answers(&["claude"]);
    let (tab, agent) = sandbox.agent("claude");
    agent.hook(start());
    let reply = |text| sandbox.status(&["reply", &tab.tty, text]);
    reply("Hello.").refused("plugin is not running");
    let replies = agent.listen(&sandbox);
    sandbox.wait_for_replies(&tab.tty);
    reply("/clear").refused("starts with /");
    write_session_file(&sandbox, &agent, json!({"status": "waiting", "waitingFor": "dialog open"}));
    reply("Hello.").refused("A menu is open");
    write_session_file(&sandbox, &agent, json!({"status": "idle"}));
    reply("Hello.").ok();
    wait_eq(|| Vec::from_iter(replies.try_iter().map(|mut reply| reply["text"].take())), ["Hello."]);
}
