//! `status` with an envelope.

use dotbar_rig::events::*;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::*;

fn hook(payload: Value) -> Job {
    Job::status(&["hook", "claude"]).stdin(payload)
}

#[test]
fn a_hook_needs_no_home_falls_back_to_the_port_and_trims() {
    let host = Host::new();
    let session = host.wrapped();
    let command = "make ".repeat(30_000);
    let send = |payload| {
        let job = host.inside(&session, hook(payload)).with("HOME", "nowhere");
        let job = job.with(route::SOCKET, host.sandbox.root.join("gone").display()).with(route::PORT, host.port());
        session.wrap.run(job).silent();
        host.row(&session.tab, "activity")
    };
    assert_eq!([send(bash("PreToolUse", &command)), send(permission(&command))], ["working", "permission"]);
    let mut end = bash("PostToolUse", &command);
    end["tool_response"] = "x".repeat(500_000).into();
    assert_eq!(send(end), "working");
}

#[test]
fn a_command_learns_how_to_free_a_stopped_tab() {
    let host = Host::new();
    let session = host.wrapped();
    session.tab.jam(true);
    session
        .wrap
        .run(host.inside(&session, Job::status(&["set", "pink"])))
        .refused("this tab is not taking output; if it");
}

#[test]
fn a_hung_or_killed_broker_fails_no_hook_and_a_command_says_so() {
    let mut host = Host::new();
    let session = host.wrapped();
    kill_process(Pid::from_child(&host.broker.as_ref().unwrap().0), Signal::STOP).unwrap();
    for cause in ["timed out", "refused"] {
        session.wrap.run(host.inside(&session, hook(permission("make")))).silent();
        session.wrap.run(host.inside(&session, Job::status(&["clear"]))).refused(cause);
        host.broker = None;
    }
    assert_eq!(session.tab.read(), "");
}

#[test]
fn a_headless_or_nested_agent_is_not_forwarded() {
    let host = Host::new();
    let session = host.wrapped();
    let agent = session.wrap.start(&host.sandbox, host.inside(&session, Job::new(&["claude"])));
    let headless = session.wrap.start(&host.sandbox, host.inside(&session, Job::new(&["claude", "-p"])));
    let nested = agent.start(&host.sandbox, Job::new(&["claude"]));
    for (other, why) in [(headless, "headless"), (nested, "nested")] {
        other.hook(permission("make"));
        other.status(&["set", "pink"]).refused(why);
    }
    let renamed = agent.start(&host.sandbox, Job::new(&["renamed", "-p"]));
    crate::finding::hook_as("claude", &renamed, permission("make"));
    assert_eq!(session.tab.read(), "");
    agent.hook(permission("make"));
    assert_eq!(session.tab.shows("colour"), "00b0f0");
}

#[test]
fn declarations_are_forwarded_and_settings_are_left_alone() {
    let host = Host::new();
    let session = host.wrapped();
    let status = |words: &[&str]| session.wrap.run(host.inside(&session, Job::status(words)).with("HOME", "nowhere"));
    status(&["set", "purple", "sign it"]).ok();
    status(&["set-variant", "stopped"]).ok();
    status(&["ticket", "ENG-481"]).ok();
    assert_eq!(host.row(&session.tab, "color variant ticket"), "purple|stopped|ENG-481");
    host.sandbox.status(&["open-ticket", &session.tab.tty]).refused("runs elsewhere");
    status(&["set", "pink", "a\n--force"]).refused("newline");
    status(&["set", "pink", "--tty", &session.tab.tty]).refused("only its own tab");
    status(&["clear"]).ok();
    assert_eq!(session.tab.shows("colour"), "default");
    ["install", "uninstall"].into_iter().for_each(|verb| status(&[verb]).refused("never edited"));

    host.post(&session.envelope, from_subagent(bash("PreToolUse", "status set pink")));
    status(&["set", "pink"]).refused("subagent");
    status(&["set", "pink", "--force"]).ok();
}

#[test]
fn a_leaked_envelope_does_not_divert_an_agent_with_a_tab_of_its_own() {
    let host = Host::new();
    let (session, tab) = (host.wrapped(), host.sandbox.tab());
    let leaked = host.inside(&session, Job::new(&["claude"])).with(route::ORIGIN, route::origin());
    let agent = tab.shell.start(&host.sandbox, leaked);
    agent.hook(permission("make"));
    assert_eq!([tab.shows("colour"), session.tab.shows("colour")], ["00b0f0", "-"]);
    agent.run(hook(question("Which?")).with(route::ORIGIN, "another machine")).silent();
    assert_eq!([tab.shows("colour"), session.tab.shows("colour")], ["00b0f0", "ffcc00"]);
}

#[test]
fn doctor_names_the_broken_link_on_each_side() {
    let mut host = Host::new();
    let checks = |host: &Host, job: Job| {
        let checks: Vec<Value> = serde_json::from_str(&host.sandbox.run(job).stdout).unwrap();
        checks.iter().map(|check| fields(check, "subject level")).collect::<Vec<_>>().join(" ")
    };
    let doctor = || Job::status(&["doctor", "--json"]);
    assert!(!checks(&host, doctor()).contains("broker"));
    let (session, _other) = (host.wrapped(), host.wrapped());
    let inside = host.inside(&session, doctor());
    assert!(checks(&host, doctor()).contains("broker|ok"));
    assert_eq!(checks(&host, inside.clone()), "route|ok broker|ok envelope|ok");
    assert_eq!(checks(&host, inside.clone().with(route::TOKEN, "")), "route|broken");
    session.wrap.kill();
    assert_eq!(checks(&host, inside.clone()), "route|ok broker|ok envelope|broken");
    host.broker = None;
    assert_eq!(checks(&host, inside), "route|ok broker|broken");
    assert!(checks(&host, doctor()).contains("broker|broken"));
}

#[test]
fn a_shared_daemon_reports_to_the_tab_in_its_sessions_folder_or_to_none() {
    let host = Host::new();
    let folder = |name: &str| Some(host.sandbox.write(format!("{name}/file"), "").parent().unwrap().to_owned());
    let codex_in = |name| {
        let session = host.wrapped();
        let job =
            host.inside(&session, Job { cwd: folder(name), ..Job::new(&["codex"]) }).with(route::ORIGIN, "outside");
        (session.wrap.start(&host.sandbox, job), session)
    };
    let ((first, one), (_second, two)) = (codex_in("one"), codex_in("two"));
    let daemon = first.start(&host.sandbox, Job::new(&["codex", "app-server", "--managed-daemon"]));
    let send = |name, payload| {
        daemon.run(Job { cwd: folder(name), ..Job::status(&["hook", "codex"]).stdin(payload) }).silent()
    };
    send("two", permission("make"));
    send("one", prompt("go"));
    assert_eq!([one.tab.shows("colour"), two.tab.shows("colour")], ["00c853", "00b0f0"]);

    // With no client in its folder, the daemon's own envelope counts.
    send("elsewhere", permission("make"));
    send("two", event("SessionEnd", json!({"session_id": "earlier"})));
    assert_eq!([one.tab.shows("colour"), two.tab.shows("colour")], ["00b0f0"; 2]);
    send("one/below", prompt("go"));

    let (_third, three) = codex_in("one");
    send("one", permission("make"));
    assert_eq!([one.tab.shows("colour"), three.tab.shows("colour")], ["00c853", "-"]);
}

#[test]
fn a_daemon_that_was_started_under_wrap_does_not_divert_a_local_tab() {
    let host = Host::new();
    let session = host.wrapped();
    let job = host.inside(&session, Job::new(&["codex", "app-server", "--managed-daemon"]));
    let daemon = session.wrap.start(&host.sandbox, job.with(route::ORIGIN, route::origin()));
    let _local = host.sandbox.agent("codex");
    daemon.hook(permission("make"));
    assert_eq!(session.tab.read(), "");
    assert!(host.sandbox.scan().iter().any(|row| fields(row, "activity remote") == "permission|null"));
}

#[test]
fn the_next_agent_behind_a_wrap_inherits_nothing() {
    let host = Host::new();
    let session = host.wrapped();
    host.post(&session.envelope, event("Stop", json!({"background_tasks": [{"type": "subagent", "id": "a1"}]})));
    session.wrap.run(host.inside(&session, Job::status(&["set", "purple", "ENG-4 sign"]))).ok();
    host.post(&session.envelope, start());
    assert_eq!(host.row(&session.tab, "color ticket"), "purple|ENG-4");
    host.post(&session.envelope, event("SessionEnd", json!({})));
    host.post(&session.envelope, start());
    assert_eq!(host.row(&session.tab, "color ticket activity"), "green||idle");
}

#[test]
fn an_event_outwaits_a_busy_tab() {
    let host = Host::new();
    let session = host.wrapped();
    host.post(&session.envelope, prompt("go"));
    let lock = host.sandbox.hold_lock(&session.tab.tty);
    assert_eq!(host.post(&session.envelope, permission("make")), 503);
    drop(lock);
    dotbar_rig::wait_eq(|| host.row(&session.tab, "activity"), "permission");
}
