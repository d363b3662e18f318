//! A state folder that is full, read-only or deleted.

use dotbar_rig::events::*;
use dotbar_rig::wait_eq;
use rustix::process::Signal;
use serde_json::json;

use super::{DECLARED, Watch, declare, declared, in_namespaces, sh};
use crate::{iterm, with_profile};

fn goes_on_after(fault: &str, cause: &str, remedy: &str) {
    let sandbox = iterm();
    sh(&sandbox, r#"mkdir -p "$STATE"; mount -t tmpfs -o size=256k tmpfs "$STATE""#);
    let ((_tab, declarer), (tab, worker)) = (sandbox.agent("claude"), sandbox.agent("claude"));
    declare(&sandbox, &declarer);
    worker.hook(prompt("go"));
    let watch = Watch::start(&sandbox);
    watch.shows(&worker, "activity", "working");

    // No save is under way, which would free room when it ended.
    let locks = [&declarer, &worker].map(|agent| sandbox.hold_lock(&agent.tty));
    sh(&sandbox, fault);
    locks.iter().for_each(|lock| lock.unlock().unwrap());
    declarer.status(&["set", "orange", "new"]).refused(cause);
    worker.hook(permission("make"));
    write_session_file(&sandbox, &worker, json!({"status": "waiting", "waitingFor": "permission prompt"}));
    watch.shows(&worker, "activity", "permission");
    assert_eq!(declared(&sandbox, &declarer), DECLARED);

    sh(&sandbox, remedy);
    wait_eq(|| tab.shows("colour"), "00b0f0");
    declarer.status(&["set", "orange", "new"]).ok();
    watch.shows(&declarer, "color ticket name", "orange|TK-7|billing");
    drop(watch);
    sh(&sandbox, r#"umount -l "$STATE""#);
}

#[test]
#[cfg_attr(feature = "without-namespaces", ignore = "this system allows no user namespaces")]
fn a_full_disk_loses_nothing_and_the_tab_catches_up() {
    let fill = r#"! cat /dev/zero >"$STATE/filler""#;
    in_namespaces(|| goes_on_after(fill, "No space left", r#"rm "$STATE/filler""#));
}

#[test]
#[cfg_attr(feature = "without-namespaces", ignore = "this system allows no user namespaces")]
fn a_read_only_disk_loses_nothing_and_the_tab_catches_up() {
    // Made elsewhere, since a mount cannot turn read-only while the supervisor writes through it.
    let fault = r#"mkdir ~/view; mount --bind -o ro "$STATE" ~/view; mount -n --move ~/view "$STATE""#;
    in_namespaces(|| goes_on_after(fault, "Read-only file system", r#"umount -l "$STATE""#));
}

#[test]
fn what_was_declared_comes_back_after_the_state_folder_is_deleted() {
    for sandbox in [iterm(), with_profile()] {
        let (tab, agent) = sandbox.agent("claude");
        declare(&sandbox, &agent);
        let (watch, standby) = (Watch::start(&sandbox), Watch::start(&sandbox));
        for _ in 0..2 {
            [&watch, &standby].into_iter().for_each(|watch| watch.shows(&agent, "name", "billing"));
            // A supervisor can put a file back before `rm` gets to the folder.
            sh(&sandbox, r#"rm -rf "$STATE" || true"#);
            wait_eq(|| declared(&sandbox, &agent), DECLARED);
        }
        assert_eq!(tab.shows("tab"), "🟣✦ TK-7 · memo");
        sandbox.status(&["rename", &tab.tty]).silent();
        [&watch, &standby].into_iter().for_each(|watch| watch.shows(&agent, "name", "demo-project"));
    }
}

#[test]
fn it_comes_back_though_a_writer_began_a_new_record_first_and_what_is_newer_stands() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("claude");
    declare(&sandbox, &agent);
    let watch = Watch::start(&sandbox);
    watch.shows(&agent, "name", "billing");
    watch.sleep_through(&agent, || {
        sh(&sandbox, r#"rm -r "$STATE""#);
        agent.hook(bash("PreToolUse", "ls"));
    });
    wait_eq(|| [declared(&sandbox, &agent), tab.shows("tab")], [DECLARED, "🟣✦ TK-7 · memo"]);
    assert_eq!(agent.row()["activity"], "working");

    watch.sleep_through(&agent, || {
        sh(&sandbox, r#"rm -r "$STATE""#);
        agent.status(&["set", "orange", "newer"]).ok();
    });
    wait_eq(|| declared(&sandbox, &agent), "orange|newer|TK-7|billing");
}

#[test]
fn it_comes_back_for_an_agent_that_was_suspended_meanwhile() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("claude");
    declare(&sandbox, &agent);
    let watch = Watch::start(&sandbox);
    watch.shows(&agent, "name", "billing");
    agent.signal(Signal::STOP);
    wait_eq(|| tab.shows("colour"), "default");
    watch.sleep_through(&agent, || sh(&sandbox, r#"rm -r "$STATE""#));
    agent.signal(Signal::CONT);
    wait_eq(|| [declared(&sandbox, &agent), tab.shows("tab")], [DECLARED, "🟣✦ TK-7 · memo"]);
}
