//! What is particular to opencode, pi and omp.

use dotbar_rig::wait_eq;
use serde_json::json;

use super::played::Played;
use super::with_answers;

#[test]
fn opencode_shows_all_of_a_call_and_no_tool_passes_for_a_shell() {
    let (sandbox, _watch) = with_answers(&["opencode"]);
    let opencode = Played::start(&sandbox, "opencode");
    let diff = "Index: /p/a\n===\n--- /p/a\n+++ /p/a\n@@ -1 +1 @@\n-a\n+b\n";
    let moved = json!({"diff": diff, "files": [{"filePath": "/p/a", "movePath": "/p/b", "patch": diff}]});
    for (permission, told, call, shown) in [
        (
            "bash",
            json!({}),
            json!({"tool": "bash", "args": {"command": "ls", "workdir": "/etc"}}),
            "run a command|/etc|ls",
        ),
        ("edit", json!({"filepath": "/p/a", "diff": diff}), json!({}), "edit a file||@@ /p/a\n@@ -1 +1 @@\n-a\n+b"),
        ("edit", moved, json!({}), "edit a file||@@ Move /p/a to /p/b\n@@ -1 +1 @@\n-a\n+b"),
        ("db_drop", json!({}), json!({"tool": "db_drop", "args": {"command": "ls"}}), "use db_drop||command: ls"),
        (
            "external_directory",
            json!({}),
            json!({"tool": "read", "args": {"filePath": "/etc/a"}, "patterns": ["/etc/*"]}),
            "use read outside the project||filePath: /etc/a\nfor: /etc/*",
        ),
    ] {
        opencode.call(json!(["askFor", permission, told, call]));
        let request = sandbox.request(&opencode.tab.tty, "Wants");
        assert_eq!(crate::fields(&request, "heading folder text"), format!("Wants to {shown}"));
        opencode.answer(&request, &["allow"]).ok();
    }
    for (permission, told, call) in [
        ("edit", json!({"files": [{"filePath": "/p/a"}]}), json!({})),
        ("db_drop", json!({}), json!({"isUntold": true})),
    ] {
        opencode.call(json!(["askFor", permission, told, call]));
        opencode.answer(&sandbox.request(&opencode.tab.tty, "Wants"), &["allow"]).refused("Only its tab shows all");
        opencode.settle_in_tab();
    }
}

#[test]
fn opencode_takes_answers_for_a_subagent_and_for_one_of_two_requests() {
    let (sandbox, _watch) = with_answers(&["opencode"]);
    let opencode = Played::start(&sandbox, "opencode");
    opencode.call(json!(["ask", "child's", "child"]));
    opencode.answer(&sandbox.request(&opencode.tab.tty, "child's"), &["allow"]).ok();
    let [first, second] = ["first", "second"].map(|command| opencode.ask(command));
    opencode.answer(&first, &["deny", "--message", "Not this."]).refused("its other open requests");
    opencode.answer(&second, &["allow"]).ok();
    assert_eq!(opencode.verdicts(), ["allow", "open", "allow"]);
    assert_eq!(opencode.row()["activity"], "permission");
}

#[test]
fn opencodes_question_takes_picks_or_is_declined_with_a_prompt() {
    let (sandbox, _watch) = with_answers(&["opencode"]);
    let opencode = Played::start(&sandbox, "opencode");
    let options = json!([{"label": "Red"}, {"label": "Blue"}]);
    let asked = json!([{"question": "Colours?", "options": options, "multiple": true, "custom": false}]);
    let ask = || {
        opencode.call(json!(["question", asked]));
        sandbox.request(&opencode.tab.tty, "Colours?")
    };
    let request = ask();
    opencode.answer(&request, &["--pick", "1=Teal"]).refused("only its options");
    opencode.answer(&request, &["--pick", "1=Red", "--pick", "1=Blue"]).ok();
    opencode.answer(&ask(), &["deny", "--message", "Ask later."]).ok();
    opencode.call(json!(["finish"]));
    wait_eq(|| opencode.prompts(), ["go", "Ask later."]);
    assert_eq!(opencode.verdicts(), [r#"[["Red","Blue"]]"#, "deny"]);
}

#[test]
fn pi_and_omp_keep_one_listener_leave_dialogs_to_the_tab_and_own_up_to_a_dropped_prompt() {
    for name in ["pi", "omp"] {
        let (sandbox, _watch) = with_answers(&[name]);
        let agent = Played::start(&sandbox, name);
        agent.answer(&agent.ask("make deploy"), &["allow"]).refused("its tab");
        agent.settle_in_tab();
        agent.finish();
        agent.call(json!(["reload"]));
        sandbox.wait_for_replies(&agent.tab.tty);
        agent.reply("Fix ENG-7.").ok();
        wait_eq(|| agent.row()["ticket"].take(), "ENG-7");
        assert_eq!(agent.count("status listen"), 1);
        agent.finish();
        agent.call(json!(["dropPrompts"]));
        agent.reply("Hello.").refused("no turn");
    }
}
