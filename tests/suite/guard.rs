//! A subagent may not declare its parent's status.

use dotbar_rig::events::*;
use dotbar_rig::{Job, SOCKET_VARIABLE, Sandbox, StandIn};

fn sandbox() -> Sandbox {
    Sandbox::default().with(&[("CLAUDE_CODE_CHILD_SESSION", "1")])
}

/// As Claude Code runs a tool's command.
fn tool(command: &str) -> Job {
    Job::shell(&format!("true && eval '{}' </dev/null; exit $?", command.replace('\'', r#"'"'"'"#)))
}

#[test]
fn with_no_hooks_the_refusal_names_both_remedies() {
    let sandbox = sandbox();
    let (_tab, agent) = sandbox.agent("claude");
    for remedy in ["status install", "--force"] {
        agent.status(&["set", "pink"]).refused(remedy);
    }
}

#[test]
fn only_the_subagents_own_command_is_refused() {
    let sandbox = sandbox();
    let (_tab, agent) = sandbox.agent("claude");
    let (theirs, ours) = ("status set pink 'mine'", "status set purple memo");
    agent.hook(from_subagent(bash("PreToolUse", theirs)));
    agent.hook(bash("PreToolUse", ours));
    agent.run(tool(theirs)).refused("subagent");
    agent.status(&["set", "pink", "mine"]).refused("subagent");
    agent.run(tool(ours)).ok();
    agent.hook(from_subagent(bash("PostToolUse", theirs)));
    agent.run(tool(theirs)).ok();
}

#[test]
fn a_script_does_not_hide_the_subagent() {
    let sandbox = sandbox();
    let (_tab, agent) = sandbox.agent("claude");
    sandbox.program("park", "status set pink");
    sandbox.program("park-it", "status set pink");
    agent.hook(from_subagent(bash("PreToolUse", "park")));
    agent.hook(bash("PreToolUse", "park-it"));
    agent.run(tool("park")).refused("subagent");
    agent.run(tool("park-it")).ok();
}

#[test]
fn an_orphan_on_the_same_tty_disputes_the_tab() {
    let sandbox = Sandbox::default();
    let (tab, agent) = sandbox.agent("claude");
    agent.status(&["set", "purple"]).ok();
    let _orphan = StandIn::launch(&sandbox, "codex", |program, socket| {
        let job = Job::new(&["sh", "-c", r#""$0" >/dev/null 2>&1 &"#, program.to_str().unwrap()]);
        tab.shell.run(job.with(SOCKET_VARIABLE, socket.display())).ok();
    });
    agent.status(&["set", "green"]).refused("another agent");
}
