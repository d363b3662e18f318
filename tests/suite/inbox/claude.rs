//! Claude Code's waiting hook and its plugin.

use dotbar_rig::events::*;
use serde_json::json;

use super::{answer, with_answers};

#[test]
fn allowing_prints_a_bare_decision_once() {
    let (sandbox, _watch) = with_answers("claude");
    let (tab, agent) = sandbox.agent("claude");
    let asking = agent.ask(&sandbox, permission("make deploy"));
    let request = sandbox.request(&tab.tty, "make deploy");
    answer(&sandbox, &tab.tty, &request, &["allow"]).ok();
    assert_eq!(asking.decision(), json!({"behavior": "allow"}));
    answer(&sandbox, &tab.tty, &request, &["allow"]).refused("settled or has changed");
    let replies = agent.listen(&sandbox);
    sandbox.wait_for_replies(&tab.tty);
    sandbox.status(&["reply", &tab.tty, "Go on."]).ok();
    assert_eq!(replies.try_recv().unwrap()["text"], "Go on.");
}
