//! The panel's History page.

use dotbar_rig::wait_eq;

use crate::harness::*;

#[test]
fn a_past_session_is_found_by_typing_and_resumed_once() {
    let screen = connected_screen();
    claude_with_history(&screen.sandbox, &[("a1", MARKUP), ("b2", "the refund memo"), ("c3", MARKUP)]);
    let sessions = Sessions::start(&screen, 1);
    let panel = sessions.app.open(PANEL);
    panel.find("option", "*Working");
    screen.press("ctrl+2");
    panel.find("status", "3 sessions");
    let list = panel.find("listbox", "Past sessions");
    list.says_literally(MARKUP);

    screen.type_text("REFUND");
    list.lists("option", &["the refund memo*"]);
    panel.find("region", "the refund memo").says("demo-project · Claude Code").find("button", "Resume");
    screen.press("Return Return");
    wait_eq(|| screen.sandbox.read("started"), "--resume b2\n");
    assert_eq!(sessions.tmux.run(&["display", "-p", "#{session_windows}"]), "3");
}

#[test]
fn one_search_covers_titles_and_what_was_said() {
    let screen = connected_screen();
    claude_with_history(&screen.sandbox, &[("a1", "the cart"), ("b2", "the refund memo"), ("c3", "the footer")]);
    let answer = r#"{"type": "assistant", "message": {"content": "No refund was made."}}"#;
    screen.sandbox.write(".claude/projects/p/c3.jsonl", screen.sandbox.read(".claude/projects/p/c3.jsonl") + answer);
    let sessions = Sessions::start(&screen, 1);
    let panel = sessions.app.open(PANEL);
    panel.find("option", "*Working");
    screen.press("ctrl+2");
    panel.find("status", "3 sessions");

    screen.type_text("refund");
    panel.find("listbox", "Past sessions").lists("option", &["the footer*No refund was made.", "the refund memo*"]);
    panel.find("status", "2 sessions");
}
