//! Many writers on one tab.

use dotbar_rig::events::*;
use dotbar_rig::{Job, wait_until};
use rustix::process::{Pid, Signal, kill_process, test_kill_process};

use crate::{fields, iterm};

#[test]
fn thirty_two_writers_some_killed_leave_a_record_that_matches_the_last_paint() {
    let sandbox = iterm();
    sandbox.configure("paint.title = 'label'");
    let (tab, agent) = sandbox.agent("claude");
    let payload = sandbox.write("event.json", bash("PreToolUse", "ls").to_string());
    for round in 0..8 {
        let lock = sandbox.hold_lock(&tab.tty);
        let writer = |index: usize| match index % 4 {
            3 => Job::shell(&format!("exec status hook claude <{}", payload.display())),
            kind => Job::status(&["set", ["green", "pink", "green"][kind], &format!("w{round}-{index}"), "--quiet"]),
        };
        // Their complaints of being overtaken are not for the pty.
        let quietly =
            |job: Job| Job { words: [Job::shell(r#"exec "$0" "$@" 2>/dev/null"#).words, job.words].concat(), ..job };
        let pids: Vec<_> = (0..32).map(|index| Pid::from_raw(agent.spawn(quietly(writer(index)))).unwrap()).collect();
        // Every fifth is killed as they race for the lock.
        lock.unlock().unwrap();
        for &victim in pids.iter().rev().skip(round % 5).step_by(5) {
            tab.read();
            kill_process(victim, Signal::KILL).ok();
            std::thread::yield_now();
        }
        wait_until("the writers to end", || {
            tab.read().is_empty() && pids.iter().all(|&pid| test_kill_process(pid).is_err())
        });

        assert_eq!(agent.row()["status_source"], "canonical");
        let record = sandbox.record(&tab.tty);
        assert!(fields(&record, "label").starts_with(&format!("w{round}-")), "{record}");
        // One killed between its save and its paint says so, and whoever comes next paints for it.
        if record["render_status"] != "applied" {
            agent.hook(bash("PostToolUse", "ls"));
        }
        assert_eq!(tab.shows("tab"), fields(&record, "title"));
    }
}

#[test]
fn a_record_that_was_saved_but_never_painted_is_painted_by_the_next_hook() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("claude");
    agent.hook(prompt("go"));
    tab.read();
    let path = sandbox.record_path(&tab.tty);
    sandbox.write(&path, sandbox.read(&path).replace("applied", "pending"));
    agent.hook(bash("PreToolUse", "ls"));
    assert!(tab.read().contains("🟢 demo-project"));
}
