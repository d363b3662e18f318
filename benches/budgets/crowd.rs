//! The busy machine on which everything is measured.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use dotbar_rig::events::*;
use dotbar_rig::{ITERM, Sandbox, StandIn, Started, Tab};
use rustix::process::{Resource, getrlimit, setrlimit};
use serde_json::json;

pub const TABS: usize = 50;
pub const MANY_TABS: usize = 500;
/// The work of starting up is over after this long.
pub const SETTLING: Duration = Duration::from_secs(10);
const PAST_SESSIONS: usize = 20_000;
const OTHER_PROCESSES: usize = 2000;

/// Starts idle processes in a session with no terminal, like daemons and a browser's helpers.
pub fn other_processes() -> (Started, Sandbox) {
    let mut files = getrlimit(Resource::Nofile);
    files.current = files.maximum.map(|most| most.min(8192));
    setrlimit(Resource::Nofile, files).unwrap();
    let sandbox = Sandbox::default();
    let script = format!("for _ in $(seq {OTHER_PROCESSES}); do sleep 7200 & done; echo; wait");
    let mut shell = sandbox.command("setsid").args(["sh", "-c", &script]).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(shell.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    (Started(shell), sandbox)
}

pub fn connected(sandbox: Sandbox) -> Sandbox {
    let sandbox = sandbox.with(&ITERM);
    sandbox.status(&["install", "claude", "--yes"]).ok();
    sandbox
}

pub fn answering(sandbox: Sandbox) -> Sandbox {
    let sandbox = sandbox.with(&ITERM);
    sandbox.status(&["install", "claude", "--yes", "--answers"]).ok();
    sandbox
}

/// Each of these events changes the colour, so it must be saved and painted.
pub fn change(run: usize) -> serde_json::Value {
    bash(["PermissionRequest", "PostToolUse"][run % 2], "make")
}

/// Opens a tab with Claude Code in the middle of a turn, in a project of its own.
pub fn working_tab(sandbox: &Sandbox) -> (Tab, StandIn) {
    let (tab, agent) = sandbox.agent("claude");
    let project = sandbox.write(format!("src/{}/.git/HEAD", agent.pid), "ref: refs/heads/main\n");
    let cwd = project.ancestors().nth(2).unwrap();
    write_session_file(sandbox, &agent, json!({"status": "busy", "cwd": cwd}));
    agent.hook(prompt("go"));
    tab.read();
    (tab, agent)
}

pub fn working_tabs(sandbox: &Sandbox, count: usize) -> Vec<(Tab, StandIn)> {
    (0..count).map(|_| working_tab(sandbox)).collect()
}

/// Leaves a long history, and an offer to restore some of it in the folders where other sessions now run. One offered
/// session had no transcript when it was saved, so the history must be searched for it.
pub fn offer_to_restore(sandbox: &Sandbox) {
    let cwd = &sandbox.project;
    let line = json!({"type": "user", "cwd": cwd, "message": {"content": "hello"}});
    (0..PAST_SESSIONS).for_each(|id| _ = sandbox.write(format!(".claude/projects/p/{id}.jsonl"), format!("{line}\n")));
    let tab = |id: usize| json!({"panes": [{"cwd": cwd, "agent": "claude", "session_id": id.to_string(), "dotbar": {"has_transcript": id > 0}}]});
    sandbox.write(".config/itermsnap/snaps/last-desk.json", json!(Vec::from_iter((0..TABS).map(tab))).to_string());
    sandbox.write(sandbox.state().join("snapshots/offered"), "{}");
}
