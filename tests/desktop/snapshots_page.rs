//! The panel's Snapshots page, and the bar's offer that leads there.

use dotbar_rig::events::*;
use dotbar_rig::wait_until;
use serde_json::json;

use crate::harness::*;

#[test]
fn the_bar_offers_the_sessions_after_their_server_ends_and_the_panel_restores_them() {
    let screen = connected_screen();
    let sandbox = &screen.sandbox;
    sandbox.configure("snapshots.autosave_seconds = 0.3\n");
    claude_with_history(sandbox, &[("a1", "one"), ("b2", "two")]);
    let sessions = Sessions::start(&screen, 2);
    for (agent, id) in sessions.agents.iter().zip(["a1", "b2"]) {
        agent.hook(event("SessionStart", json!({"session_id": id, "source": "resume"})));
    }
    let saved = || sandbox.read(".config/itermsnap/snaps/last-desk.json");
    wait_until("both sessions to be saved", || saved().contains("\"a1\"") && saved().contains("\"b2\""));
    sessions.tmux.run(&["kill-server"]);

    let bar = sessions.app.page(BAR);
    bar.find("button", "Restore 2 sessions").click();
    let panel = sessions.app.page(PANEL);
    panel.find("status", "Opens * in tmux.");
    panel.says("claude · a1").says("claude · b2").find("button", "Restore").click();
    panel.find("status", "Opened * in tmux.");
    wait_until("both sessions", || {
        ["a1", "b2"].iter().all(|id| sandbox.read("started").contains(&format!("--resume {id}\n")))
    });
    bar.lacks("button", "Restore*");
    wait_until("the bar to shrink", || is_collapsed(screen.rect(BAR)));
}
