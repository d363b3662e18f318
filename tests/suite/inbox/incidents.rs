//! The sessions that one limit has stopped, and telling them to go on.

use std::sync::mpsc::Receiver;

use dotbar_rig::events::*;
use dotbar_rig::{Sandbox, StandIn, Tab, wait_eq, wait_until};
use serde_json::{Value, json};

use super::with_answers;
use crate::fields;

const AN_HOUR_APART: &str = "incidents.stagger_seconds = 3600";

struct Stopped {
    _tab: Tab,
    agent: StandIn,
    replies: Receiver<Value>,
}

fn stopped(sandbox: &Sandbox, failure: &Value) -> Stopped {
    let (_tab, agent) = sandbox.agent("claude");
    let replies = agent.listen(sandbox);
    agent.hook(event("StopFailure", failure.clone()));
    sandbox.wait_for_replies(&agent.tty);
    Stopped { _tab, agent, replies }
}

fn at_the_limit(sandbox: &Sandbox, count: usize) -> Vec<Stopped> {
    (0..count).map(|_| stopped(sandbox, &json!({"error": "rate_limit"}))).collect()
}

fn incidents(sandbox: &Sandbox, keys: &str) -> Vec<String> {
    sandbox.status(&["incidents", "--json"]).json().as_array().unwrap().iter().map(|its| fields(its, keys)).collect()
}

/// Waits until each of `count` sessions has been told or is still planned, and some have been told. Returns their places.
#[track_caller]
fn told(sandbox: &Sandbox, sessions: &[Stopped], count: usize) -> Vec<usize> {
    let mut places = Vec::new();
    wait_until("the prompts", || {
        places.extend((0..sessions.len()).flat_map(|at| sessions[at].replies.try_iter().map(move |_| at)));
        !places.is_empty() && incidents(sandbox, "planned") == [(count - places.len()).to_string()]
    });
    places
}

#[test]
fn twelve_sessions_are_one_incident_and_go_on_a_few_at_a_time_unless_they_have_moved_on() {
    let (sandbox, _watch) = with_answers(&["claude"]);
    sandbox.configure(AN_HOUR_APART);
    let sessions = at_the_limit(&sandbox, 12);
    let _unrelated = stopped(&sandbox, &json!({"error": "invalid_request"}));
    assert_eq!(incidents(&sandbox, "title"), ["12 sessions stopped at Claude Code's usage limit"]);

    sessions[0].agent.status(&["incidents", "--continue"]).refused("agent");
    sandbox.status(&["incidents", "--continue-at-reset"]).refused("no time for a reset");
    sandbox.status(&["incidents", "--continue"]).ok();
    let mut all = told(&sandbox, &sessions, 12);
    assert!(all.len() <= 3, "{all:?}");

    let moved_on = (0..12).find(|at| !all.contains(at)).unwrap();
    sessions[moved_on].agent.hook(prompt("by hand"));
    sessions[moved_on].agent.hook(event("StopFailure", json!({"error": "rate_limit"})));
    sandbox.configure("incidents.stagger_seconds = 0.1");
    wait_eq(|| incidents(&sandbox, "planned"), ["0"]);
    all.extend(told(&sandbox, &sessions, 11 - all.len()));
    all.sort();
    assert_eq!(all, Vec::from_iter((0..12).filter(|at| *at != moved_on)));
}

#[test]
fn continuing_is_cancelled_for_those_that_have_not_been_told() {
    let (sandbox, _watch) = with_answers(&["claude"]);
    sandbox.configure(AN_HOUR_APART);
    let sessions = at_the_limit(&sandbox, 5);
    sandbox.status(&["incidents", "--continue"]).ok();
    let first = told(&sandbox, &sessions, 5);
    // One that is cleared is in no incident, and so out of Cancel's reach.
    let cleared = &sessions[(0..5).find(|at| !first.contains(at)).unwrap()];
    sandbox.status(&["clear", "--tty", &cleared.agent.tty]).ok();
    sandbox.status(&["incidents", "--cancel"]).ok();
    assert_eq!(incidents(&sandbox, "planned"), ["0"]);

    sandbox.configure("incidents.stagger_seconds = 0.1");
    let plan = |its: &Stopped| sandbox.record(&its.agent.tty)["dotbar"]["facts"]["continuation"].take();
    wait_until("its turn to pass", || plan(cleared)["asked_ms"].is_i64() && plan(cleared)["due_ms"].is_null());
    assert!(sessions.iter().all(|its| its.replies.try_recv().is_err()));
}

#[test]
fn a_session_that_will_resume_by_itself_is_not_told_to() {
    let (sandbox, _watch) = with_answers(&["claude"]);
    let limit = json!({"status": "rejected", "resetsAt": 4_102_444_800_i64});
    let line = json!({"type": "assistant", "timestamp": timestamp(), "quotaLimits": limit, "message": {"usage": {}}});
    let transcript = sandbox.write(".claude/projects/p/session-1.jsonl", format!("{line}\n"));
    let _alone = stopped(&sandbox, &json!({"error": "rate_limit", "transcript_path": transcript}));
    let _other = at_the_limit(&sandbox, 1);
    let said = sandbox.status(&["incidents", "--continue-at-reset"]).ok();
    assert!(said.contains("1 will resume without a prompt"), "{said}");
    assert_eq!(incidents(&sandbox, "planned continues_at"), ["1|2100-01-01T00:00:15.000000+00:00"]);
}

#[test]
fn with_answers_off_an_incident_says_why_it_cannot_be_continued() {
    let (sandbox, _watch) = with_answers(&["claude"]);
    let _sessions = at_the_limit(&sandbox, 2);
    sandbox.status(&["install", "claude", "--yes", "--no-answers"]).ok();
    sandbox.status(&["incidents", "--continue"]).refused("nswers are off");
}
