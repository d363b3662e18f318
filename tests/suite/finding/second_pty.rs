//! `script` holds the second pty, in a pane of a real tmux. Its flags are util-linux's.
#![cfg(target_os = "linux")]

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox, StandIn, Tmux, wait_eq, wait_until};
use serde_json::Value;

use crate::tmux::attach;

const COLOR: &str = "#{@dotbar_color}";
const RECORDED: &str = r#"exec script -qc 'exec "$STAND_IN"' /dev/null"#;

/// Opens a window that runs `script`, which must start an agent. Returns the agent and the pane's shell.
fn agent_under(sandbox: &Sandbox, tmux: &Tmux, script: &str) -> (StandIn, StandIn) {
    let shell = tmux.shell(&["new-window", "-t", "main:", "-n", "work"]);
    let agent = shell.start_by(sandbox, "claude", script);
    assert_ne!(agent.tty, shell.tty);
    (agent, shell)
}

/// `script` may start its child before it takes the keys.
fn wait_for_raw_keys(sandbox: &Sandbox, tty: &str) {
    let modes = || sandbox.run(Job::new(&["stty", "-F", &format!("/dev/{tty}")])).ok();
    wait_until("the keys to be taken", || modes().contains("-icanon"));
}

#[test]
fn a_tab_is_painted_reached_and_saved_through_it() {
    let twice = r#"exec script -qc "exec script -qc 'exec \"\$STAND_IN\"' /dev/null" /dev/null"#;
    for script in [RECORDED, twice] {
        let sandbox = Sandbox::default();
        let tmux = sandbox.tmux();
        let (agent, pane) = agent_under(&sandbox, &tmux, script);
        let reaches = || sandbox.status(&["doctor"]).stdout.contains("tmux can be painted and jumped to");
        wait_until("doctor to find the pane", reaches);
        agent.hook(permission("make"));
        let painted = || [COLOR, "#{pane_title}"].map(|format| tmux.ask(&pane.tty, format));
        wait_eq(painted, ["#00b0f0", "🔵✦ demo-project · Allow Bash"]);

        sandbox.status(&["snapshot", "save", "desk"]).ok();
        let saved: Vec<Value> = serde_json::from_str(&sandbox.read(".config/itermsnap/snaps/desk.json")).unwrap();
        assert_eq!(saved.iter().map(|tab| tab["panes"][0]["agent"] == "claude").collect::<Vec<_>>(), [false, true]);

        let client = sandbox.tab();
        attach(&tmux, &client, "main:shell");
        for tty in [&agent.tty, &pane.tty] {
            tmux.run(&["select-window", "-t", "main:shell"]);
            sandbox.status(&["focus", tty]).ok();
            assert_eq!(tmux.ask(&pane.tty, "#{window_active}"), "1");
        }

        let _watch = sandbox.watch();
        agent.hook(stop("Done."));
        wait_eq(|| (client.read(), agent.row()["seen"].take()).1, true);
        drop(agent);
        wait_eq(|| tmux.ask(&pane.tty, COLOR), "");
    }
}

#[test]
fn another_terminal_is_not_taken_for_the_pane_that_started_it() {
    let inherited = "without the TMUX variable";
    for (script, takes_keys, advice) in [
        // An editor keeps rows for itself.
        (r#"exec script -qc 'stty rows 9; exec "$STAND_IN"' /dev/null"#, true, "is a part of script"),
        // A terminal with a window of its own leaves the keys alone, or names that window.
        (r#"sleep 600 | script -qc 'exec "$STAND_IN"' /dev/null"#, false, inherited),
        (r#"exec script -qc 'WINDOWID=7 exec "$STAND_IN"' /dev/null"#, true, inherited),
        // A multiplexer's server and sshd have no tty.
        (r#"exec setsid -w script -qc 'exec "$STAND_IN"' /dev/null"#, true, inherited),
    ] {
        let sandbox = Sandbox::default();
        let tmux = sandbox.tmux();
        let ((agent, pane), (bystander, _shell)) =
            (agent_under(&sandbox, &tmux, script), tmux.agent("claude", "other"));
        if takes_keys {
            wait_for_raw_keys(&sandbox, &pane.tty);
        }
        agent.hook(permission("make"));
        bystander.hook(prompt("go"));
        wait_eq(|| tmux.ask(&bystander.tty, COLOR), "#00c853");
        assert_eq!(tmux.ask(&pane.tty, COLOR), "", "{script}");
        sandbox.status(&["focus", &agent.tty]).refused(advice);
    }
}
