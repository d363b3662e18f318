//! What is said to iTerm2's API, and what is made of its answers.

use dotbar_rig::ITERM;

use super::stand_in::{GRANT, Iterm};
use super::*;
use crate::mac::{REFUSAL, mac, put};

fn consenting_mac() -> Sandbox {
    let sandbox = mac(&ITERM);
    put(&sandbox, "reply", &format!("case $2 in *'request cookie'*) echo {GRANT} ;; *) echo session-1 ;; esac"));
    sandbox
}

#[test]
fn the_page_is_registered_with_the_bytes_that_the_python_package_sends() {
    let sandbox = consenting_mac();
    let iterm = Iterm::start(&sandbox);
    assert!(sandbox.status(&["toolbelt"]).ok().contains("Show Toolbelt"));
    let url = sandbox.status(&["toolbelt", "--print"]).ok().trim().to_owned();
    let state = iterm.state.lock();
    let start = b"\x08\x01\xc2\x06\x7b\n\x06Dotbar\x12\x13app.dotbar.toolbelt\x18\x01\x22\x58";
    assert_eq!(state.registrations, [[start, url.as_bytes(), b"\x28\x01"].concat()]);
    let headers =
        ["host", "origin", "sec-websocket-protocol", "x-iterm2-advisory-name"].map(|name| &state.headers[name]);
    assert_eq!(headers, ["localhost", "ws://localhost/", "api.iterm2.com", "Dotbar"]);
}

#[test]
fn each_refusal_says_what_to_do() {
    let sandbox = consenting_mac();
    let turn_on = || sandbox.status(&["toolbelt"]);
    turn_on().refused("Enable Python API");
    assert_eq!(sandbox.read("started"), "", "an iTerm2 that does not listen is not asked, or started");
    let iterm = Iterm::start(&sandbox);
    iterm.state.lock().status = 2;
    turn_on().refused("iTerm2 denied Dotbar");
    put(&sandbox, "reply", "echo stale cookie");
    turn_on().refused("iTerm2 refused Dotbar");
    put(&sandbox, "reply", REFUSAL);
    turn_on().refused("Privacy & Security → Automation");
}

#[test]
fn it_is_registered_again_when_either_side_restarts() {
    let sandbox = consenting_mac();
    let (watch, _) = served(&sandbox);
    let url = sandbox.status(&["toolbelt", "--print"]).ok().trim().to_owned();
    let iterm = Iterm::start(&sandbox);
    wait_eq(|| iterm.urls(), [&*url]);
    assert!(iterm.state.lock().registrations[0].ends_with(b"\x28\x00"), "a user who unticked it is left in peace");
    drop(iterm);
    let iterm = Iterm::start(&sandbox);
    wait_eq(|| iterm.urls(), [&*url]);
    drop(watch);
    let _watch = sandbox.watch();
    wait_eq(|| iterm.urls(), [&*url; 2]);
}

#[test]
fn its_events_tell_which_tab_is_in_front() {
    let sandbox = consenting_mac();
    let (iterm, agents) = (Iterm::start(&sandbox), [sandbox.agent("claude"), sandbox.agent("claude")]);
    let go_to = |index: usize, is_active| {
        let mut state = iterm.state.lock();
        state.variables = json!({"id": "a", "tty": format!("/dev/{}", agents[index].0.tty)});
        (state.is_active, state.has_moved) = (is_active, true);
    };
    go_to(0, true);
    let (_watch, page) = served(&sandbox);
    let in_front = || page.ask("in_front", json!({}))["tile"]["tty"].take();
    wait_eq(in_front, agents[0].0.tty.as_str());

    let (looks, finished) = (sandbox.read("looks"), &agents[1].1);
    finished.hook(stop("Done."));
    go_to(1, false);
    wait_until("the event", || !iterm.state.lock().has_moved);
    wait_eq(|| page.ask("in_front", json!({}))["summary"].take(), "1 finished");
    assert_eq!(finished.row()["seen"], false);
    go_to(1, true);
    wait_eq(in_front, finished.tty.as_str());
    wait_eq(|| finished.row()["seen"].take(), true);
    assert_eq!(sandbox.read("looks"), looks, "macOS is not asked meanwhile");
}

#[test]
fn a_restored_tab_gets_its_title_as_text() {
    let sandbox = consenting_mac();
    let iterm = Iterm::start(&sandbox);
    iterm.state.lock().variables = json!({"tab.id": "7"});
    let saved =
        json!([{"title": r#"a "b" \(c)"#, "split": "vertical", "panes": [{"cwd": sandbox.project, "agent": ""}]}]);
    sandbox.write(".config/itermsnap/snaps/desk.json", saved.to_string());
    let said = sandbox.status(&["snapshot", "restore", "desk", "--yes"]);
    assert!(said.code == 0 && !format!("{said:?}").contains("first panes"), "{said:?}");
    assert_eq!(iterm.state.lock().calls, [r#"7 iterm2.set_title(title: "a \"b\" \\\\(c)")"#]);
}
