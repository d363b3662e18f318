//! Reading and answering in the Inbox, by keyboard alone.

use std::io::ErrorKind;
use std::net::TcpListener;

use dotbar_rig::events::*;
use dotbar_rig::{Sandbox, StandIn, wait_eq, wait_until};
use serde_json::{Value, json};

use crate::harness::*;

const ENABLED: &str = ":not(:disabled)";

fn answering_screen() -> Screen {
    let screen = Screen::start();
    screen.sandbox.status(&["install", "claude", "--yes", "--answers"]).ok();
    screen
}

/// Names the session, and gives it a turn in which it has said this.
fn has_said(sandbox: &Sandbox, agent: &StandIn, name: &str, answer: &str) {
    let line = |role, content: Value| json!({"type": role, "message": {"role": role, "content": content}});
    let lines = [line("user", json!(MARKUP)), line("assistant", json!([{"type": "text", "text": answer}]))];
    let transcript =
        sandbox.write(format!(".claude/projects/{name}/session-1.jsonl"), format!("{}\n{}\n", lines[0], lines[1]));
    agent.hook(event("UserPromptSubmit", json!({"transcript_path": transcript})));
    sandbox.status(&["rename", &agent.tty, name]).ok();
}

fn open_inbox<'a>(screen: &Screen, app: &'a App) -> Element<'a> {
    screen.press("ctrl+alt+p");
    app.focused_page(INBOX)
}

#[test]
fn a_queue_is_worked_by_keyboard_and_hostile_markdown_stays_text() {
    let screen = answering_screen();
    let (sandbox, bait) = (&screen.sandbox, TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("http://{}", bait.local_addr().unwrap());
    let hostile = format!(
        "**Bold** {MARKUP}\n\n![picture]({url}/image) <img src={url}/tag onerror=alert(1)>\n\n<script src={url}/code></script>\n\n\
         <iframe src={url}/frame></iframe><link rel=stylesheet href={url}/style>\n\n\
         [script](javascript:alert(1)) [file](file:///etc/passwd) [https://example.com]({url}/link)"
    );
    sandbox.program("xdg-open", r#"echo "$*" >> ~/opened"#);
    let sessions = Sessions::start(&screen, 5);
    let agents = &sessions.agents;
    for (agent, name) in agents.iter().zip(["allowed", "denied", "told why", "asked", "finished"]) {
        has_said(sandbox, agent, name, &hostile);
    }
    let options = json!([{"label": "Red"}, {"label": MARKUP}]);
    let input = json!({"questions": [{"question": "Colour?", "options": options}]});
    let colour = event("PermissionRequest", json!({"tool_name": "AskUserQuestion", "tool_input": input}));
    let asked = [permission("make one"), permission("make two"), permission(MARKUP), colour];
    let asking = Vec::from_iter(agents.iter().zip(asked).map(|(agent, payload)| {
        let asking = agent.ask(sandbox, payload);
        sandbox.request(&agent.tty, "heading");
        asking
    }));
    let replies = agents[4].listen(sandbox);
    agents[4].hook(stop("It works. Shall I push?"));
    sandbox.wait_for_replies(&agents[4].tty);

    let inbox = open_inbox(&screen, &sessions.app);
    let card = inbox.find("region", "allowed");
    card.says_literally(MARKUP).says("<script src=").says("script (javascript:alert(1))");
    card.lists("link", &["picture", "https://example.com"]);
    card.is(":not(:has(img, script, iframe, link, [href], [src]))").says("https://example.com (127.0.0.1)");
    card.find("group", "Request").says("make one").find("button", "Allow once").is(ENABLED);
    screen.press("ctrl+y");
    assert_eq!(asking[0].decision(), json!({"behavior": "allow"}));

    inbox.find("region", "denied").says("make two").find("button", "Deny").is(ENABLED);
    screen.press("ctrl+d");
    assert_eq!(asking[1].decision()["interrupt"], true);

    inbox.find("region", "told why").find("button", "Deny and say why…").is(ENABLED);
    screen.press("ctrl+r");
    screen.type_text("Not yet.");
    screen.press("Return");
    assert_eq!(asking[2].decision(), json!({"behavior": "deny", "message": "Not yet."}));

    inbox.find("region", "asked").says("Colour?").find("button", MARKUP).is(ENABLED);
    screen.press("ctrl+2");
    assert_eq!(asking[3].decision()["updatedInput"]["answers"], json!({"Colour?": MARKUP}));

    inbox.find("option", "finished*Asks: Shall I push?*").is("[aria-selected=true]");
    let card = inbox.find("region", "finished");
    card.find("link", "https://example.com").press("Return");
    wait_eq(|| std::fs::read_to_string(sandbox.home.join("opened")).unwrap_or_default(), format!("{url}/link\n"));
    screen.press("ctrl+r");
    screen.type_text("Yes, push.");
    screen.press("Return");
    wait_eq(|| Vec::from_iter(replies.try_iter().map(|mut reply| reply["text"].take())), ["Yes, push."]);

    bait.set_nonblocking(true).unwrap();
    assert_eq!(bait.accept().unwrap_err().kind(), ErrorKind::WouldBlock, "the page loaded something");
    assert_eq!(sessions.tmux.run(&["display", "-p", "#{window_name}"]), "shell");
}

#[test]
fn a_held_key_answers_one_request_and_a_card_never_changes_its_own() {
    let screen = answering_screen();
    let (sandbox, sessions) = (&screen.sandbox, Sessions::start(&screen, 2));
    let ask = |index: usize, command| {
        let asking = sessions.agents[index].ask(sandbox, permission(command));
        sandbox.request(&sessions.agents[index].tty, command);
        asking
    };
    let (first, second) = (ask(0, "make one"), ask(1, "make two"));
    let inbox = open_inbox(&screen, &sessions.app);
    let request = inbox.find("group", "Request");
    request.says("make one").find("button", "Allow once").is(ENABLED);
    screen.xdotool("keydown ctrl keydown y");
    assert_eq!(first.decision()["behavior"], "allow");
    // The key repeats all through the next card's guard, and past it.
    request.says("make two").find("button", "Allow once").is(ENABLED);
    inbox.has_heard_a_repeat();
    screen.xdotool("keyup y keyup ctrl");

    sessions.agents[1].hook(bash("PostToolUse", "make two"));
    assert_eq!(second.decision(), Value::Null);
    let third = ask(1, "rm -r build");
    request.says("make two").says("Answered in the tab").find("button", "Show the next request");
    screen.press("ctrl+y ctrl+n ctrl+y");
    request.says("rm -r build").find("button", "Deny").is(ENABLED);
    screen.press("ctrl+d");
    assert_eq!(third.decision()["behavior"], "deny");
}

#[test]
fn a_reason_for_denying_does_not_become_a_prompt_unasked() {
    let screen = answering_screen();
    let (sandbox, sessions) = (&screen.sandbox, Sessions::start(&screen, 1));
    let agent = &sessions.agents[0];
    let replies = agent.listen(sandbox);
    agent.ask(sandbox, permission("make"));
    let inbox = open_inbox(&screen, &sessions.app);
    inbox.find("button", "Deny").is(ENABLED);
    screen.press("ctrl+r");
    screen.type_text("Not there.");
    agent.hook(bash("PostToolUse", "make"));
    sandbox.wait_for_replies(&agent.tty);
    inbox.lacks("group", "Request");
    inbox.find("textbox", "Reply").is(":focus");
    screen.press("Return");
    inbox.find("alert", "You wrote this for something else*");
    assert!(replies.try_recv().is_err());
    screen.press("Return");
    wait_eq(|| Vec::from_iter(replies.try_iter().map(|mut reply| reply["text"].take())), ["Not there."]);
}

#[test]
fn a_long_request_is_allowed_only_once_its_end_has_shown() {
    let screen = answering_screen();
    let (sandbox, sessions) = (&screen.sandbox, Sessions::start(&screen, 1));
    let asking = sessions.agents[0].ask(sandbox, permission(&format!("{}rm -r build", "true\n".repeat(40))));
    let inbox = open_inbox(&screen, &sessions.app);
    inbox.find("button", "Deny").is(ENABLED);
    screen.press("ctrl+y");
    let allow = inbox.find("button", "Allow once");
    allow.is(":disabled");
    assert!(asking.is_waiting());
    screen.press("ctrl+Down");
    inbox.find("button", "Read on");
    screen.point(inbox.find("group", "Request").rect().middle());
    screen.xdotool("click --repeat 15 5");
    allow.is(ENABLED);
    screen.press("ctrl+y");
    assert_eq!(asking.decision()["behavior"], "allow");
}

#[test]
fn reading_a_finished_card_marks_it_seen_and_typing_finds_past_sessions_too() {
    let screen = connected_screen();
    claude_with_history(&screen.sandbox, &[("00000000-0000-4000-8000-000000000001", "Tidy the attic")]);
    let sessions = Sessions::start(&screen, 2);
    for (agent, name) in sessions.agents.iter().zip(["cellar", "garden"]) {
        has_said(&screen.sandbox, agent, name, "It is tidy.");
        agent.hook(stop("It is tidy."));
    }
    let inbox = open_inbox(&screen, &sessions.app);
    screen.type_text("garden");
    inbox.find("region", "garden").says("It is tidy.").find("button", "Turn on answers…");
    wait_until("it to be seen", || sessions.agents[1].row()["seen"] == true);
    assert_eq!(sessions.agents[0].row()["seen"], false);
    screen.press("ctrl+a");
    screen.type_text("attic");
    inbox.find("option", "Tidy the attic*").is("[aria-selected=true]");
    inbox.find("button", "Resume");
}
