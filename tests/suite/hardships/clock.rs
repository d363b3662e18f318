//! A wall clock that is set back, or jumps ahead as after sleep, by libfaketime.

use dotbar_rig::events::*;
use dotbar_rig::{Sandbox, StandIn, wait_eq};
use serde_json::json;

use super::{DECLARED, Watch, declare, declared, in_namespaces, sh};
use crate::iterm;

const HOUR_MS: u64 = 3_600_000;

/// Its programs' wall clock is ahead of the true one by what `set_clock` last said.
fn with_clock(hours_ahead: u64) -> Sandbox {
    let sandbox = iterm();
    // libfaketime names shared memory after its pid, and leaves it there when killed.
    sh(&sandbox, "mount -t tmpfs tmpfs /dev/shm");
    set_clock(&sandbox, hours_ahead);
    let folders = std::fs::read_dir("/usr/lib").unwrap().flatten().map(|entry| entry.path());
    let mut places = folders.chain(["/usr/lib".into()]).map(|folder| folder.join("faketime/libfaketimeMT.so.1"));
    let library = places.find(|path| path.exists()).expect("libfaketime is not installed; `make test` installs it");
    let file = sandbox.home.join("clock");
    sandbox.with(&[
        ("LD_PRELOAD", library.to_str().unwrap()),
        ("FAKETIME_TIMESTAMP_FILE", file.to_str().unwrap()),
        ("FAKETIME_NO_CACHE", "1"),
        ("FAKETIME_DONT_FAKE_MONOTONIC", "1"),
        ("NO_FAKE_STAT", "1"),
    ])
}

fn set_clock(sandbox: &Sandbox, hours_ahead: u64) {
    std::fs::rename(sandbox.write("draft", format!("+{hours_ahead}h\n")), sandbox.home.join("clock")).unwrap();
}

fn report(sandbox: &Sandbox, agent: &StandIn, status: &str, hours_ahead: u64) {
    let fields = json!({"pid": agent.pid, "status": status, "statusUpdatedAt": next_ms() + hours_ahead * HOUR_MS});
    sandbox.write(format!(".claude/sessions/{}.json", agent.pid), fields.to_string());
    next_ms();
}

#[test]
#[cfg_attr(feature = "without-namespaces", ignore = "this system allows no user namespaces")]
fn a_dialog_is_shown_though_the_clock_went_back_since_work_began() {
    in_namespaces(|| {
        let sandbox = with_clock(1);
        let (tab, agent) = sandbox.agent("claude");
        report(&sandbox, &agent, "busy", 1);
        agent.hook(prompt("go"));
        set_clock(&sandbox, 0);
        agent.hook(permission("make"));
        assert_eq!(tab.shows("colour"), "00b0f0");
    });
}

#[test]
#[cfg_attr(feature = "without-namespaces", ignore = "this system allows no user namespaces")]
fn an_approval_and_an_esc_are_seen_though_the_clock_went_back_since_the_dialog() {
    in_namespaces(|| {
        let sandbox = with_clock(1);
        let ((tab, agent), (_tab, declarer)) = (sandbox.agent("claude"), sandbox.agent("claude"));
        agent.hook(prompt("go"));
        agent.hook(permission("make"));
        declarer.status(&["set", "orange", "before"]).ok();
        let watch = Watch::start(&sandbox);
        watch.shows(&agent, "activity", "permission");
        set_clock(&sandbox, 0);
        report(&sandbox, &agent, "busy", 0);
        wait_eq(|| tab.shows("colour"), "00c853");
        report(&sandbox, &agent, "idle", 0);
        watch.shows(&agent, "activity", "idle");
        declare(&sandbox, &declarer);
        assert_eq!(declared(&sandbox, &declarer), DECLARED);
    });
}

#[test]
#[cfg_attr(feature = "without-namespaces", ignore = "this system allows no user namespaces")]
fn a_snooze_is_no_longer_for_a_clock_set_back_and_ends_during_sleep() {
    in_namespaces(|| {
        let sandbox = with_clock(5);
        let ((_tab, agent), (ended_tab, ended)) = (sandbox.agent("claude"), sandbox.agent("claude"));
        declare(&sandbox, &agent);
        ended.hook(prompt("go"));
        sandbox.status(&["snooze", &agent.tty, "1h"]).silent();
        let watch = Watch::start(&sandbox);
        wait_eq(|| watch.row(&agent)["snoozed_until"].is_string(), true);
        set_clock(&sandbox, 0);
        let until = || sandbox.record(&agent.tty)["dotbar"]["facts"]["snooze"]["until_ms"].as_u64().unwrap();
        wait_eq(|| until().saturating_sub(now_ms()).div_ceil(HOUR_MS / 2), 2);
        assert!(agent.row()["snoozed_until"].is_string());

        watch.sleep_through(&agent, || {
            ended.kill();
            set_clock(&sandbox, 2);
        });
        watch.shows(&agent, "color snoozed_until", "purple|null");
        wait_eq(|| ended_tab.shows("colour"), "default");
        assert_eq!(declared(&sandbox, &agent), DECLARED);
    });
}
