//! What counts as said, and as a session's title.

use super::*;

#[test]
fn each_word_may_be_in_the_title_the_folder_or_anything_said() {
    let sandbox = Sandbox::default();
    claude(&sandbox, "titled", &[user("go"), own_title("Refunds"), answer("It is rounding.")]);
    claude(&sandbox, "spoken", &[user("go"), answer("The refunds are late."), user("why so slow?")]);
    claude(&sandbox, "neither", &[user("go")]);
    assert_eq!(listed(&sandbox, &["refunds"], "id match"), ["spoken|The refunds are late.", "titled|null"]);
    assert_eq!(listed(&sandbox, &["refunds", "rounding"], "id match"), ["titled|It is rounding."]);
    assert_eq!(listed(&sandbox, &["/p", "SLOW", "late"], "id"), ["spoken"]);
    assert_eq!(listed(&sandbox, &["late", "rounding"], "id"), [""; 0]);
    assert_eq!(listed(&sandbox, &["--grep", "refunds"], "id"), ["spoken"]);
}

#[test]
fn a_command_that_is_a_prompt_counts_as_it_was_typed() {
    let sandbox = Sandbox::default();
    sandbox.write(".claude/projects/-p/a.jsonl", include_str!("../../fixtures/history/claude-command.jsonl"));
    let bare = "<command-message>init</command-message>\n<command-name>/init</command-name>";
    claude(&sandbox, "b", &[user(json!([{"type": "image"}, {"type": "text", "text": bare}]))]);
    let skill = "<skill name=\"fix\" location=\"/s/SKILL.md\">\nIts long text.\n</skill>\n\nthe cart";
    let records =
        [json!({"type": "session", "id": "c", "cwd": "/p"}), json!({"message": {"role": "user", "content": skill}})];
    sandbox.write(".pi/agent/sessions/--p--/c.jsonl", jsonl(&records));
    sandbox.write(".codex/sessions/2026/12/29/d.jsonl", include_str!("../../fixtures/history/codex-goal.jsonl"));
    let typed = "/fix refunds are rounded twice in the checkout";
    assert_eq!(
        listed(&sandbox, &[], "title"),
        [typed, "/goal make the okapi tests pass", "/init", "/skill:fix the cart"]
    );
    for text in ["rounded twice", "/fix refunds"] {
        assert_eq!(listed(&sandbox, &["--grep", text], "match"), [typed]);
    }
    for unsaid in ["/effort", "keep the", "Find and fix", "long text"] {
        assert_eq!(listed(&sandbox, &["--grep", unsaid], "id"), [""; 0], "{unsaid}");
    }
}

#[test]
fn a_summary_titles_only_the_session_that_has_its_message() {
    let sandbox = Sandbox::default();
    let summary = |title, leaf| json!({"type": "summary", "summary": title, "leafUuid": leaf});
    let message = json!({"type": "user", "cwd": "/p", "uuid": "here", "message": {"content": "the prompt"}});
    let path = claude(&sandbox, "a", &[summary("another's", "elsewhere"), message]);
    assert_eq!(listed(&sandbox, &[], "title"), ["the prompt"]);
    append(&path, jsonl(&[summary("its own", "here"), summary("a third's", "gone")]));
    assert_eq!(listed(&sandbox, &[], "title"), ["its own"]);
}
