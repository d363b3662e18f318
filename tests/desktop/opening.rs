//! Opening tabs and reading layouts in a real kitty.

#[path = "../suite/opening/inside.rs"]
mod inside;

use std::process::Stdio;

use dotbar_rig::{Job, Sandbox, wait_eq, wait_for, wait_until};
use inside::{HOSTILE, ask, folders, job, reply, says, witness};
use serde_json::{Value, json};

use crate::harness::Screen;

const SIZE: &str = "remember_window_size no\ninitial_window_width 1200\ninitial_window_height 700\nfont_size 7\n";

/// Makes a request as if from one of that kitty's panes.
fn from_kitty(sandbox: &Sandbox, address: &str, request: Value) -> Value {
    let job = job(request).with("TERM", "xterm-kitty").with("KITTY_WINDOW_ID", 1).with("KITTY_LISTEN_ON", address);
    reply(sandbox.run(job))
}

/// Rounds each size to the nearest tenth of its split.
fn in_tenths(mut layout: Value) -> Value {
    match &mut layout {
        Value::Array(items) => items.iter_mut().for_each(|item| *item = in_tenths(item.take())),
        Value::Object(split) => {
            for parts in split.values_mut().filter_map(Value::as_array_mut) {
                let whole: f64 = parts.iter().map(|part| part[0].as_f64().unwrap()).sum();
                for part in parts {
                    *part =
                        json!([(part[0].as_f64().unwrap() / whole * 10.0).round() as u32, in_tenths(part[1].take())]);
                }
            }
        }
        _ => {}
    }
    layout
}

fn nested(sandbox: &Sandbox) -> Value {
    let [a, b, c, d, e] = folders(sandbox, ["a", HOSTILE, "c", "d", "e"]);
    let left = json!({"down": [[3, a], [7, {"across": [[6, b], [4, c]]}]]});
    json!(["", [[HOSTILE, {"across": [[5, left], [2, d], [3, e]]}], ["current", b], ["", a]]])
}

fn variable(sandbox: &Sandbox, name: &str) -> Option<String> {
    sandbox.read("variables").lines().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
}

#[test]
fn a_running_kitty_gets_tabs_and_gives_back_the_layout_that_it_was_given() {
    let screen = Screen::start();
    let sandbox = &screen.sandbox;
    sandbox
        .write(".config/kitty/kitty.conf", format!("{SIZE}allow_remote_control socket-only\nenabled_layouts tall\n"));
    let address = format!("unix:{}", sandbox.unique("kitty").display());
    let _kitty = sandbox.spawn(sandbox.command("kitty").args(["--listen-on", &address, "cat"]).stderr(Stdio::null()));
    let remote = |arguments: &[&str]| sandbox.run(Job::new(&[&["kitty", "@", "--to", &address], arguments].concat()));
    wait_until("kitty to listen", || remote(&["ls"]).code == 0);
    let request = |request| from_kitty(sandbox, &address, request);

    let [folder] = folders(sandbox, [HOSTILE]);
    assert_eq!(request(json!({"tab": witness(sandbox, &folder)})), "Exact");
    wait_eq(|| sandbox.read("ran"), format!("{folder}|{HOSTILE}\n"));
    assert_eq!(remote(&["ls"]).json()[0]["tabs"][1]["is_active_tab"], true);
    for _ in 0..2 {
        remote(&["launch", "--cwd", "/", "cat"]).ok();
    }
    let tall = json!({"across": [[5, folder], [5, {"down": [[5, "/"], [5, "/"]]}]]});
    let first = json!(["", [["", sandbox.project], ["", tall]]]);
    wait_eq(|| in_tenths(request(json!({"read": "all"}))), json!([first]));

    let window = nested(sandbox);
    assert_eq!(request(json!({"restore": window})), json!({"failures": [], "note": null}));
    wait_eq(|| in_tenths(request(json!({"read": "all"}))), json!([first, window]));
    wait_eq(|| in_tenths(request(json!({"read": "current"}))), json!([window]));
}

#[test]
fn a_kitty_that_is_started_for_a_restore_is_laid_out_by_its_own_remote_control() {
    let screen = Screen::start();
    let sandbox = &screen.sandbox;
    let listening = format!("allow_remote_control socket-only\nlisten_on unix:{}\n", sandbox.unique("kitty").display());
    sandbox.write(".config/kitty/kitty.conf", format!("{SIZE}{listening}"));
    let mut window = nested(sandbox);
    let expected = json!([window]);
    window[1][2][1] = witness(sandbox, window[1][2][1].as_str().unwrap());
    let request = job(json!({"in": "kitty", "at": "/gone", "restore": window})).with("CLAUDECODE", 1);
    assert_eq!(reply(sandbox.run(request)), json!({"failures": [], "note": null}));
    let address = wait_for("a pane's variables", || variable(sandbox, "KITTY_LISTEN_ON"));
    wait_eq(|| in_tenths(from_kitty(sandbox, &address, json!({"read": "all"}))), expected);
    assert_eq!(variable(sandbox, "CLAUDECODE"), None);
}

#[test]
fn without_remote_control_a_new_kitty_opens_every_pane_and_stays_closed_to_it() {
    let screen = Screen::start();
    let sandbox = &screen.sandbox;
    let [folder] = folders(sandbox, [HOSTILE]);
    let pane = witness(sandbox, &folder);
    assert_eq!(ask(sandbox, json!({"tab": pane})), "Exact");
    let tabs = json!([["x\nlaunch touch pwned", {"across": [[1, pane], [1, pane]]}], [HOSTILE, pane]]);
    says(&ask(sandbox, json!({"restore": ["", tabs]}))["note"], "remote control is off");
    wait_eq(|| sandbox.read("ran"), format!("{folder}|{HOSTILE}\n").repeat(4));
    assert!(variable(sandbox, "KITTY_PID").is_some() && variable(sandbox, "KITTY_LISTEN_ON").is_none());
    assert!(!sandbox.home.join("pwned").exists());
    says(&ask(sandbox, json!({"read": "all"}))["error"], "allow_remote_control");
}
