//! The page that is served for a terminal's Toolbelt, in a browser of that width.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use dotbar_rig::events::*;
use dotbar_rig::{Job, wait_eq, wait_for, wait_until};
use serde_json::json;

use crate::harness::*;

#[test]
fn it_follows_the_pane_resumes_a_session_and_outlasts_a_restart() {
    let screen = connected_screen();
    let sandbox = &screen.sandbox;
    sandbox.run(Job::shell("git init -q && echo new > a-file-with-a-name-that-is-too-long-for-the-page.txt")).ok();
    claude_with_history(sandbox, &[("b2", "the refund memo"), ("s0", MARKUP)]);
    let sessions = Sessions::start(&screen, 2);
    let (tmux, agents) = (&sessions.tmux, &sessions.agents);
    let transcript = sandbox.home.join(".claude/projects/p/s0.jsonl");
    agents[0].hook(event("UserPromptSubmit", json!({"session_id": "s0", "transcript_path": transcript})));
    agents[1].hook(permission("make"));

    let panel = sessions.app.open(PANEL);
    panel.find("button", "Settings").click();
    panel.find("button", "Bar and tabs").click();
    panel.find("checkbox", "Serve a narrow page*").click();
    wait_eq(|| sandbox.status(&["toolbelt", "--print"]).code, 0);
    screen.press("ctrl+w");
    wait_eq(|| screen.window(PANEL), None);
    let browser = App::browse(&screen, sandbox.status(&["toolbelt", "--print"]).ok().trim());
    let page = browser.page(TOOLBELT);
    assert_eq!(page.rect().width, 300);
    let go_to = |window: &str| {
        screen.activate(TERMINAL);
        tmux.run(&["select-window", "-t", window]);
    };
    go_to("w1");
    page.says("Allow Bash: make").says("1 needs you").fits_the_window();
    page.lacks("button", "Settings");
    go_to("w0");
    page.says_literally(MARKUP).find("button", "Git & PR").click();
    page.find("region", "Git & PR").says("a-file-with").fits_the_window();

    page.find("button", "History").click();
    page.find("region", "the refund memo").find("button", "Resume").click();
    wait_until("the session", || sandbox.read("started").ends_with("--resume b2\n"));
    page.fits_the_window();

    page.find("button", "Session").click();
    rustix::process::kill_process(
        rustix::process::Pid::from_child(&sessions.app.process.0),
        rustix::process::Signal::KILL,
    )
    .unwrap();
    page.says("Dotbar is not running.");
    // Whoever takes the port meanwhile is not sent the token.
    let url = sandbox.status(&["toolbelt", "--print"]).ok();
    let [_, _, address, token, ..] = url.split('/').collect::<Vec<_>>()[..] else { panic!("{url}") };
    let squatter = wait_for("the port", || TcpListener::bind(address).ok());
    let mut heard = String::new();
    for mut caller in squatter.incoming().flatten() {
        let head = BufReader::new(&caller).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        heard.extend(head);
        caller.write_all(b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 1\r\n\r\nx").ok();
        if heard.contains("POST") {
            break;
        }
    }
    assert!(!heard.contains(token), "{heard}");
    drop(squatter);
    let _watch = sandbox.watch();
    go_to("w1");
    page.says("Allow Bash: make");
}
