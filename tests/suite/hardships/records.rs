//! Files in the state folder that are not what we wrote.

use dotbar_rig::events::*;
use dotbar_rig::{Job, wait_eq};
use serde_json::json;

use super::{DECLARED, Watch, declare, declared, sh};
use crate::{fields, iterm};

#[test]
fn an_unreadable_record_is_kept_and_what_was_declared_outlives_it() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("claude");
    declare(&sandbox, &agent);
    let watch = Watch::start(&sandbox);
    watch.shows(&agent, "name", "billing");
    let (path, whole) = (sandbox.record_path(&tab.tty), sandbox.read(sandbox.record_path(&tab.tty)));
    let damaged = [
        whole.as_bytes()[..whole.len() / 2].to_vec(),
        whole.replacen(r#""version":1"#, r#""version":2"#, 1).into_bytes(),
        vec![b'['; 500_000],
        vec![b' '; 20 << 20],
        vec![0xff; 100],
        Vec::new(),
    ];
    for (index, bytes) in damaged.into_iter().enumerate() {
        let lock = sandbox.hold_lock(&tab.tty);
        sandbox.write(&path, &bytes);
        lock.unlock().unwrap();
        // A change of activity shows that the supervisor has looked since.
        write_session_file(&sandbox, &agent, json!({"status": "waiting", "waitingFor": "input needed"}));
        watch.shows(&agent, "activity status_source ticket name", "question|invalid|TK-7|billing");
        assert!(std::fs::read(&path).unwrap() == bytes, "{index} was overwritten");

        write_session_file(&sandbox, &agent, json!({"status": "busy"}));
        agent.hook(bash("PostToolUse", "ls"));
        wait_eq(|| declared(&sandbox, &agent), DECLARED);
        watch.shows(&agent, "activity", "working");
        let aside = sandbox.state().join("aside").join(tab.tty.replace('/', "-") + ".invalid");
        assert!(std::fs::read(aside).unwrap() == bytes, "{index} was not kept");
    }
}

#[test]
fn a_fifo_in_place_of_any_file_holds_nobody_up() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("claude");
    let name = tab.tty.replace('/', "-");
    let files = format!("{name}.json errors.log .locks/{name}.lock .locks/{name}.new .locks/supervisor.lock");
    sh(&sandbox, &format!(r#"mkdir -p "$STATE/.locks"; cd "$STATE"; mkfifo {files}"#));
    agent.run(Job::status(&["hook", "claude"]).stdin("{ not JSON")).silent();
    agent.hook(permission("make"));
    assert_eq!([fields(&agent.row(), "activity"), tab.shows("colour")], ["permission", "00b0f0"]);
    assert!(sandbox.state().join("errors.log").is_file());
    let _watch = sandbox.watch();
    agent.kill();
    wait_eq(|| tab.shows("colour"), "default");
}
