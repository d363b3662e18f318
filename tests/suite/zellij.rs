//! Zellij: a real one, and a stand-in for the releases that can focus a pane.
#![cfg(target_os = "linux")]

use std::process::Stdio;

use dotbar_rig::events::*;
use dotbar_rig::{Job, SOCKET_VARIABLE, Sandbox, StandIn, find_program, wait_until};

/// The server leaves its client's process group, so it is told to end.
struct Session<'a>(&'a Sandbox, &'a str);

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.0.run(Job::new(&[self.1, "kill-session", "work"]));
    }
}

#[test]
// Run it with `make test ONLY='zellij -- --ignored'`.
#[ignore = "needs zellij on PATH"]
fn a_real_pane_is_titled_and_the_jump_does_what_the_release_allows() {
    let (sandbox, zellij) = (Sandbox::default(), find_program("zellij"));
    let sockets = sandbox.unique("sockets");
    let sandbox = sandbox.with(&[("ZELLIJ_SOCKET_DIR", sockets.to_str().unwrap())]);
    let (zellij, client) = (zellij.to_str().unwrap(), sandbox.tab());
    let _session = Session(&sandbox, zellij);
    client.resize(120);
    let shell = StandIn::launch(&sandbox, "shell", |program, socket| {
        // With no plugin, nothing has to be compiled before the pane shows.
        sandbox.write(".config/zellij/layouts/bare.kdl", "layout {\n pane\n}\n");
        let config = format!(
            "default_shell {program:?}\ndefault_layout \"bare\"\nshow_startup_tips false\nshow_release_notes false\nload_plugins {{\n}}\n"
        );
        sandbox.write(".config/zellij/config.kdl", config);
        client.shell.spawn(Job::new(&[zellij, "--session", "work"]).with(SOCKET_VARIABLE, socket.display()));
    });
    let agent = shell.start(&sandbox, Job::new(&["claude"]));
    agent.hook(permission("make"));
    assert_eq!(agent.row()["terminal"], "zellij");
    let mut drawn = String::new();
    wait_until("the title to be drawn", || {
        drawn += &client.read();
        drawn.contains("demo-project · Allow Bash")
    });

    let version = sandbox.run(Job::new(&[zellij, "--version"])).ok();
    let outcome = sandbox.status(&["focus", &agent.tty]);
    if version.split_whitespace().find_map(dotbar_engine::text::version) < Some([0, 44, 1]) {
        outcome.refused("0.44.1 or later");
    } else {
        assert!(outcome.code == 0 && outcome.stderr.contains("pane is selected"), "{outcome:?}");
    }
}

#[test]
fn a_newer_release_is_told_the_session_and_the_pane() {
    let sandbox = Sandbox::default().with(&[("ZELLIJ_SESSION_NAME", "--a $(b)"), ("ZELLIJ_PANE_ID", "3")]);
    let answering = |then: &str| {
        let script = r#"[ "$1" = --version ] && exec echo zellij 0.44.1; printf '%s|' "$@" >"$HOME/asked""#;
        sandbox.program("zellij", &format!("{script}; {then}"));
    };
    // `script` holds a pty, as the server does. Once its file is gone, the one on PATH is asked.
    let holder = sandbox.root.join("zellij");
    sandbox.run(Job::new(&["cp", find_program("script").to_str().unwrap(), holder.to_str().unwrap()])).ok();
    let mut server = None;
    let shell = StandIn::launch(&sandbox, "shell", |program, socket| {
        let mut command = sandbox.command(&holder);
        command.args(["-qc", r#"exec "$PANE""#, "/dev/null"]).env("PANE", program).env(SOCKET_VARIABLE, socket);
        server = Some(sandbox.spawn(command.stdout(Stdio::null())));
    });
    std::fs::remove_file(holder).unwrap();
    let agent = shell.start(&sandbox, Job::new(&["claude"]));
    for answer in ["true", "echo 'Pane Terminal(3) is already focused' >&2; exit 2"] {
        answering(answer);
        let outcome = sandbox.status(&["focus", &agent.tty]);
        assert!(outcome.code == 0 && outcome.stderr.contains("pane is selected"), "{outcome:?}");
    }
    assert_eq!(sandbox.read("asked"), "--session=--a $(b)|action|focus-pane-id|3|");
    answering("echo 'no such pane' >&2; exit 2");
    sandbox.status(&["focus", &agent.tty]).refused("no such pane");

    let (outside, _agent) = sandbox.agent("claude");
    sandbox.status(&["focus", &outside.tty]).refused("is no Zellij pane");
}
