//! Parking, marking unread and closing a session, and which tabs get a colour.

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox};
use serde_json::json;

use crate::{fields, iterm};

fn next_tty(sandbox: &Sandbox) -> String {
    fields(&sandbox.status(&["next", "--dry-run", "--json"]).json(), "tty")
}

#[test]
fn parking_keeps_the_reason_and_ends_when_the_user_returns() {
    let sandbox = Sandbox::default();
    let (tab, agent) = sandbox.agent("claude");
    let park = |flags: &[&str]| sandbox.status(&[&["park", &tab.tty], flags].concat()).ok();
    let shown = || fields(&agent.row(), "color reason");
    agent.hook(question("Which?"));
    park(&[]);
    assert_eq!([shown(), next_tty(&sandbox)], ["pink|Which?", "null"]);
    park(&["--off"]);
    assert_eq!([shown(), next_tty(&sandbox)], ["yellow|Which?", &tab.tty]);

    park(&[]);
    agent.hook(event("PostToolUse", question("Which?")));
    assert_eq!(agent.row()["color"], "green", "an answer is a return");
    agent.status(&["set", "purple", "Approve the memo"]).ok();
    agent.hook(stop("It is written."));
    park(&[]);
    assert_eq!(shown(), "pink|Approve the memo");
    agent.hook(prompt("go on"));
    assert_eq!(shown(), "purple|Approve the memo");
}

#[test]
fn a_seen_turn_is_marked_unread_until_it_is_seen_again_or_the_session_goes_on() {
    let sandbox = Sandbox::default();
    let (tab, agent) = sandbox.agent("claude");
    let unread = |flags: &[&str]| sandbox.status(&[&["unread", &tab.tty], flags].concat());
    agent.hook(prompt("go"));
    unread(&[]).refused("finished or idle");
    agent.hook(stop("All tests pass."));
    unread(&["--off"]).ok();
    assert_eq!([fields(&agent.row(), "seen reason"), next_tty(&sandbox)], ["true|All tests pass.", "null"]);
    unread(&[]).ok();
    assert_eq!([fields(&agent.row(), "seen reason"), next_tty(&sandbox)], ["false|All tests pass.", &tab.tty]);
    agent.hook(prompt("more"));
    assert_eq!([fields(&agent.row(), "activity"), next_tty(&sandbox)], ["working", "null"]);
}

#[test]
fn closing_asks_about_a_session_that_works_or_waits_and_leaves_its_shell() {
    let sandbox = Sandbox::default();
    for (state, doubt) in
        [(prompt("go"), "is working"), (permission("make"), "is waiting for you"), (stop("Done."), "")]
    {
        let (tab, agent) = sandbox.agent("claude");
        agent.hook(state);
        let close = |typed| sandbox.run(Job::status(&["close", &tab.tty]).stdin(typed));
        if !doubt.is_empty() {
            sandbox.status(&["park", &tab.tty]).ok();
            let declined = close("n\n");
            assert!(declined.code == 1 && declined.stderr.contains(doubt), "{declined:?}");
            assert_eq!(agent.row()["pid"], agent.pid.to_string());
        }
        assert_eq!(close(if doubt.is_empty() { "" } else { "y\n" }).ok(), "Closed demo-project\n");
        assert!(sandbox.scan().is_empty());
        tab.shell.run(Job::new(&["true"])).ok();
        assert_eq!(close("").code, 1);
    }
}

#[test]
fn an_agent_that_does_not_tidy_its_terminal_has_that_done_for_it() {
    let sandbox = Sandbox::default();
    for (name, is_tidied) in [("codex", true), ("claude", false)] {
        let (tab, agent) = sandbox.agent(name);
        agent.hook(stop("Done."));
        sandbox.status(&["close", &tab.tty]).ok();
        assert_eq!(tab.read().contains("\x1b[?1049l"), is_tidied, "{name}");
    }
}

#[test]
fn only_the_tabs_that_need_the_user_or_are_unseen_get_a_colour_if_so_chosen() {
    let sandbox = iterm();
    sandbox.status(&["install", "claude", "--yes", "--tabs", "needs"]).ok();
    let (tab, agent) = sandbox.agent("claude");
    let after = |payload| {
        agent.hook(payload);
        tab.shows("colour")
    };
    assert_eq!([after(permission("make")), after(bash("PostToolUse", "make"))], ["00b0f0", "default"]);
    assert!(tab.shows("tab").contains("demo-project"));
    assert_ne!(after(stop("Done.")), "default");
    sandbox.status(&["unread", &tab.tty, "--off"]).ok();
    assert_eq!(tab.shows("colour"), "default");
    agent.hook(event("StopFailure", json!({"error": "server_error"})));
    assert_eq!(tab.shows("colour"), "00b0f0");
}
