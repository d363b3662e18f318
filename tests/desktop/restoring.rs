//! A desk of tmux inside kitty comes back after a restart, with its queue.

use std::process::Stdio;

use dotbar_rig::events::*;
use dotbar_rig::{Job, SOCKET_VARIABLE, Sandbox, StandIn, Tmux, wait_eq, wait_until};
use serde_json::{Value, json};

use crate::harness::*;

const NAMES: [&str; 5] = ["asks", "allow", "works", "unread", "seen"];

fn tell(agent: &StandIn, id: &str, mut payload: Value) {
    payload["session_id"] = json!(id);
    agent.hook(payload);
}

/// Turns the agent that was resumed with this id into a stand-in.
fn take_over(sandbox: &Sandbox, id: &str) -> StandIn {
    let agent = StandIn::launch(sandbox, "claude", |program, socket| {
        let line = format!("{SOCKET_VARIABLE}={} exec {} \"$@\"", socket.display(), program.display());
        std::fs::rename(sandbox.write("draft", line), sandbox.home.join(id)).unwrap();
    });
    tell(&agent, id, event("SessionStart", json!({"source": "resume"})));
    agent
}

fn attached_terminals(sandbox: &Sandbox, tmux: &Tmux) -> String {
    sandbox.run(tmux.job(&["list-clients", "-F", "#{client_termname}"])).stdout
}

#[test]
fn the_same_queue_is_walked_by_the_shortcut_after_a_restore() {
    let screen = connected_screen();
    let sandbox = &screen.sandbox;
    sandbox.configure("[snapshots]\nautosave_seconds = 0.3\nstagger_seconds = 0.1\n");
    let listening = format!("allow_remote_control socket-only\nlisten_on unix:{}\n", sandbox.unique("kitty").display());
    sandbox.write(".config/kitty/kitty.conf", listening);
    claude_with_history(sandbox, &NAMES.map(|name| (name, "go")));
    sandbox.program("claude", r#"until [ -e ~/"$2" ]; do sleep 0.05; done; . ~/"$2""#);
    let tmux = sandbox.tmux();
    let kitty = sandbox.spawn(sandbox.command("kitty").args(tmux.job(&["attach"]).words).stderr(Stdio::null()));
    wait_eq(|| attached_terminals(sandbox, &tmux), "xterm-kitty\n");
    let desk = NAMES.map(|name| tmux.agent("claude", name));
    let states = [question("Which?"), permission("make"), prompt("go"), stop("It works."), stop("Old news.")];
    for ((name, (agent, _)), state) in NAMES.iter().zip(&desk).zip(states) {
        tell(agent, name, state);
        sandbox.status(&["rename", &agent.tty, &name.to_uppercase()]).ok();
    }
    sandbox.status(&["unread", &desk[4].0.tty, "--off"]).ok();
    let app = App::start(&screen);
    app.page(BAR).find("button", "2 need you · 1 finished");
    wait_until("the desk to be saved", || {
        let saved = sandbox.read(".config/itermsnap/snaps/last-desk.json");
        saved.contains("SEEN") && saved.contains("attachment")
    });
    drop((app, kitty));
    tmux.run(&["kill-server"]);
    drop(desk);
    wait_until("everything to end", || sandbox.scan().is_empty() && screen.window(BAR).is_none());

    let app = App::start(&screen);
    let bar = app.page(BAR);
    bar.find("button", "Restore 5 sessions").click();
    let panel = app.page(PANEL);
    panel.says("Was waiting · Which?").says("Unread · It works.").says("Cut off").find("button", "Restore").click();
    panel.find("status", "Opened * in kitty, tmux.");
    let _agents = NAMES.map(|name| take_over(sandbox, name));
    wait_eq(|| attached_terminals(sandbox, &tmux), "xterm-kitty\n");
    bar.find("button", "3 need you · 1 finished");
    for name in ["allow", "asks", "works", "unread"] {
        screen.press("ctrl+alt+n");
        wait_eq(|| tmux.run(&["display", "-p", "#{window_name}"]), name);
    }
    app.open(INBOX).find("option", "ALLOW*Was waiting · Allow Bash: make");

    // With no terminal left, a jump opens one.
    screen.press("Escape");
    tmux.run(&["detach-client", "-s", "main"]);
    wait_eq(|| attached_terminals(sandbox, &tmux), "");
    sandbox.run(Job::status(&["next"])).ok();
    wait_eq(|| attached_terminals(sandbox, &tmux).lines().count(), 1);
}
