//! The bar, from a hook to a dot and from a click to a tab.

use std::process::Stdio;

use dotbar_rig::events::*;
use dotbar_rig::{Job, wait_eq, wait_until};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::harness::*;

const REMOTE_MARK: u32 = 0xffc073;

#[test]
fn a_permission_pulses_the_dot_paints_the_window_and_a_click_goes_there() {
    let screen = connected_screen();
    let (sandbox, tmux) = (&screen.sandbox, screen.sandbox.tmux());
    let ((asking, _shell), (other, _other_shell)) = (tmux.agent("claude", "asking"), tmux.agent("claude", "other"));
    let mut xterm = sandbox.command("xterm");
    xterm.args(["-T", TERMINAL, "-geometry", "80x20+0+400", "-e"]).args(tmux.job(&["attach"]).words);
    let _terminal = sandbox.spawn(xterm.stderr(Stdio::null()));
    screen.has_keyboard(TERMINAL);
    let app = App::start(&screen);
    let bar = app.page(BAR);
    asking.hook(prompt("go"));
    bar.find("button", "demo-project · Working").has_color(GREEN);
    let before = screen.shows_color(BAR, GREEN);

    asking.hook(permission("make"));
    let dot = bar.find("button", "demo-project · Permission");
    let after = screen.shows_color(BAR, LIGHTBLUE);
    assert!(
        after.0.abs_diff(before.0) <= 2 && after.1.abs_diff(before.1) <= 2,
        "it moved from {before:?} to {after:?}"
    );
    screen.shows_color(TERMINAL, LIGHTBLUE);
    let (place, mut frames) = (dot.rect(), Vec::new());
    wait_until("the dot to pulse and pulse back", || {
        frames.push(screen.pixels(place));
        frames.dedup();
        matches!(&frames[..], [.., first, _, again] if first == again)
    });

    dot.hover();
    bar.find("tooltip", "demo-project Allow Bash: make").is_in_sight(true);
    assert_eq!(tmux.ask(&asking.tty, "#{window_active}"), "0");
    dot.click();
    wait_eq(|| tmux.ask(&asking.tty, "#{window_active}"), "1");
    dot.is("[aria-current=true]");
    assert_eq!(Some(screen.xdotool("getwindowfocus")), screen.window(TERMINAL), "the bar took the keyboard");

    // The count opens the list, and a row jumps too.
    other.hook(question("Which?"));
    bar.find("button", "demo-project 2 · Question").has_color(YELLOW);
    bar.find("button", "2 need you").click();
    let list = bar.find("region", "Session list");
    list.lists("group", &["demo-project · Permission · Allow Bash: make", "demo-project 2 · Question · Which?"]);
    list.find("group", "*Which?").has_color(YELLOW).click();
    wait_eq(|| tmux.ask(&other.tty, "#{window_active}"), "1");
    dot.is("[aria-current=false]");
    asking.kill();
    bar.find("group", "Sessions").lists("button", &["demo-project 2 · Question"]);
    wait_eq(|| screen.find_color(screen.rect(BAR), LIGHTBLUE), None);
}

#[test]
fn a_jump_that_cannot_be_made_says_so() {
    let screen = connected_screen();
    let (_tab, agent) = screen.sandbox.agent("claude");
    agent.hook(prompt("go"));
    let app = App::start(&screen);
    let bar = app.page(BAR);
    bar.find("button", "demo-project · Working").click();
    bar.find("alert", "*demo-project*").is_in_sight(true);
}

#[test]
fn a_remote_session_is_marked_and_a_click_goes_to_its_local_tab() {
    let screen = connected_screen();
    let sessions = Sessions::start(&screen, 1);
    let shell = sessions.tmux.shell(&["new-window", "-t", "main:", "-n", "far"]);
    let event = event("PermissionRequest", json!({"cwd": format!("/srv/{MARKUP}"), "tool_name": "Bash"}));
    let script = r#"echo "$EVENT" | status hook claude; exec sleep 600"#;
    shell.spawn(Job::status(&["wrap", "--", "sh", "-c", script]).with("EVENT", event));
    let bar = sessions.app.page(BAR);
    bar.find("button", "1 needs you").click();
    let row = bar.find("group", &format!("sh · {MARKUP} · Permission*"));
    row.says_literally(MARKUP).says("sh Allow Bash").has_color(REMOTE_MARK).click();
    wait_eq(|| sessions.tmux.run(&["display", "-p", "#{window_name}"]), "far");
}

#[test]
fn it_is_dragged_remembers_its_place_and_runs_once() {
    let screen = connected_screen();
    let (_tab, agent) = screen.sandbox.agent("claude");
    agent.hook(prompt("go"));
    let app = App::start(&screen);
    app.page(BAR).find("button", "1 working").hover();
    let corner = || (screen.rect(BAR).x, screen.rect(BAR).y);
    let (x, y) = corner();
    screen.xdotool("mousedown 1 mousemove_relative -- -150 300 mousemove_relative -- -150 300 mouseup 1");
    wait_eq(corner, (x - 300, y + 600));
    let memory = screen.sandbox.state().join("app/bar.json");
    wait_until("the place to be saved", || memory.exists());
    assert!(App::start(&screen).process.0.wait().unwrap().success(), "a second copy should hand over and end");

    drop(app);
    wait_eq(|| screen.window(BAR), None);
    let app = App::start(&screen);
    wait_eq(corner, (x - 300, y + 600));

    // The bar was left on a display that has gone.
    drop(app);
    wait_eq(|| screen.window(BAR), None);
    screen.sandbox.write(memory, r#"{"anchor": {"x": -3000, "y": 5000}}"#);
    let _app = App::start(&screen);
    wait_eq(|| (screen.rect(BAR).x, screen.rect(BAR).y + screen.rect(BAR).height), (0, HEIGHT));
}

#[test]
fn dotbar_with_a_verb_is_status() {
    assert_eq!(dotbar_rig::Sandbox::default().app().args(["scan", "--json"]).output().unwrap().stdout, b"[]\n");
}

#[test]
fn the_bar_is_true_again_after_its_web_process_is_killed() {
    let screen = connected_screen();
    let (_tab, agent) = screen.sandbox.agent("claude");
    agent.hook(prompt("go"));
    let app = App::start(&screen);
    screen.shows_color(BAR, GREEN);
    let is_page = |pid: &i32| {
        std::fs::read_to_string(format!("/proc/{pid}/comm")).is_ok_and(|name| name.starts_with("WebKitWeb"))
    };
    let page = dotbar_engine::process::family(app.process.0.id() as i32).into_iter().find(is_page).unwrap();
    kill_process(Pid::from_raw(page).unwrap(), Signal::KILL).unwrap();
    agent.hook(permission("make"));
    screen.shows_color(BAR, LIGHTBLUE);
    agent.hook(bash("PostToolUse", "make"));
    app.page(BAR).find("button", "demo-project · Working").has_color(GREEN);
}

#[test]
fn the_bar_says_for_as_long_as_nothing_can_be_saved() {
    let screen = connected_screen();
    let sandbox = &screen.sandbox;
    sandbox.configure("backfill.seconds = 0.2");
    let (_tab, agent) = sandbox.agent("claude");
    agent.hook(prompt("go"));
    let app = App::start(&screen);
    let bar = app.page(BAR);
    bar.find("button", "1 working").is_in_sight(true);
    let obstacle = sandbox.state().join(".locks/probe");
    wait_until("a folder to be in the way", || std::fs::create_dir(&obstacle).is_ok());
    bar.find("alert", "Dots may be behind: *").is_in_sight(true);
    std::fs::remove_dir(&obstacle).unwrap();
    bar.lacks("alert", "*");
    wait_until("the bar to shrink", || is_collapsed(screen.rect(BAR)));
}

#[test]
fn the_bar_says_that_the_config_has_a_mistake_and_keeps_the_last_good_one() {
    let screen = connected_screen();
    let good = "[colors]\ngreen = '#00b0f0'\n";
    screen.sandbox.configure(good);
    let (_tab, agent) = screen.sandbox.agent("claude");
    agent.hook(prompt("go"));
    let app = App::start(&screen);
    let bar = app.page(BAR);
    let dot = bar.find("button", "demo-project · Working");
    dot.has_color(LIGHTBLUE);
    screen.sandbox.configure(&good.replace(']', ""));
    bar.find("alert", "The config is not used until it is mended: *config.toml*").is_in_sight(true);
    dot.has_color(LIGHTBLUE);
    screen.sandbox.configure("");
    bar.lacks("alert", "*");
    wait_until("the bar to shrink", || is_collapsed(screen.rect(BAR)));
    dot.has_color(GREEN);
}
