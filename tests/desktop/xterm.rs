//! Painting and jumping in a real xterm.

use std::process::Stdio;

use dotbar_rig::events::*;
use dotbar_rig::{Job, SOCKET_VARIABLE, StandIn, Started, wait_eq};

use crate::harness::Screen;

pub struct Xterm {
    shell: StandIn,
    pub window: String,
    _process: Option<Started>,
}

/// Opens an xterm and waits until it has the keyboard.
pub fn xterm(screen: &Screen) -> Xterm {
    let (sandbox, mut process) = (&screen.sandbox, None);
    let shell = StandIn::launch(sandbox, "shell", |program, socket| {
        let mut command = sandbox.command("xterm");
        process =
            Some(sandbox.spawn(command.arg("-e").arg(program).env(SOCKET_VARIABLE, socket).stderr(Stdio::null())));
    });
    let window = shell.run(Job::shell("printf %s $WINDOWID")).ok();
    wait_eq(|| screen.xdotool("getactivewindow"), window.as_str());
    Xterm { shell, window, _process: process }
}

#[test]
fn a_window_is_titled_raised_from_anywhere_and_seen_when_visited() {
    let screen = Screen::start();
    let sandbox = &screen.sandbox;
    let (work, other) = (xterm(&screen), xterm(&screen));
    let agent = work.shell.start(sandbox, Job::new(&["claude"]));
    let (active, title) =
        (|| screen.xdotool("getactivewindow"), || screen.xdotool(&format!("getwindowname {}", work.window)));
    agent.hook(permission("make"));
    wait_eq(title, "🔵✦ demo-project · Allow Bash");

    for hide in ["windowactivate OTHER", "windowminimize WORK", "set_desktop_for_window WORK 1"] {
        screen.xdotool(&hide.replace("OTHER", &other.window).replace("WORK", &work.window));
        wait_eq(active, other.window.as_str());
        sandbox.status(&["focus", &agent.tty]).silent();
        wait_eq(active, work.window.as_str());
    }

    screen.xdotool(&format!("windowactivate {}", other.window));
    wait_eq(active, other.window.as_str());
    let bystander = other.shell.start(sandbox, Job::new(&["claude"]));
    let _watch = sandbox.watch();
    agent.hook(stop("Done."));
    bystander.hook(stop("Done."));
    wait_eq(|| bystander.row()["seen"].take(), true);
    assert_eq!(agent.row()["seen"], false);
    screen.xdotool(&format!("windowactivate {}", work.window));
    wait_eq(|| agent.row()["seen"].take(), true);
}

#[test]
fn a_jump_to_tmux_raises_its_xterm_and_an_inherited_window_id_raises_nothing() {
    let screen = Screen::start();
    let sandbox = &screen.sandbox;
    let (client, other, tmux) = (xterm(&screen), xterm(&screen), sandbox.tmux());
    let tab = sandbox.tab();
    let _heir = tab.shell.start(sandbox, Job::new(&["claude"]).with("WINDOWID", &other.window));
    sandbox.status(&["focus", &tab.tty]).refused("another program's");

    let (agent, _shell) = tmux.agent("claude", "work");
    client.shell.spawn(tmux.job(&["attach"]));
    let showing = || tmux.run(&["list-clients", "-F", "#{window_name}"]);
    wait_eq(showing, "shell");
    sandbox.status(&["focus", &agent.tty]).silent();
    wait_eq(|| [screen.xdotool("getactivewindow"), showing()], [client.window.as_str(), "work"]);
}
