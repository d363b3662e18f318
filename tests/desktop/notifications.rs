//! Notifications, through a real notification server.

use std::process::Stdio;

use dotbar_rig::events::*;
use dotbar_rig::{Job, wait_eq, wait_until};
use serde_json::json;

use crate::harness::*;

#[test]
fn a_burst_is_one_notification_the_tab_in_front_gets_none_and_a_click_opens_the_card() {
    let screen = connected_screen();
    let sandbox = &screen.sandbox;
    let _server = sandbox.spawn(sandbox.command("dunst").stderr(Stdio::null()));
    let log = std::fs::File::create(sandbox.home.join("bus.log")).unwrap();
    let _monitor = sandbox.spawn(sandbox.command("dbus-monitor").arg("member=Notify").stdout(log));
    let dunstctl = |words: &str| sandbox.run(Job::shell(&format!("dunstctl {words}"))).stdout.trim().to_owned();
    wait_eq(|| dunstctl("count displayed"), "0");
    wait_until("the monitor", || sandbox.read("bus.log").contains("NameLost"));
    sandbox.configure("[notifications]\ndelay_seconds = 600\n");
    let sessions = Sessions::start(&screen, 70);
    let sent = || sandbox.read("bus.log").matches("member=Notify").count();

    // The delay outlasts the hooks, however slowly this machine sends them.
    sessions.agents[10..40].iter().for_each(|agent| agent.hook(event("StopFailure", json!({"error": "rate_limit"}))));
    sandbox.configure("");
    wait_until("the burst's notification", || sandbox.read("bus.log").contains("30 sessions need you"));
    wait_eq(|| dunstctl("count displayed"), "1");
    dunstctl("action 0");
    let inbox = sessions.app.focused_page(INBOX);
    inbox.find("option", "*demo-project 11*").is("[aria-selected=true]");
    screen.press("Return");
    sessions.has_in_front(10);
    sessions.agents[10..40].iter().for_each(|agent| agent.hook(prompt("again")));
    wait_eq(|| dunstctl("count displayed"), "0");

    // A notification for the tab in front would come with the other or before it.
    sessions.agents[10].hook(question("In front?"));
    sessions.agents[50].hook(question("<b>Which</b>?"));
    wait_until("the second notification", || sandbox.read("bus.log").contains("&lt;b&gt;Which&lt;/b&gt;?"));
    assert_eq!(sent(), 2);
    wait_eq(|| dunstctl("count displayed"), "1");
    dunstctl("action 0");
    screen.has_keyboard(INBOX);
    inbox.find("option", "*Which</b>?*").is("[aria-selected=true]");
    screen.press("Escape");
    screen.has_keyboard(TERMINAL);
    sessions.has_in_front(10);
    sessions.agents[50].hook(prompt("that one"));
    wait_eq(|| dunstctl("count displayed"), "0");

    // Only the card has a request's whole and unmasked text.
    sessions.agents[60].hook(permission(&format!("deploy --password hunter2hunter2 {}its-end", "word ".repeat(60))));
    wait_until("the third notification", || sandbox.read("bus.log").contains("Allow Bash: deploy"));
    assert!(!["hunter2", "its-end"].iter().any(|text| sandbox.read("bus.log").contains(text)));
}
