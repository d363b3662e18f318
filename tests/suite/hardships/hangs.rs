//! Programs and disks that do not answer, and a supervisor that stands by.

use dotbar_engine::supervisor::{SupervisorKind, Update, supervise};
use dotbar_rig::events::*;
use dotbar_rig::{Sandbox, find_program, wait_eq, wait_until};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::{DECLARED, Watch, arguments_for, declare, declared, in_namespaces, sh};
use crate::iterm;

const HANG: &str = r#"echo >>"$HOME/hung"; exec sleep 600"#;

/// The supervisor still sees an approval, and paints it.
fn another_tab_is_kept_true(sandbox: &Sandbox) {
    let (tab, agent) = sandbox.agent("claude");
    agent.hook(permission("make"));
    write_session_file(sandbox, &agent, json!({"status": "busy"}));
    wait_until("the approval to be painted", || tab.shows("window").starts_with('🟢'));
}

#[test]
fn a_hung_tmux_holds_up_no_other_tab_and_catches_up() {
    let sandbox = Sandbox::default();
    let tmux = sandbox.tmux();
    let (agent, _shell) = tmux.agent("claude", "work");
    let server = Pid::from_raw(tmux.ask(&agent.tty, "#{pid}").parse().unwrap()).unwrap();
    kill_process(server, Signal::STOP).unwrap();
    let watch = Watch::start(&sandbox);
    write_session_file(&sandbox, &agent, json!({"status": "waiting", "waitingFor": "permission prompt"}));
    watch.shows(&agent, "activity", "permission");
    another_tab_is_kept_true(&sandbox);
    let log = sandbox.state().join("errors.log");
    wait_until("tmux to be given up on", || sandbox.read(&log).contains("did not finish"));
    sandbox.configure("backfill.seconds = 1");
    kill_process(server, Signal::CONT).unwrap();
    wait_eq(|| tmux.ask(&agent.tty, "#{@dotbar_color}"), "#00b0f0");
}

#[test]
#[cfg_attr(feature = "without-namespaces", ignore = "this system allows no user namespaces")]
fn a_hung_osascript_holds_up_no_dot_and_is_not_run_twice_at_once() {
    in_namespaces(|| {
        let sandbox = iterm();
        sandbox.program("lsappinfo", r#"[ "$1" = front ] && echo ASN:0x0-0x1: || echo '"id"="com.googlecode.iterm2"'"#);
        // Autosave runs a script of its own beside the one that asks for the front tab, so each script has its lock.
        sandbox.program(
            "osascript",
            r#"flock -n "$HOME/lock $(echo "$2" | cksum)" sh -c 'echo >>"$HOME/hung"; sleep 600' || echo >"$HOME/two""#,
        );
        let (_tab, agent) = sandbox.agent("claude");
        agent.hook(stop("Done."));
        let _watch = Watch::start(&sandbox);
        wait_until("osascript to hang", || !sandbox.read("hung").is_empty());
        another_tab_is_kept_true(&sandbox);
        assert_eq!(sandbox.read("two"), "");
    });
}

#[test]
fn a_hung_git_is_given_up_on_and_no_dot_depends_on_it() {
    let sandbox = iterm();
    sh(&sandbox, "git init -q");
    sandbox.program("git", HANG);
    let _watch = Watch::start(&sandbox);
    another_tab_is_kept_true(&sandbox);
    assert_eq!(sandbox.read("hung"), "");
    sandbox.status(&["git"]).refused("did not finish");
}

#[test]
fn of_two_supervisors_one_acts_and_the_other_takes_over() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("claude");
    write_session_file(&sandbox, &agent, json!({"status": "busy"}));
    let first = Watch::start(&sandbox);
    wait_eq(|| tab.shows("colour"), "00c853");
    let second = Watch::start(&sandbox);
    second.shows(&agent, "live", "true");
    first.pause(&agent);
    write_session_file(&sandbox, &agent, json!({"status": "waiting", "waitingFor": "permission prompt"}));
    second.shows(&agent, "activity", "permission");
    assert_eq!(tab.shows("colour"), "00c853");
    drop(first);
    wait_eq(|| tab.shows("colour"), "00b0f0");
}

/// As the app does, but each board goes to a file.
fn host_a_supervisor(path: &std::ffi::OsStr) {
    let publish =
        |Update { board, .. }| std::fs::write(path, format!("{} {}", board.tiles.len(), board.summary)).unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(supervise(SupervisorKind::Watch, Default::default(), publish)).unwrap();
}

#[test]
#[cfg_attr(feature = "without-namespaces", ignore = "this system allows no user namespaces")]
fn while_a_disk_does_not_answer_the_board_has_no_dots_and_then_they_return() {
    if let Some(path) = std::env::var_os("BOARD") {
        return host_a_supervisor(&path);
    }
    let arguments = arguments_for(&|| ());
    in_namespaces(|| {
        let sandbox = iterm();
        sandbox.configure("backfill.seconds = 0.2");
        let (tab, agent) = sandbox.agent("claude");
        declare(&sandbox, &agent);
        let mut host = sandbox.command(std::env::current_exe().unwrap());
        let host = sandbox.spawn(host.args(arguments).env("BOARD", sandbox.home.join("board")));
        wait_eq(|| sandbox.read("board"), "1 1 needs you");

        let mut strace = sandbox.command(find_program("strace"));
        strace.args(["-f", "-o", "/dev/null", "-e", "inject=openat:delay_enter=600s", "-p", &host.0.id().to_string()]);
        let strace = sandbox.spawn(strace.arg("-P").arg(sandbox.record_path(&tab.tty)));
        wait_eq(|| sandbox.read("board"), "0 Not running");
        drop(strace);
        wait_eq(|| sandbox.read("board"), "1 1 needs you");
        assert_eq!(declared(&sandbox, &agent), DECLARED);
    });
}
