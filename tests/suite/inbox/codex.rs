//! What is particular to Codex: the requests that its daemon lists, and when the daemon is left alone.

use dotbar_rig::events::*;
use dotbar_rig::{Job, wait_eq};
use serde_json::json;

use super::played::Played;
use super::{answer, with_answers};

const COMMAND: &str = "item/commandExecution/requestApproval";

#[test]
fn a_file_change_shows_its_diff_and_a_question_takes_its_answer() {
    let (sandbox, _watch) = with_answers(&["codex"]);
    let codex = Played::start(&sandbox, "codex");
    let changes = json!([
        {"path": "/p/new", "kind": {"type": "add"}, "diff": "one\n"},
        {"path": "/p/old", "kind": {"type": "update"}, "diff": "@@ -1 +1 @@\n-a\n+b\n"},
    ]);
    let input = json!({"command": "*** Begin Patch\n*** Add File: /p/new\n+one\n*** End Patch"});
    let call = json!({"tool_name": "apply_patch", "tool_input": input, "item": {"id": "item0", "changes": changes}});
    codex.call(json!(["raise", "item/fileChange/requestApproval", {}, call]));
    let request = sandbox.request(&codex.tab.tty, "/p/old");
    assert_eq!(request["text"], "@@ Write /p/new\n+one\n@@ Edit /p/old\n@@ -1 +1 @@\n-a\n+b");
    codex.answer(&request, &["allow"]).ok();

    let asked = json!({"questions": [{"id": "colour", "question": "Colour?", "options": [{"label": "Red"}]}]});
    let call = json!({"tool_name": "request_user_input", "tool_input": asked});
    codex.call(json!(["raise", "item/tool/requestUserInput", asked, call]));
    let request = sandbox.request(&codex.tab.tty, "Colour?");
    codex.answer(&request, &["--pick", "1=Teal"]).refused("only its options");
    codex.answer(&request, &["--pick", "1=Red"]).ok();
    assert_eq!(codex.verdicts(), ["allow", r#"{"answers":{"colour":{"answers":["Red"]}}}"#]);
}

#[test]
fn a_request_for_more_than_one_step_is_left_to_the_tab() {
    let (sandbox, _watch) = with_answers(&["codex"]);
    let codex = Played::start(&sandbox, "codex");
    for wider in [
        json!({"command": "curl x", "networkApprovalContext": {"host": "x"}}),
        json!({"command": "curl x", "availableDecisions": ["acceptForSession", "cancel"]}),
    ] {
        codex.call(json!(["raise", COMMAND, wider, {"tool_name": "Bash", "tool_input": {"command": "curl x"}}]));
        codex.answer(&sandbox.request(&codex.tab.tty, "curl x"), &["allow"]).refused("its tab");
        codex.settle_in_tab();
    }
    assert_eq!(codex.verdicts(), ["tab", "tab"]);
}

#[test]
fn a_reply_is_refused_or_taken_back_once_the_tab_has_left_its_thread() {
    let (sandbox, _watch) = with_answers(&["codex"]);
    let codex = Played::start(&sandbox, "codex");
    codex.reply("Then push.").ok();
    std::fs::remove_dir_all(sandbox.home.join(".codex/thread-writer-locks")).unwrap();
    wait_eq(|| codex.call(json!(["clients"])), 0);
    codex.finish();
    codex.reply("Hello.").refused("has left this conversation");
    assert_eq!(codex.prompts(), ["go"]);
}

#[test]
fn without_its_daemon_only_the_tab_can_answer() {
    let (sandbox, _watch) = with_answers(&["codex"]);
    let tab = sandbox.tab();
    let agent = tab.shell.start(&sandbox, Job::new(&["codex", "--no-daemon"]));
    agent.hook(permission("make deploy"));
    let request = sandbox.request(&tab.tty, "make deploy");
    answer(&sandbox, &tab.tty, &request, &["allow"]).refused("without its shared daemon");
}

#[test]
fn closing_ends_the_turn_in_the_daemon_too_or_else_is_refused() {
    let (sandbox, _watch) = with_answers(&["codex"]);
    let codex = Played::start(&sandbox, "codex");
    let close = |answers| {
        sandbox.status(&["install", "codex", "--yes", answers]).ok();
        sandbox.status(&["close", &codex.tab.tty, "--yes"])
    };
    close("--no-answers").refused("would go on without its tab");
    assert_eq!((codex.call(json!(["clients"])), codex.row()["activity"].take()), (json!(0), json!("working")));
    close("--answers").ok();
    wait_eq(|| codex.call(json!(["isBusy"])), false);
}
