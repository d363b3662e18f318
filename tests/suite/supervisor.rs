//! `status watch`: what hooks cannot see.

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox, Started, wait_eq, wait_until};
use rustix::process::Signal;
use serde_json::json;

use crate::iterm;

const HEARTBEAT: &str = ".local/state/dotbar/heartbeat/latest.json";

/// With its timer so slow that only events can explain what it does.
fn watch(sandbox: &Sandbox) -> Started {
    sandbox.configure("backfill.seconds = 3600");
    let watch = sandbox.watch();
    wait_until("the first backfill", || !sandbox.read(HEARTBEAT).is_empty());
    watch
}

#[test]
fn an_approval_an_esc_and_a_kill_reach_the_tab_with_no_hook() {
    let sandbox = iterm();
    let _watch = watch(&sandbox);
    let (tab, agent) = sandbox.agent("claude");
    agent.hook(permission("make"));
    assert_eq!(tab.shows("colour"), "00b0f0");
    write_session_file(&sandbox, &agent, json!({"status": "busy"}));
    wait_eq(|| tab.shows("colour"), "00c853");
    write_session_file(&sandbox, &agent, json!({"status": "idle"}));
    wait_eq(|| tab.shows("colour"), "00ff78");
    agent.kill();
    wait_eq(|| [tab.shows("colour"), tab.shows("tab"), tab.shows("badge")], ["default", "", ""]);
    wait_eq(|| sandbox.record(&tab.tty), json!(null));
}

#[test]
fn an_agent_with_no_hooks_is_found_by_its_session_file() {
    let sandbox = iterm();
    let _watch = watch(&sandbox);
    let (tab, agent) = sandbox.agent("claude");
    write_session_file(&sandbox, &agent, json!({"status": "waiting", "waitingFor": "input needed"}));
    wait_eq(|| tab.shows("tab"), "🟡✦ demo-project · Has a question");
}

#[test]
fn the_timer_marks_a_silent_tab_and_heals_an_overwritten_one() {
    let sandbox = iterm();
    let _watch = watch(&sandbox);
    let (tab, agent) = sandbox.agent("claude");
    sandbox.configure("backfill.seconds = 0.2");
    wait_eq(|| tab.shows("tab"), "⚪ demo-project · not connected");
    assert_eq!(agent.row()["activity"], "unknown");
    agent.run(Job::shell(&format!(r"printf '\033]1;vim\007' >/dev/{}", tab.tty))).ok();
    wait_eq(|| tab.shows("tab"), "⚪ demo-project · not connected");
}

#[test]
fn the_config_is_followed_to_where_a_later_install_says_it_is() {
    let sandbox = iterm();
    let _watch = watch(&sandbox);
    let (tab, agent) = sandbox.agent("claude");
    write_session_file(&sandbox, &agent, json!({"status": "busy"}));
    let set_green =
        |green| sandbox.write("c/dotbar/config.toml", format!("backfill.seconds = 0.2\ncolors.green = '#{green}'"));
    set_green("010203");
    let install = Job::status(&["install", "codex", "--yes"]);
    sandbox.run(install.with("XDG_CONFIG_HOME", sandbox.home.join("c").display())).ok();
    wait_eq(|| tab.shows("colour"), "010203");
    set_green("040506");
    wait_eq(|| tab.shows("colour"), "040506");
}

#[test]
fn a_suspended_agent_gives_up_its_tab_and_gets_its_status_back() {
    let sandbox = iterm();
    let _watch = watch(&sandbox);
    let (tab, first) = sandbox.agent("claude");
    first.status(&["set", "purple", "memo"]).ok();
    first.signal(Signal::STOP);
    wait_eq(|| tab.shows("colour"), "default");
    let second = tab.shell.start(&sandbox, Job::new(&["claude"]));
    second.status(&["set", "orange", "other"]).ok();
    assert_eq!(tab.shows("tab"), "🟠✦ other");
    second.kill();
    first.signal(Signal::CONT);
    wait_eq(|| tab.shows("tab"), "🟣✦ memo");
}

#[test]
fn a_paint_that_a_stopped_terminal_refused_is_made_later() {
    let sandbox = iterm();
    let _watch = watch(&sandbox);
    let (tab, agent) = sandbox.agent("claude");
    tab.jam(true);
    agent.hook(permission("make"));
    tab.jam(false);
    wait_eq(|| tab.shows("colour"), "00b0f0");
    tab.jam(true);
    agent.kill();
    tab.jam(false);
    wait_eq(|| tab.shows("colour"), "default");
}

#[test]
fn a_second_supervisor_takes_over_and_a_deleted_state_folder_is_survived() {
    let sandbox = iterm();
    let first = watch(&sandbox);
    let _second = sandbox.watch();
    drop(first);
    wait_until("the folder to go", || std::fs::remove_dir_all(sandbox.state()).is_ok());
    let (tab, agent) = sandbox.agent("claude");
    agent.hook(prompt("go"));
    wait_eq(|| tab.shows("colour"), "00c853");
    agent.kill();
    wait_eq(|| tab.shows("colour"), "default");
}

#[test]
fn equal_names_get_the_branch_or_a_number() {
    let sandbox = iterm();
    let head = sandbox.write("other/demo-project/.git/HEAD", "ref: refs/heads/fix/login\n");
    let tabs = [(); 3].map(|()| sandbox.agent("claude"));
    tabs[0].1.hook(start());
    tabs[0].1.hook(prompt("go"));
    tabs[1].1.hook(event("SessionStart", json!({"cwd": head.parent().unwrap().parent()})));
    tabs[2].1.hook(start());
    let _watch = watch(&sandbox);
    wait_eq(
        || tabs.each_ref().map(|(tab, _)| tab.shows("tab")),
        ["🟢 demo-project", "🟢 demo-project (fix/login)", "🟢 demo-project 2"],
    );
    std::fs::write(head, "ref: refs/heads/other\n").unwrap();
    tabs[1].1.hook(event("UserPromptSubmit", json!({"cwd": sandbox.home.join("other/demo-project")})));
    wait_eq(|| tabs[1].0.shows("tab"), "🟢 demo-project (other)");
}

#[test]
fn a_later_tab_on_the_same_tty_is_not_reset() {
    let sandbox = iterm();
    let ((old_tab, agent), new_tab) = (sandbox.agent("claude"), sandbox.tab());
    agent.hook(prompt("go"));
    agent.kill();
    // The record as it would lie if the new tab had been given the old one's number.
    let record = sandbox.read(sandbox.record_path(&old_tab.tty)).replace(&old_tab.tty, &new_tab.tty);
    sandbox.write(sandbox.record_path(&new_tab.tty), record);
    let _watch = watch(&sandbox);
    wait_eq(|| (sandbox.record(&new_tab.tty), old_tab.shows("colour")), (json!(null), "default".to_owned()));
    assert_eq!(new_tab.read(), "");
}
