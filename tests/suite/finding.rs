//! Finding an agent whatever it is called, and its tab through a second pty.

mod second_pty;

use std::time::SystemTime;

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox, StandIn, wait_eq};
use serde_json::{Value, json};

use crate::{fields, iterm};

/// Runs the hook through a shell, as most agents do.
pub fn hook_as(agent: &str, caller: &StandIn, payload: Value) {
    caller.run(Job::shell(&format!("status hook {agent} || true")).stdin(payload)).silent();
}

fn rows(sandbox: &Sandbox) -> Vec<String> {
    sandbox.scan().iter().map(|row| fields(row, "tty runtime activity")).collect()
}

#[test]
fn a_hook_proves_any_agent_to_every_later_command() {
    let first_event = |agent| match agent {
        "gemini" => "BeforeAgent",
        "opencode" => "chat.message",
        "pi" | "omp" => "agent_start",
        _ => "UserPromptSubmit",
    };
    for name in dotbar_engine::agents::ALL.iter().map(|agent| agent.name()) {
        let sandbox = iterm();
        let (tab, agent) = sandbox.agent("renamed");
        assert_eq!(rows(&sandbox), [""; 0]);
        hook_as(name, &agent, event(first_event(name), json!({"prompt": "go", "sessionID": "session-1"})));
        assert_eq!(rows(&sandbox), [format!("{}|{name}|working", tab.tty)]);
        agent.status(&["set", "orange"]).ok();
        assert_eq!(tab.shows("colour"), "ff8c00", "{name}");
        assert!(sandbox.status(&["doctor"]).stdout.contains("sent its last event"), "{name}");
        sandbox.status(&["snapshot", "save", "desk"]).ok();
        let saved: Value = serde_json::from_str(&sandbox.read(".config/itermsnap/snaps/desk.json")).unwrap();
        assert_eq!(saved[0]["panes"][0]["agent"], name);
    }
}

#[test]
fn the_supervisor_follows_a_proven_agent_and_its_proof_ends_with_it() {
    let sandbox = iterm();
    let _watch = sandbox.watch();
    let (tab, agent) = sandbox.agent(".claude-unwrapped");
    hook_as("claude", &agent, prompt("go"));
    hook_as("claude", &agent, permission("make"));
    assert_eq!(tab.shows("colour"), "00b0f0");
    write_session_file(&sandbox, &agent, json!({"status": "busy", "sessionId": "session-1"}));
    wait_eq(|| tab.shows("colour"), "00c853");
    agent.kill();
    wait_eq(|| tab.shows("colour"), "default");

    let next = tab.shell.start(&sandbox, Job::new(&[".claude-unwrapped"]));
    hook_as("claude", &next, prompt("go"));
    assert_eq!(sandbox.state().join("proofs").read_dir().unwrap().count(), 1);
}

#[test]
fn a_renamed_nested_or_headless_agent_owns_nothing_and_speaks_for_nobody() {
    for outer_name in ["claude", "renamed", "other"] {
        let sandbox = iterm();
        let ((tab, outer), other_tab) = (sandbox.agent(outer_name), sandbox.tab());
        hook_as("claude", &outer, prompt("go"));
        for (parent, words, why) in [
            (&outer, &["renamed"][..], "nested"),
            (&outer, &["renamed", "-p", "mend status hook claude"], "headless"),
            (&other_tab.shell, &["renamed", "-p", "hi"], "headless"),
        ] {
            let other = parent.start(&sandbox, Job::new(words));
            hook_as("claude", &other, permission("make"));
            other.status(&["set", "pink"]).refused(why);
            assert_eq!(rows(&sandbox), [format!("{}|claude|working", tab.tty)], "{outer_name} {words:?}");
        }
        assert_eq!(other_tab.read(), "");
    }
}

#[test]
fn a_shim_that_bears_the_agents_name_leaves_the_tab_to_the_renamed_program() {
    let sandbox = iterm();
    let (tab, shim) = sandbox.agent("claude");
    let agent = shim.start(&sandbox, Job::new(&["renamed"]));
    hook_as("claude", &agent, prompt("go"));
    hook_as("claude", &agent, permission("make"));
    assert_eq!(rows(&sandbox), [format!("{}|claude|permission", tab.tty)]);
}

#[test]
fn an_agent_that_is_driven_through_pipes_owns_no_tab() {
    for name in ["claude", "renamed"] {
        let sandbox = iterm();
        let tab = sandbox.tab();
        let driven = tab.shell.start_by(&sandbox, name, r#"true | "$STAND_IN" --input-format stream-json | cat"#);
        hook_as("claude", &driven, prompt("go"));
        assert_eq!((rows(&sandbox), tab.read()), (vec![], String::new()));

        let fed = tab.shell.start_by(&sandbox, name, r#"true | "$STAND_IN""#);
        hook_as("claude", &fed, prompt("go"));
        assert_eq!(rows(&sandbox), [format!("{}|claude|working", tab.tty)]);
    }
}

#[test]
fn a_program_that_dispatches_hooks_speaks_for_its_agent() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("renamed");
    hook_as("claude", &agent, prompt("go"));
    let dispatcher = agent.start_by(&sandbox, "dispatcher", r#"true | "$STAND_IN" all-events | cat"#);
    hook_as("claude", &dispatcher, permission("make"));
    assert_eq!(rows(&sandbox), [format!("{}|claude|permission", tab.tty)]);
    assert_eq!(sandbox.state().join("proofs").read_dir().unwrap().count(), 1);

    let nested = agent.start_by(&sandbox, "renamed", r#"true | "$STAND_IN" | cat"#);
    hook_as("claude", &nested, stop("done"));
    assert_eq!(rows(&sandbox), [format!("{}|claude|permission", tab.tty)]);
}

#[test]
fn a_subcommand_hands_its_tab_to_the_agent_that_it_starts() {
    let sandbox = iterm();
    let tab = sandbox.tab();
    let launcher = tab.shell.start(&sandbox, Job::new(&["opencode", "pr", "1"]));
    launcher.hook(event("launched", json!({})));
    let agent = launcher.start(&sandbox, Job::new(&["opencode"]));
    agent.hook(event("chat.message", json!({"sessionID": "ses_1"})));
    assert_eq!(rows(&sandbox), [format!("{}|opencode|working", tab.tty)]);
}

#[test]
fn a_daemons_hook_proves_the_renamed_client_that_it_was_copied_from() {
    let sandbox = iterm();
    sandbox.copy_stand_in("cx-work");
    let (tab, client) = sandbox.agent("cx-work");
    let daemon = client.start(&sandbox, Job::new(&["codex", "app-server", "--managed-daemon"]));
    let id = "0199aaaa-0000-7000-8000-000000000000";
    sandbox.write(format!(".codex/tui-thread-reference-capabilities/{id}"), "");
    tab.set_last_input(SystemTime::now());
    for mut payload in [start(), prompt("go"), permission("make")] {
        (payload["session_id"], payload["cwd"]) = (json!(id), json!(sandbox.project));
        daemon.hook(payload);
    }
    assert_eq!(rows(&sandbox), [format!("{}|codex|permission", tab.tty)]);
}
