//! Painting and jumping in a real kitty.

use std::process::Stdio;

use dotbar_rig::events::*;
use dotbar_rig::{ITERM, Job, SOCKET_VARIABLE, Sandbox, StandIn, wait_eq, wait_until};
use serde_json::Value;

use crate::harness::{LIGHTBLUE, Screen};
use crate::xterm::xterm;

#[test]
fn a_tab_is_titled_coloured_focused_and_given_back() {
    let screen = Screen::start();
    let sandbox = &screen.sandbox;
    let address = format!("unix:{}", sandbox.unique("kitty").display());
    let mut kitty = sandbox.command("kitty");
    kitty.args([
        "--config",
        "NONE",
        "-o",
        "allow_remote_control=socket-only",
        "-o",
        "tab_bar_style=separator",
        "--title",
        "kitty",
        "--listen-on",
        &address,
        "cat",
    ]);
    // Kitty inherits iTerm2's variables, as it does when it is started from a shell there.
    let _kitty = sandbox.spawn(kitty.envs(ITERM).stderr(Stdio::null()));
    let remote = |arguments: &[&str]| sandbox.run(Job::new(&[&["kitty", "@", "--to", &address], arguments].concat()));
    wait_until("kitty to listen", || remote(&["ls"]).code == 0);
    let shell = StandIn::launch(sandbox, "shell", |program, socket| {
        remote(&[
            "launch",
            "--type",
            "tab",
            "--keep-focus",
            "--env",
            &format!("{SOCKET_VARIABLE}={}", socket.display()),
            program.to_str().unwrap(),
        ])
        .ok();
    });
    let agent = shell.start(sandbox, Job::new(&["claude"]));
    let second_tab = || -> Value { remote(&["ls"]).json()[0]["tabs"][1].take() };

    agent.hook(permission("make"));
    wait_eq(|| second_tab()["title"].take(), "🔵✦ demo-project · Allow Bash");
    screen.shows_color("kitty", LIGHTBLUE);
    assert_eq!(second_tab()["is_focused"], false);
    sandbox.status(&["focus", &agent.tty]).silent();
    wait_eq(|| second_tab()["is_focused"].take(), true);

    sandbox.status(&["back"]).silent();
    wait_eq(|| second_tab()["is_focused"].take(), false);
    let _watch = sandbox.watch();
    agent.hook(stop("Done."));
    assert_eq!(agent.row()["seen"], false);
    remote(&["focus-tab", "--match", "index:1"]).ok();
    wait_eq(|| agent.row()["seen"].take(), true);

    agent.hook(prompt("go"));
    agent.hook(permission("make"));
    screen.shows_color("kitty", LIGHTBLUE);
    agent.kill();
    wait_until("the colour to go", || screen.find_color(screen.rect("kitty"), LIGHTBLUE).is_none());
}

#[test]
fn without_remote_control_a_jump_raises_the_window() {
    let screen = Screen::start();
    let sandbox = &screen.sandbox;
    for (tabs, shortfall) in [("", ""), ("new_tab\nlaunch cat", "allow_remote_control socket-only")] {
        let mut kitty = None;
        let shell = StandIn::launch(sandbox, "shell", |program, socket| {
            let session = sandbox.write("session", format!("launch {}\n{tabs}\n", program.display()));
            let mut command = sandbox.command("kitty");
            command.args(["--config", "NONE", "--session"]).arg(session).env(SOCKET_VARIABLE, socket);
            kitty = Some(sandbox.spawn(command.stderr(Stdio::null())));
        });
        let (window, active) =
            (shell.run(Job::shell("printf %s $WINDOWID")).ok(), || screen.xdotool("getactivewindow"));
        wait_eq(active, window.as_str());
        let (agent, other) = (shell.start(sandbox, Job::new(&["claude"])), xterm(&screen));
        assert_eq!(active(), other.window);
        let said = sandbox.status(&["focus", &agent.tty]);
        assert!(
            said.code == 0 && said.stderr.contains(shortfall) && said.stderr.is_empty() == tabs.is_empty(),
            "{said:?}"
        );
        wait_eq(active, window.as_str());
        assert!(sandbox.status(&["doctor"]).stdout.contains("`listen_on unix:/tmp/kitty` in kitty.conf"));
    }
}

#[test]
fn without_remote_control_or_x11_the_jump_says_what_to_turn_on() {
    let sandbox = Sandbox::default().with(&[("TERM", "xterm-kitty"), ("KITTY_WINDOW_ID", "1")]);
    let (tab, _agent) = sandbox.agent("claude");
    sandbox.status(&["focus", &tab.tty]).refused("allow_remote_control");
}
