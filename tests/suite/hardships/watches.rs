//! File watches that overflow, are lost, or cannot be had.

use dotbar_rig::events::*;
use dotbar_rig::{Sandbox, StandIn};
use serde_json::json;

use super::{Watch, in_namespaces, sh};
use crate::iterm;

/// Twice, since a pass that was due anyway could explain the first.
fn follows_hooks(watch: &Watch, agent: &StandIn) {
    for _ in 0..2 {
        agent.hook(question("Which?"));
        watch.shows(agent, "activity", "question");
        agent.hook(prompt("that one"));
        watch.shows(agent, "activity", "working");
    }
}

fn flood(sandbox: &Sandbox) {
    let room: usize = sandbox.read("/proc/sys/fs/inotify/max_queued_events").trim().parse().unwrap();
    // In turn, since the kernel merges an event with an equal one before it.
    let files = ["a", "b"].map(|name| std::fs::File::create(sandbox.state().join(name)).unwrap());
    files.iter().cycle().take(room + 2).for_each(|file| file.set_len(0).unwrap());
}

#[test]
fn a_change_whose_event_was_dropped_from_a_full_queue_is_found() {
    let sandbox = iterm();
    let (_tab, agent) = sandbox.agent("claude");
    let watch = Watch::start(&sandbox);
    follows_hooks(&watch, &agent);
    watch.sleep_through(&agent, || {
        flood(&sandbox);
        agent.hook(permission("make"));
    });
    watch.shows(&agent, "activity", "permission");
    follows_hooks(&watch, &agent);
}

#[test]
fn folders_that_are_replaced_are_watched_again() {
    let sandbox = iterm();
    let (_tab, agent) = sandbox.agent("claude");
    write_session_file(&sandbox, &agent, json!({"status": "idle"}));
    let watch = Watch::start(&sandbox);
    watch.shows(&agent, "activity", "idle");
    let replace = r#"rm -r ~/.claude/sessions; mkdir ~/.claude/sessions; mv "$STATE" ~/old; cp -a ~/old "$STATE""#;
    watch.sleep_through(&agent, || sh(&sandbox, replace));
    for (status, activity) in [("busy", "working"), ("idle", "idle")].repeat(2) {
        write_session_file(&sandbox, &agent, json!({"status": status}));
        watch.shows(&agent, "activity", activity);
    }
    follows_hooks(&watch, &agent);
}

fn goes_on_without(limit: &str) {
    std::fs::write(format!("/proc/sys/user/{limit}"), "0").unwrap();
    let sandbox = iterm();
    let watch = Watch::start(&sandbox);
    let (_tab, agent) = sandbox.agent("claude");
    follows_hooks(&watch, &agent);
}

#[test]
#[cfg_attr(feature = "without-namespaces", ignore = "this system allows no user namespaces")]
fn the_dots_follow_with_no_watch_to_spare() {
    in_namespaces(|| goes_on_without("max_inotify_watches"));
}

#[test]
#[cfg_attr(feature = "without-namespaces", ignore = "this system allows no user namespaces")]
fn the_dots_follow_with_no_inotify_at_all() {
    in_namespaces(|| goes_on_without("max_inotify_instances"));
}
