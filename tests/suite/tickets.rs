//! Where a ticket comes from.

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox};
use serde_json::json;

use crate::fields;

#[test]
fn each_source_beats_the_one_before() {
    let sandbox = Sandbox::default();
    sandbox.configure("tickets.url = 'https://example.com/{id}'");
    sandbox.write(sandbox.project.join(".git"), "gitdir: ../worktree\n");
    sandbox.write(sandbox.root.join("worktree/HEAD"), "ref: refs/heads/me/eng-481-login\n");
    let (tab, plain) = sandbox.agent("claude");
    assert_eq!(fields(&plain.row(), "ticket ticket_source ticket_url"), "ENG-481|branch|https://example.com/ENG-481");
    plain.kill();
    let agent = tab.shell.start(&sandbox, Job::new(&["claude", "--add-dir", "/src/AB-1", "work on OPS-7"]));
    let ticket = || fields(&agent.row(), "ticket ticket_source");
    agent.hook(prompt("decode UTF-8 and hash with SHA-256"));
    assert_eq!(ticket(), "OPS-7|arguments");
    agent.hook(prompt("fix #1234"));
    agent.hook(prompt("it is like #99"));
    assert_eq!(ticket(), "#1234|prompt");
    agent.hook(event("SessionStart", json!({"source": "clear", "session_id": "session-2"})));
    assert_eq!(ticket(), "OPS-7|arguments");
    agent.status(&["set", "green", "TK-12: build"]).ok();
    assert_eq!(ticket(), "TK-12|explicit");
    agent.status(&["ticket", "eng-9"]).ok();
    assert_eq!(ticket(), "ENG-9|explicit");
    agent.status(&["ticket", "clear"]).ok();
    assert_eq!(ticket(), "|explicit");
}

#[test]
fn a_stored_ticket_outlives_a_change_of_pattern() {
    let sandbox = Sandbox::default();
    let (_tab, agent) = sandbox.agent("claude");
    agent.status(&["set", "purple", "ENG-1 memo"]).ok();
    sandbox.configure(r"tickets.pattern = 'sc-\d+'");
    assert_eq!(agent.row()["label"], "🟣✦ ENG-1 · memo");
    agent.status(&["ticket", "ENG-2"]).refused("sc-");
    assert!(agent.status(&["ticket", "sc-2"]).ok().ends_with(" sc-2\n"));
}

#[test]
fn a_ticket_is_created_only_when_set_to_and_after_every_other_source() {
    let sandbox = Sandbox::default().with(&[("TERMINAL_STATUS_AUTOBIND_RATE_LIMIT", "0")]);
    sandbox.write_script("Projects/ticket-system/tk", "#!/bin/sh\ntouch \"$HOME/ran\"");
    sandbox.program("create", r#"printf '%s|' "$@" >>"$HOME/created"; echo made NEW-1"#);
    let auto_bind = |prompt: &str| {
        fields(&sandbox.agent("claude").1.status(&["auto-bind", "--prompt", prompt]).json(), "action ticket")
    };
    assert_eq!(auto_bind("fix the login bug"), "no-create-command|null");
    assert!(!sandbox.home.join("ran").exists());

    sandbox.configure("[tickets]\nlookup_command = ['lookup']\ncreate_command = ['create', '{topic}', '{project}']");
    for (lookup, outcome) in [("echo OLD-5", "bound-lookup|OLD-5"), ("exit 3", "lookup-failed|null")] {
        sandbox.program("lookup", lookup);
        assert_eq!(auto_bind("fix the login bug"), outcome);
    }
    assert_eq!(auto_bind("fix the bug in ENG-2"), "bound-explicit|ENG-2");
    assert_eq!(sandbox.read("created"), "");
    sandbox.program("lookup", "true");
    assert_eq!(auto_bind("--fix $(id); {project} token=abc"), "created|NEW-1");
    assert_eq!(sandbox.read("created"), "fix $(id); {project} token=•••|demo-project|");
}

#[test]
fn a_command_that_hangs_is_given_up_on() {
    let sandbox = Sandbox::default();
    sandbox.configure("[tickets]\ncreate_command = ['sleep', '1000']\ntimeout_seconds = 0.2");
    let (_tab, agent) = sandbox.agent("claude");
    let binding = agent.status(&["auto-bind", "--prompt", "fix the login bug"]).json();
    assert_eq!(fields(&binding, "action error"), "create-failed|sleep did not finish within 0.2 s");
}
