//! What the far side may say of the sessions behind its tab.

use serde_json::{Value, json};

use super::*;

fn report(host: &Host, session: &Wrapped, sessions: Value) -> u16 {
    let body = json!({"now_ms": i64::MAX, "sessions": sessions});
    exchange(host.on_socket(), &host.request("/sessions", &session.envelope, body)).0
}

#[test]
fn a_report_sets_dots_and_text_for_its_own_tab_up_to_the_limit() {
    let host = Host::new();
    let (session, other) = (host.wrapped(), host.wrapped());
    let text = "a\x1b]0;b\x07\n\u{202e}c";
    let state = |id: usize| {
        json!({
            "id": format!("../{id}"), "agent": text, "name": text, "window": text, "detail": text, "brief": text,
            "session_id": text, "activity": "permission", "since": i64::MIN, "cwd": "/etc", "transcript": "/etc/passwd",
            "ticket": {"id": text, "source": text},
        })
    };
    assert_eq!(report(&host, &session, (0..40).map(state).collect()), 204);
    host.post(&session.envelope, dotbar_rig::events::prompt("one more"));
    let rows = host.sandbox.scan();
    let row = rows.iter().find(|row| row["tty"] == session.tab.tty).unwrap();
    assert_eq!(row["remote_sessions"].as_array().unwrap().len(), 32);
    assert_eq!(fields(row, "name detail ticket cwd resume_command"), "a]0;b c|a]0;b c|||null");
    assert!(!session.tab.read().contains("\x1b]0;b") && session.tab.shows("colour") == "00b0f0");
    assert_eq!(other.tab.read(), "");

    assert_eq!(report(&host, &session, json!([{"activity": "exploding"}])), 400);
    assert_eq!(report(&host, &session, json!([])), 204);
    assert_eq!(host.row(&session.tab, "name activity"), "one more|working");
}

#[test]
fn a_session_that_comes_back_to_its_tab_is_still_snoozed() {
    let host = Host::new();
    let (session, asking) = (host.wrapped(), json!([{"id": "1", "activity": "question"}]));
    report(&host, &session, asking.clone());
    host.sandbox.status(&["snooze", &session.tab.tty, "1h"]).ok();
    report(&host, &session, json!([]));
    assert_eq!(session.tab.shows("colour"), "default");
    report(&host, &session, asking);
    assert_ne!(host.row(&session.tab, "snoozed_until"), "null");
}

#[test]
fn the_token_that_a_wrap_gives_out_is_good_only_beside_its_envelope() {
    let host = Host::new();
    let (tab, other) = (host.sandbox.tab(), host.wrapped());
    let script = "echo $DOTBAR_BROKER_TOKEN $DOTBAR_SESSION >~/draft; mv ~/draft ~/given; exec sleep 600";
    tab.shell.spawn(crate::wrap::wrapped(&["sh", "-c", script]));
    let given =
        dotbar_rig::wait_for("the variables", || Some(host.sandbox.read("given")).filter(|text| !text.is_empty()));
    let (token, envelope) = given.trim().split_once(' ').unwrap();
    let with_token = |envelope| {
        exchange(host.on_socket(), &host.request("/declare", envelope, "clear").replace(&host.token(), token)).0
    };
    assert_eq!([with_token(envelope), with_token(&other.envelope)], [204, 401]);
}
