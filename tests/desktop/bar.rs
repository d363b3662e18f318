//! The bar, from a hook to a dot and from a click to a tab.

use std::process::Stdio;

use dotbar_rig::events::*;
use dotbar_rig::{Started, wait_eq, wait_for, wait_until};
use rustix::process::{Pid, Signal, kill_process};

use crate::screen::{HEIGHT, Rect, Screen};

pub const BAR: &str = "Dotbar";
const CONNECT: &str = "Connect Dotbar";
pub const GREEN: u32 = 0x00c853;
pub const LIGHTBLUE: u32 = 0x00b0f0;
pub const YELLOW: u32 = 0xffcc00;
pub const BUTTON: u32 = 0x2f6fed;
pub const WARNING: u32 = 0xffc073;

pub fn start_app(screen: &Screen) -> Started {
    screen.sandbox.spawn(screen.sandbox.app().stderr(Stdio::null()))
}

/// It is no larger than one row of a few dots and their count.
pub fn is_collapsed(bar: Rect) -> bool {
    bar.height < 40 && bar.width < 180
}

pub fn connected() -> Screen {
    let screen = Screen::start();
    screen.sandbox.status(&["install", "claude", "--yes"]).ok();
    screen
}

#[test]
fn a_permission_pulses_the_dot_paints_the_window_and_a_click_goes_there() {
    let screen = connected();
    let (sandbox, tmux) = (&screen.sandbox, screen.sandbox.tmux());
    let ((asking, _shell), (other, _other_shell)) = (tmux.agent("claude", "asking"), tmux.agent("claude", "other"));
    let _terminal = sandbox.spawn(
        sandbox
            .command("xterm")
            .args(["-T", "terminal", "-geometry", "80x20+0+400", "-e"])
            .args(tmux.job(&["attach"]).words),
    );
    let terminal = wait_for("the terminal", || screen.window("terminal"));
    wait_eq(|| screen.xdotool("getwindowfocus"), terminal.as_str());
    let _app = start_app(&screen);
    asking.hook(prompt("go"));
    let place = screen.see(BAR, GREEN);

    asking.hook(permission("make"));
    let dot = screen.see(BAR, LIGHTBLUE);
    assert!(dot.0.abs_diff(place.0) <= 2 && dot.1.abs_diff(place.1) <= 2, "the dot moved from {place:?} to {dot:?}");
    screen.see("terminal", LIGHTBLUE);
    let look = || screen.pixels(Rect { x: dot.0 - 12, y: dot.1 - 12, width: 24, height: 24 });
    let mut frames = Vec::new();
    wait_until("the dot to pulse and pulse back", || {
        frames.push(look());
        frames.dedup();
        matches!(&frames[..], [.., first, _, again] if first == again)
    });

    let collapsed = screen.rect(BAR);
    screen.point(dot);
    wait_until("its name to show", || screen.rect(BAR).height > collapsed.height);
    assert_eq!(tmux.ask(&asking.tty, "#{window_active}"), "0");
    screen.click(dot);
    wait_eq(|| tmux.ask(&asking.tty, "#{window_active}"), "1");
    assert_eq!(screen.xdotool("getwindowfocus"), terminal, "the bar took the keyboard");

    // The count opens the list, and a row jumps too.
    other.hook(question("Which?"));
    screen.see(BAR, YELLOW);
    let bar = screen.rect(BAR);
    screen.click((bar.x + bar.width - 30, dot.1));
    let row = wait_for("the row", || {
        let bar = screen.rect(BAR);
        screen.find(
            Rect {
                y: bar.y + collapsed.height,
                height: bar.height.checked_sub(collapsed.height).filter(|&height| height > 0)?,
                ..bar
            },
            YELLOW,
        )
    });
    screen.click((row.0 + 100, row.1));
    wait_eq(|| tmux.ask(&other.tty, "#{window_active}"), "1");
    asking.kill();
    wait_until("its dot to go", || screen.find(screen.rect(BAR), LIGHTBLUE).is_none());
}

#[test]
fn a_jump_that_cannot_be_made_says_so() {
    let screen = connected();
    let (_tab, agent) = screen.sandbox.agent("claude");
    agent.hook(prompt("go"));
    let _app = start_app(&screen);
    screen.click(screen.see(BAR, GREEN));
    let is_warning =
        |pixel: &[u8]| pixel.iter().zip(&WARNING.to_be_bytes()[1..]).all(|(got, wanted)| got.abs_diff(*wanted) < 40);
    wait_until("the notice", || screen.pixels(screen.rect(BAR)).chunks(3).any(is_warning));
}

#[test]
fn it_is_dragged_remembers_its_place_and_runs_once() {
    let screen = connected();
    let (_tab, agent) = screen.sandbox.agent("claude");
    agent.hook(prompt("go"));
    let app = start_app(&screen);
    screen.see(BAR, GREEN);
    let Rect { x, y, width, .. } = screen.rect(BAR);
    screen.point((x + width - 30, y + 16));
    screen.xdotool("mousedown 1 mousemove_relative -- -150 300 mousemove_relative -- -150 300 mouseup 1");
    let corner = || (screen.rect(BAR).x, screen.rect(BAR).y);
    wait_eq(corner, (x - 300, y + 600));
    let memory = screen.sandbox.state().join("app/bar.json");
    wait_until("the place to be saved", || memory.exists());
    assert!(start_app(&screen).0.wait().unwrap().success(), "a second copy should hand over and end");

    drop(app);
    wait_eq(|| screen.window(BAR), None);
    let app = start_app(&screen);
    wait_eq(corner, (x - 300, y + 600));

    // As if it had been left on a display that has gone.
    drop(app);
    wait_eq(|| screen.window(BAR), None);
    screen.sandbox.write(memory, r#"{"anchor": {"x": -3000, "y": 5000}}"#);
    let _app = start_app(&screen);
    wait_eq(|| (screen.rect(BAR).x, screen.rect(BAR).y + screen.rect(BAR).height), (0, HEIGHT));
}

#[test]
fn the_first_run_paints_nothing_until_the_user_connects() {
    let screen = Screen::start();
    let sandbox = &screen.sandbox;
    let (tab, _agent) = sandbox.agent("claude");
    let _app = start_app(&screen);
    screen.click(screen.see(BAR, BUTTON));
    // The ticks have the button's colour too, so look only at the bottom edge.
    let button = wait_for("the preview", || {
        let window = screen.rect(CONNECT);
        screen.find(Rect { y: window.y + window.height - 60, height: 60, ..window }, BUTTON)
    });
    assert_eq!((tab.read().as_str(), sandbox.read(".claude/settings.json").as_str()), ("", ""));
    screen.click(button);
    wait_eq(|| screen.window(CONNECT), None);
    assert!(
        sandbox.read(".claude/settings.json").contains("hook claude")
            && sandbox.read(".config/autostart/dotbar.desktop").contains("Exec=")
    );
    assert!(sandbox.home.join(".local/share/dotbar/bin/status").exists());
    wait_eq(|| tab.shows("window"), "🟢 demo-project");
    wait_until("the offer to go", || screen.find(screen.rect(BAR), BUTTON).is_none());
    wait_until("the bar to shrink", || is_collapsed(screen.rect(BAR)));

    // Another program rewrites the settings, and the bar offers to put the hooks back.
    sandbox.write(".claude/settings.json", "{}");
    screen.see(BAR, BUTTON);
}

#[test]
fn dotbar_with_a_verb_is_status() {
    assert_eq!(dotbar_rig::Sandbox::default().app().args(["scan", "--json"]).output().unwrap().stdout, b"[]\n");
}

#[test]
fn the_bar_is_true_again_after_its_web_process_is_killed() {
    let screen = connected();
    let (_tab, agent) = screen.sandbox.agent("claude");
    agent.hook(prompt("go"));
    let app = start_app(&screen);
    screen.see(BAR, GREEN);
    let is_page = |pid: &i32| {
        std::fs::read_to_string(format!("/proc/{pid}/comm")).is_ok_and(|name| name.starts_with("WebKitWeb"))
    };
    let page = dotbar_engine::process::family(app.0.id() as i32).into_iter().find(is_page).unwrap();
    kill_process(Pid::from_raw(page).unwrap(), Signal::KILL).unwrap();
    agent.hook(permission("make"));
    screen.see(BAR, LIGHTBLUE);
    agent.hook(bash("PostToolUse", "make"));
    screen.see(BAR, GREEN);
}

#[test]
fn the_bar_says_for_as_long_as_nothing_can_be_saved() {
    let screen = connected();
    let sandbox = &screen.sandbox;
    sandbox.configure("backfill.seconds = 0.2");
    let (_tab, agent) = sandbox.agent("claude");
    agent.hook(prompt("go"));
    let _app = start_app(&screen);
    screen.see(BAR, GREEN);
    let (quiet, obstacle) = (screen.rect(BAR).height, sandbox.state().join(".locks/probe"));
    wait_until("a folder to be in the way", || std::fs::create_dir(&obstacle).is_ok());
    wait_until("the bar to say so", || screen.rect(BAR).height > quiet + 12);
    std::fs::remove_dir(&obstacle).unwrap();
    wait_eq(|| screen.rect(BAR).height, quiet);
}

#[test]
fn the_bar_says_that_the_config_has_a_mistake_and_keeps_the_last_good_one() {
    let screen = connected();
    let good = "[colors]\ngreen = '#00b0f0'\n";
    screen.sandbox.configure(good);
    let (_tab, agent) = screen.sandbox.agent("claude");
    agent.hook(prompt("go"));
    let _app = start_app(&screen);
    screen.see(BAR, LIGHTBLUE);
    let quiet = screen.rect(BAR).height;
    screen.sandbox.configure(&good.replace(']', ""));
    wait_until("the bar to say so", || screen.rect(BAR).height > quiet + 12);
    screen.see(BAR, LIGHTBLUE);
    screen.sandbox.configure("");
    wait_eq(|| screen.rect(BAR).height, quiet);
    screen.see(BAR, GREEN);
}
