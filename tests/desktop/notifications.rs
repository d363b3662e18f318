//! Notifications, through a real notification server.

use std::process::Stdio;

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox, Started, wait_eq, wait_until};
use serde_json::json;

use crate::harness::*;

fn dunstctl(sandbox: &Sandbox, words: &str) -> String {
    sandbox.run(Job::shell(&format!("dunstctl {words}"))).stdout.trim().to_owned()
}

/// Every notification is also written to `bus.log`.
fn serve_notifications(sandbox: &Sandbox) -> [Started; 2] {
    let server = sandbox.spawn(sandbox.command("dunst").stderr(Stdio::null()));
    let log = std::fs::File::create(sandbox.home.join("bus.log")).unwrap();
    let monitor = sandbox.spawn(sandbox.command("dbus-monitor").arg("member=Notify").stdout(log));
    wait_eq(|| dunstctl(sandbox, "count displayed"), "0");
    wait_until("the monitor", || sandbox.read("bus.log").contains("NameLost"));
    [server, monitor]
}

#[test]
fn a_burst_is_one_notification_the_tab_in_front_gets_none_and_a_click_opens_the_card() {
    let screen = connected_screen();
    let sandbox = &screen.sandbox;
    let (_server, dunstctl) = (serve_notifications(sandbox), |words| dunstctl(sandbox, words));
    sandbox.configure("[notifications]\ndelay_seconds = 600\n");
    let sessions = Sessions::start(&screen, 70);
    let sent = || sandbox.read("bus.log").matches("member=Notify").count();

    // The delay outlasts the hooks, however slowly this machine sends them.
    sessions.agents[10..40].iter().for_each(|agent| agent.hook(permission("make")));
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

#[test]
fn twelve_sessions_at_a_limit_are_one_notification_and_one_row_from_which_they_are_continued() {
    let screen = Screen::start();
    let sandbox = &screen.sandbox;
    sandbox.status(&["install", "claude", "--yes", "--answers"]).ok();
    let _server = serve_notifications(sandbox);
    sandbox.configure("notifications.delay_seconds = 600");
    let sessions = Sessions::start(&screen, 13);
    let (asking, stopped) = sessions.agents.split_last().unwrap();
    let replies = Vec::from_iter(stopped.iter().map(|agent| agent.listen(sandbox)));
    let stop = |agent: &dotbar_rig::StandIn| agent.hook(event("StopFailure", json!({"error": "rate_limit"})));
    stopped[..8].iter().for_each(stop);
    sandbox.configure("incidents.stagger_seconds = 3600");
    wait_until("the notification", || {
        sandbox.read("bus.log").contains("8 sessions stopped at Claude Code's usage limit")
    });
    // A notification for those that stop later would come with this other one, or before it.
    stopped[8..].iter().for_each(stop);
    asking.hook(question("Which?"));
    wait_until("the other notification", || sandbox.read("bus.log").contains("Which?"));
    assert_eq!(sandbox.read("bus.log").matches("member=Notify").count(), 2);

    screen.press("ctrl+alt+p");
    let inbox = sessions.app.focused_page(INBOX);
    inbox.lists("option", &["12 sessions stopped at Claude Code's usage limit*", "*Which?"]);
    stopped.iter().for_each(|agent| sandbox.wait_for_replies(&agent.tty));
    let card = inbox.find("region", "12 sessions stopped*");
    card.find("button", "Continue them").click();
    let mut told = 0;
    let mut count_told = || {
        told += replies.iter().flat_map(|replies| replies.try_iter()).count();
        told
    };
    wait_until("the first prompts", || count_told() > 0);
    card.says("will be told to continue").find("button", "Cancel continuing");
    assert!(count_told() <= 3);
    sandbox.configure("incidents.stagger_seconds = 0.2");
    wait_eq(count_told, 12);
    card.find("button", "Show them").click();
    inbox.find("option", "demo-project 12 *");
}
