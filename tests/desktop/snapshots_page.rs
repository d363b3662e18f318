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
    claude_with_history(sandbox, &[("a1", "one"), ("b2", "two"), ("c3", "three")]);
    let sessions = Sessions::start(&screen, 3);
    for (agent, (id, name)) in sessions.agents.iter().zip([("a1", "one"), ("b2", "two"), ("c3", "three")]) {
        agent.hook(event("SessionStart", json!({"session_id": id, "source": "resume"})));
        sandbox.status(&["rename", &agent.tty, name]).ok();
    }
    let saved = || sandbox.read(".config/itermsnap/snaps/last-desk.json");
    wait_until("all to be saved", || ["\"one\"", "\"two\"", "\"three\""].iter().all(|name| saved().contains(name)));
    sessions.tmux.run(&["kill-server"]);

    let bar = sessions.app.page(BAR);
    bar.find("button", "Restore 3 sessions").click();
    let panel = sessions.app.page(PANEL);
    panel.find("status", "Opens * in tmux.");
    panel.find("checkbox", "three").is(":checked").click();
    panel.hides("pts/");
    panel.find("button", "Restore").click();
    panel.find("status", "Opened * in tmux.");
    wait_until("both sessions", || {
        ["a1", "b2"].iter().all(|id| sandbox.read("started").contains(&format!("--resume {id}\n")))
    });
    panel.says("left out");
    assert!(!sandbox.read("started").contains("c3"));
    bar.lacks("button", "Restore*");
    wait_until("the bar to shrink", || is_collapsed(screen.rect(BAR)));
}
