//! `kill -9` on entering a chosen system call, by strace.

use std::collections::BTreeMap;
use std::io::Read;

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox, find_program, wait_eq, wait_for};
use rustix::process::Signal;
use serde_json::json;

use super::{DECLARED, declare, declared};
use crate::{fields, iterm};

/// Those that change a file, a lock or a terminal. A kill at any other leaves what one at the next of these does.
const CHANGING: [&str; 8] = ["flock", "write", "pwrite64", "renameat2", "?renameat", "?rename", "?unlink", "unlinkat"];

fn traced(sandbox: &Sandbox, options: &[&str], arguments: &[&str]) -> Job {
    let (strace, log) = (find_program("strace"), sandbox.home.join("trace"));
    Job::new(&[&[strace.to_str().unwrap(), "-o", log.to_str().unwrap()], options, &["status"], arguments].concat())
}

fn killed_at(sandbox: &Sandbox, call: &str, nth: usize, arguments: &[&str]) -> Job {
    traced(sandbox, &["-f", "-e", call, "-e", &format!("inject={call}:signal=KILL:when={nth}")], arguments)
}

/// Each call in the last trace, with how many of its kind there have been.
fn calls(sandbox: &Sandbox) -> Vec<(String, usize)> {
    let (trace, mut counts) = (sandbox.read("trace"), BTreeMap::new());
    let names = trace.lines().skip(1).filter_map(|line| Some(line.split_once('(')?.0));
    names.map(|name| (name.to_owned(), *counts.entry(name).and_modify(|count| *count += 1).or_insert(1))).collect()
}

#[test]
fn a_command_killed_at_any_call_leaves_the_old_status_or_the_new() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("claude");
    declare(&sandbox, &agent);
    let set = ["set", "orange", "new"];
    agent.run(traced(&sandbox, &[], &set)).ok();
    let mut kept = BTreeMap::new();
    for (call, nth) in calls(&sandbox) {
        agent.status(&["set", "purple", "memo"]).ok();
        let was_killed = agent.run(killed_at(&sandbox, &call, nth, &set)).code != 0;
        let left = declared(&sandbox, &agent);
        assert!(left == "orange|new|TK-7|billing" || (was_killed && left == DECLARED), "{call} {nth}: {left}");
        agent.hook(bash("PostToolUse", "ls"));
        assert_eq!(tab.shows("colour") == "ff8c00", left != DECLARED, "{call} {nth}");
        *kept.entry(left).or_insert(0) += usize::from(was_killed);
    }
    assert!(kept.len() == 2 && kept.values().all(|&kills| kills > 3), "{kept:?}");
}

#[test]
fn a_hook_killed_at_any_call_loses_nothing_declared() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("claude");
    sandbox.status(&["rename", &tab.tty, "billing"]).silent();
    agent.status(&["ticket", "TK-7"]).ok();
    let hook = ["hook", "claude"];
    agent.run(traced(&sandbox, &[], &hook).stdin(permission("make"))).silent();
    let mut kills = 0;
    for (call, nth) in calls(&sandbox) {
        agent.hook(prompt("go"));
        kills += usize::from(agent.run(killed_at(&sandbox, &call, nth, &hook).stdin(permission("make"))).code != 0);
        agent.hook(permission("make"));
        assert_eq!(tab.shows("colour"), "00b0f0", "{call} {nth}");
        assert!(declared(&sandbox, &agent).ends_with("|TK-7|billing"), "{call} {nth}");
    }
    assert!(kills > 30, "{kills}");
}

#[test]
fn a_reader_keeps_its_record_though_a_writer_died_between_the_exchange_and_the_unlink() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("claude");
    declare(&sandbox, &agent);
    let path = sandbox.record_path(&tab.tty);
    let (before, mut reader) = (sandbox.read(&path), std::fs::File::open(&path).unwrap());
    let draft = sandbox.state().join(".locks").join(tab.tty.replace('/', "-") + ".new");
    agent.run(killed_at(&sandbox, "?unlink,unlinkat", 1, &["set", "orange", "first"]));
    assert_eq!((sandbox.read(&draft), &*declared(&sandbox, &agent)), (before.clone(), "orange|first|TK-7|billing"));

    agent.status(&["set", "yellow", "second"]).ok();
    let mut read = String::new();
    reader.read_to_string(&mut read).unwrap();
    assert_eq!((read, draft.exists()), (before, false));
}

#[test]
fn a_writer_killed_as_it_brings_back_a_suspended_agents_record_loses_nothing() {
    let sandbox = iterm();
    let (tab, first) = sandbox.agent("claude");
    declare(&sandbox, &first);
    first.signal(Signal::STOP);
    wait_eq(|| sandbox.scan().len(), 0);
    let second = tab.shell.start(&sandbox, Job::new(&["claude"]));
    second.status(&["set", "orange", "other"]).ok();
    second.kill();
    first.signal(Signal::CONT);
    assert_ne!(first.run(killed_at(&sandbox, "renameat2", 1, &["repaint"])).code, 0);
    first.hook(bash("PostToolUse", "ls"));
    assert_eq!(declared(&sandbox, &first), DECLARED);
}

#[test]
fn a_supervisor_killed_at_any_change_is_made_good_by_the_next() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("claude");
    sandbox.status(&["rename", &tab.tty, "billing"]).silent();
    agent.status(&["ticket", "TK-7"]).ok();
    let (heartbeat, mut kills) = (sandbox.state().join("heartbeat/latest.json"), 0);
    for call in CHANGING {
        for nth in 1.. {
            write_session_file(&sandbox, &agent, json!({"status": "busy"}));
            agent.status(&["start"]).ok();
            write_session_file(&sandbox, &agent, json!({"status": "waiting", "waitingFor": "permission prompt"}));
            std::fs::remove_file(&heartbeat).ok();
            let mut doomed =
                sandbox.spawn(&mut killed_at(&sandbox, call, nth, &["watch"]).command(|name| sandbox.command(name)));
            let was_killed = wait_for("its end, or that of its first pass", || {
                doomed.0.try_wait().unwrap().map(|_| true).or(heartbeat.exists().then_some(false))
            });
            drop(doomed);
            assert!(declared(&sandbox, &agent).ends_with("|TK-7|billing"), "{call} {nth}");
            let _next = sandbox.watch();
            wait_eq(
                || [tab.shows("colour"), fields(&sandbox.record(&tab.tty), "render_status")],
                ["00b0f0", "applied"],
            );
            if !was_killed {
                break;
            }
            kills += 1;
        }
    }
    assert!(kills > 5, "{kills}");
}
