//! In a real tmux.

use std::os::unix::fs::PermissionsExt;

use dotbar_rig::{Job, Sandbox, Tmux, find_program, wait_eq};
use serde_json::{Value, json};

use super::inside::{HOSTILE, ask, folders, job, reply, says, witness};

/// Dotbar gets the same tmux as the test, whichever release that is.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::default();
    std::os::unix::fs::symlink(find_program("tmux"), sandbox.root.join("bin/tmux")).unwrap();
    sandbox
}

fn socket(tmux: &Tmux) -> String {
    tmux.run(&["display-message", "-p", "#{socket_path}"])
}

fn on(sandbox: &Sandbox, socket: &str, verb: &str, what: Value) -> Value {
    ask(sandbox, json!({"in": "tmux", "at": socket, verb: what}))
}

/// Ends a server that Dotbar started.
struct Server<'a>(&'a Sandbox, String);

impl Drop for Server<'_> {
    fn drop(&mut self) {
        self.0.run(Job::new(&["tmux", "-S", &self.1, "kill-server"]));
    }
}

#[test]
fn nested_splits_and_hostile_names_come_back_cell_for_cell() {
    let sandbox = sandbox();
    let tmux = sandbox.tmux();
    let socket = socket(&tmux);
    let [a, b, c, d, e] = folders(&sandbox, ["a", HOSTILE, "line\nbreak\ttab", "d", "e"]);
    let bottom = json!({"across": [[20, c], [69, d]]});
    let nested = json!({"across": [[30, a], [90, {"down": [[10, b], [39, bottom]]}], [58, e]]});
    let tabs = json!([[HOSTILE, nested], ["", b]]);
    let restored = on(&sandbox, &socket, "restore", json!([HOSTILE, tabs]));
    assert_eq!(restored["failures"], json!([]));
    says(&restored["note"], &format!("tmux -S {socket} attach"));
    wait_eq(|| on(&sandbox, &socket, "read", json!("all"))[1].take(), json!([HOSTILE, tabs]));

    tmux.run(&["resize-pane", "-Z", "-t", "%2"]);
    on(&sandbox, &socket, "restore", json!([HOSTILE, [["", a]]]));
    let expected = [json!([HOSTILE, tabs]), json!([format!("{HOSTILE}-2"), [["", a]]])];
    wait_eq(|| on(&sandbox, &socket, "read", json!("all")).as_array().unwrap()[1..].to_vec(), expected);
    assert_eq!(sandbox.run(Job::new(&["find", "..", "-name", "pwned", "-o", "-name", "~+pwned"])).ok(), "");
}

#[test]
fn a_shared_window_counts_once_and_a_painted_name_is_no_title() {
    let sandbox = sandbox();
    let tmux = sandbox.tmux();
    tmux.run(&["new-window", "-d", "-n", "🟢✓ checkout", "cat"]);
    tmux.run(&["new-session", "-d", "-s", "a-twin", "-t", "main"]);
    tmux.run(&["new-session", "-d", "-s", "other", "-n", "own", "cat"]);
    tmux.run(&["link-window", "-s", "main:shell", "-t", "other:"]);
    let here = &sandbox.project;
    let expected = json!([["main", [["shell", here], ["", here]]], ["other", [["own", here]]]]);
    wait_eq(|| on(&sandbox, &socket(&tmux), "read", json!("all")), expected);
}

#[test]
fn fifty_tabs_start_a_server_that_has_nothing_of_the_calling_agent() {
    let agents =
        [("CLAUDECODE", "1"), ("CLAUDE_CODE_SESSION_ID", "x"), ("CODEX_THREAD_ID", "x"), ("GIT_EDITOR", "true")];
    let sandbox = sandbox().with(&agents).with(&[("CODEX_HOME", "/kept")]);
    let server = Server(&sandbox, sandbox.root.join("gone/default").display().to_string());
    says(&on(&sandbox, &server.1, "read", json!("all")), "no tmux session");
    assert!(!sandbox.root.join("gone").exists());

    let [folder] = folders(&sandbox, [HOSTILE]);
    let pane = witness(&sandbox, &folder);
    let tabs = |pane: &Value| (0..50).map(|number| json!([format!("tab {number}"), pane])).collect::<Value>();
    assert_eq!(on(&sandbox, &server.1, "restore", json!(["work", tabs(&pane)]))["failures"], json!([]));
    wait_eq(|| sandbox.read("ran"), format!("{folder}|{HOSTILE}\n").repeat(50));
    assert_eq!(on(&sandbox, &server.1, "read", json!("current")), json!([["work", tabs(&json!(folder))]]));
    assert_eq!(sandbox.root.join("gone").metadata().unwrap().permissions().mode() & 0o777, 0o700);
    let variables = sandbox.read("variables");
    assert!(variables.contains("CODEX_HOME=/kept") && agents.iter().all(|(name, _)| !variables.contains(name)));
}

#[test]
fn a_pane_with_no_room_gets_a_tab_and_one_that_fails_costs_no_other() {
    let sandbox = sandbox();
    let tmux = sandbox.tmux();
    let [folder] = folders(&sandbox, ["a"]);
    let (good, bad) = (witness(&sandbox, &folder), json!([folder, "echo", "x".repeat(20_000)]));
    let crowd = json!({"down": vec![json!([1, good]); 110]});
    let mixed = json!({"across": [[1, bad], [1, good], [1, {"down": [[1, bad], [1, good]]}]]});
    let restored = on(&sandbox, &socket(&tmux), "restore", json!(["work", [["", mixed], ["", crowd]]]));
    let failed: Vec<_> = restored["failures"].as_array().unwrap().iter().map(|failure| &failure[0]).collect();
    assert_eq!(failed, [0, 2]);
    says(&restored["note"], "opened on their own");
    wait_eq(|| sandbox.read("ran").lines().count(), 112);
    says(&on(&sandbox, &socket(&tmux), "restore", json!(["none", [["", bad]]]))["error"], "too long");
}

#[test]
fn a_tab_opens_in_the_callers_session_and_its_client_goes_there() {
    let sandbox = sandbox();
    let tmux = sandbox.tmux();
    let (agent, _shell) = tmux.agent("claude", "work");
    tmux.run(&["new-session", "-d", "-s", "other", "cat"]);
    let [folder] = folders(&sandbox, ["shop"]);
    let lone = sandbox.write_script("lone; word", "#!/bin/sh\necho ran >>~/ran; exec cat\n");
    let shown = || tmux.run(&["list-clients", "-F", "#{session_name} #{window_index} #{pane_current_path}"]);
    says(&reply(agent.run(job(json!({"tab": [folder, lone]})))), "attach -t");
    wait_eq(|| sandbox.read("ran"), "ran\n");

    let tab = sandbox.tab();
    crate::tmux::attach(&tmux, &tab, "other");
    ask(&sandbox, json!({"tab": folder}));
    wait_eq(shown, format!("other 1 {folder}"));
    assert_eq!(reply(agent.run(job(json!({"read": "current"}))))[0][0], "main");
    reply(agent.run(job(json!({"tab": folder}))));
    wait_eq(shown, format!("main 3 {folder}"));
    ask(&sandbox, json!({"window": folder}));
    wait_eq(shown, format!("shop 0 {folder}"));
}

#[test]
fn the_callers_server_comes_first_then_the_busiest_then_the_default() {
    let sandbox = sandbox();
    let sandbox = {
        let root = sandbox.root.display().to_string();
        sandbox.with(&[("TMUX_TMPDIR", &root)])
    };
    let default = format!("{}/tmux-{}/default", sandbox.root.display(), rustix::process::getuid().as_raw());
    assert_eq!(ask(&sandbox, json!({"in": "tmux"})), json!(["tmux", default]));
    let (quiet, busy) = (sandbox.tmux(), sandbox.tmux());
    let agents = [quiet.agent("claude", "a"), busy.agent("claude", "b"), busy.agent("codex", "c")];
    assert_eq!(ask(&sandbox, json!({})), json!(["tmux", socket(&busy)]));
    assert_eq!(reply(agents[0].0.run(job(json!({})))), json!(["tmux", socket(&quiet)]));
    let both = json!([["tmux", socket(&busy), false], ["tmux", socket(&quiet), false]]);
    assert_eq!(ask(&sandbox, json!({"in_use": true})), both);
}

#[test]
fn a_place_that_is_no_safe_socket_is_refused_and_left_alone() {
    let sandbox = sandbox();
    let notes = sandbox.write("notes", "mine");
    let [open] = folders(&sandbox, ["open"]);
    std::fs::set_permissions(&open, std::fs::Permissions::from_mode(0o777)).unwrap();
    for (place, why) in [
        (notes.display().to_string(), "something else"),
        ("relative".to_owned(), "absolute path"),
        (format!("{open}/../socket"), "absolute path"),
        (format!("{open}/socket"), "another user"),
    ] {
        says(&on(&sandbox, &place, "tab", json!(open))["error"], why);
    }
    assert_eq!(sandbox.read("notes"), "mine");
}

#[test]
fn a_server_with_no_session_gets_one() {
    let sandbox = sandbox();
    let tmux = sandbox.tmux();
    let socket = socket(&tmux);
    tmux.run(&["set-option", "-s", "exit-empty", "off", ";", "kill-session", "-t", "main"]);
    says(&on(&sandbox, &socket, "tab", json!(sandbox.project)), "attach");
    assert_eq!(tmux.run(&["list-sessions", "-F", "#{session_name}"]), "demo-project");
}
