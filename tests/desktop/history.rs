//! Bringing sessions back from the panel and the bar.

use dotbar_rig::events::*;
use dotbar_rig::{Sandbox, wait_eq, wait_for, wait_until};
use serde_json::json;

use crate::bar::{BAR, BUTTON, connected, is_collapsed};
use crate::desk::{Desk, HOSTILE, MAGENTA, PANEL};
use crate::screen::Rect;

/// Each start of it leaves its arguments in `~/started`.
fn claude_with_past(sandbox: &Sandbox, sessions: &[(&str, &str)]) {
    sandbox.program("claude", r#"echo "$*" >> ~/started; exec cat"#);
    for (id, said) in sessions {
        let line = json!({"type": "user", "cwd": sandbox.project, "message": {"role": "user", "content": said}});
        sandbox.write(format!(".claude/projects/p/{id}.jsonl"), format!("{line}\n"));
    }
}

#[test]
fn a_past_session_is_found_by_typing_and_resumed_once() {
    let screen = connected();
    claude_with_past(&screen.sandbox, &[("a1", HOSTILE), ("b2", "the refund memo"), ("c3", HOSTILE)]);
    let desk = Desk::with(&screen, 1);
    desk.open_panel();
    screen.xdotool("key ctrl+2");
    // The first row is lower here than on the Live page, under the search's options and its project.
    let panel = screen.rect(PANEL);
    wait_for("a selected row", || screen.find(Rect { y: panel.y + 152, width: 6, height: 40, ..panel }, BUTTON));
    assert_eq!(screen.find(panel, MAGENTA), None);
    screen.xdotool("type REFUND");
    screen.xdotool("key Return Return");
    wait_eq(|| screen.sandbox.read("started"), "--resume b2\n");
    assert_eq!(desk.tmux.run(&["display", "-p", "#{session_windows}"]), "3");
}

#[test]
fn the_bar_offers_the_desk_after_its_server_ends_and_the_panel_restores_it() {
    let screen = connected();
    let sandbox = &screen.sandbox;
    sandbox.configure("snapshots.autosave_seconds = 0.3\n");
    claude_with_past(sandbox, &[("a1", "one"), ("b2", "two")]);
    let desk = Desk::with(&screen, 2);
    for (agent, id) in desk.agents.iter().zip(["a1", "b2"]) {
        agent.hook(event("SessionStart", json!({"session_id": id, "source": "resume"})));
    }
    let saved = || sandbox.read(".config/itermsnap/snaps/last-desk.json");
    wait_until("the desk to be kept", || saved().contains("\"a1\"") && saved().contains("\"b2\""));
    desk.tmux.run(&["kill-server"]);

    screen.click(screen.see(BAR, BUTTON));
    let panel = screen.rect(PANEL);
    let corner = Rect { x: panel.x + panel.width - 100, width: 100, height: 100, ..panel };
    screen.click(wait_for("Restore", || screen.find(corner, BUTTON)));
    wait_until("both sessions", || {
        ["a1", "b2"].iter().all(|id| sandbox.read("started").contains(&format!("--resume {id}\n")))
    });
    wait_eq(|| screen.find(screen.rect(BAR), BUTTON), None);
    wait_until("the bar to shrink", || is_collapsed(screen.rect(BAR)));
}
