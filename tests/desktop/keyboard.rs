//! A key that is meant for Dotbar never reaches the terminal.

use std::process::Stdio;

use dotbar_rig::events::*;
use dotbar_rig::{Started, wait_eq, wait_for, wait_until};

use crate::bar::{BAR, GREEN, LIGHTBLUE, connected, start_app};
use crate::desk::{FINDER, PANEL};
use crate::screen::{HEIGHT, Rect, Screen};

const TERMINAL: &str = "terminal";

/// An xterm that has the keyboard, and keeps every key that it gets.
struct Terminal<'a> {
    screen: &'a Screen,
    _running: Started,
}

impl<'a> Terminal<'a> {
    fn open(screen: &'a Screen) -> Self {
        let mut xterm = screen.sandbox.command("xterm");
        xterm.args(["-T", TERMINAL, "-geometry", "40x8+0+660", "-e", "sh", "-c", "stty raw; exec cat >>~/keys"]);
        let terminal = Self { screen, _running: screen.sandbox.spawn(xterm.stderr(Stdio::null())) };
        wait_until("the terminal to read", || screen.sandbox.home.join("keys").exists());
        terminal.got_no_key();
        terminal
    }

    /// It has the keyboard, and the key that is typed now is the first since the last look.
    #[track_caller]
    fn got_no_key(&self) {
        let Self { screen, .. } = self;
        screen.has_keyboard(TERMINAL);
        screen.xdotool("key period");
        let keys = wait_for("the key", || Some(screen.sandbox.read("keys")).filter(|keys| keys.ends_with('.')));
        assert_eq!(keys, ".");
        screen.sandbox.write("keys", "");
    }
}

fn place_of_count(bar: Rect) -> (usize, usize) {
    (bar.x + bar.width - 30, bar.y + if bar.y > HEIGHT / 2 { bar.height - 16 } else { 16 })
}

fn open_list(screen: &Screen) {
    let count = place_of_count(screen.rect(BAR));
    screen.click(count);
    wait_until("the list, with the count level with where it was", || {
        let bar = screen.rect(BAR);
        bar.height > 100 && place_of_count(bar).1 == count.1
    });
}

/// Holds the key until the X server has repeated it.
fn hold(screen: &Screen, key: &str) {
    screen.xdotool(&format!("keydown {key} sleep 1 keyup {key}"));
}

#[test]
fn the_open_list_has_the_keyboard_and_gives_it_back_however_it_closes() {
    let screen = connected();
    let (_tab, agent) = screen.sandbox.agent("claude");
    agent.hook(permission("make"));
    let terminal = Terminal::open(&screen);
    // Down here the list opens upward, so the window also moves as it closes.
    screen.sandbox.write(screen.sandbox.state().join("app/bar.json"), r#"{"anchor": {"x": 500, "y": 700}}"#);
    let _app = start_app(&screen);
    screen.see(BAR, LIGHTBLUE);
    let (collapsed, other) = (screen.rect(BAR), screen.rect(TERMINAL));
    let ways: [&dyn Fn(); 4] = [
        &|| drop(screen.xdotool("key y Return Escape")),
        &|| hold(&screen, "Escape"),
        &|| screen.click(place_of_count(screen.rect(BAR))),
        &|| screen.click((other.x + 50, other.y + 50)),
    ];
    for close in ways {
        open_list(&screen);
        close();
        wait_eq(|| screen.rect(BAR), collapsed);
        terminal.got_no_key();
    }

    // After a click on the desktop no window has the keyboard.
    open_list(&screen);
    screen.click((1200, 780));
    wait_eq(|| screen.rect(BAR), collapsed);
    screen.activate(TERMINAL);

    // Openbox focuses a window at any button, and this one opens nothing.
    screen.point(place_of_count(collapsed));
    screen.xdotool("click 3");
    terminal.got_no_key();
}

#[test]
fn a_key_that_closes_a_window_does_not_repeat_into_the_terminal() {
    let screen = connected();
    let (_tab, agent) = screen.sandbox.agent("claude");
    agent.hook(permission("make"));
    let terminal = Terminal::open(&screen);
    let _app = start_app(&screen);
    screen.see(BAR, LIGHTBLUE);
    for (verb, window, key) in [("find", FINDER, "Escape"), ("find", FINDER, "Return"), ("panel", PANEL, "ctrl+w")] {
        assert!(screen.sandbox.app().arg(verb).status().unwrap().success());
        screen.see(window, LIGHTBLUE);
        screen.has_keyboard(window);
        hold(&screen, key);
        wait_eq(|| screen.window(window), None);
        terminal.got_no_key();
    }
}

#[test]
fn the_wheel_and_the_keys_scroll_a_long_list() {
    let screen = connected();
    let tabs: Vec<_> = (0..24).map(|_| screen.sandbox.agent("claude")).collect();
    tabs.iter().for_each(|(_, agent)| agent.hook(prompt("go")));
    tabs[0].1.hook(permission("make"));
    let _terminal = Terminal::open(&screen);
    let _app = start_app(&screen);
    screen.see(BAR, GREEN);
    let strip = screen.rect(BAR).height;
    open_list(&screen);
    let bar = screen.rect(BAR);
    let shows_first_row = || screen.find(Rect { y: bar.y + strip, height: 100, ..bar }, LIGHTBLUE).is_some();
    wait_eq(shows_first_row, true);
    screen.point((bar.x + 150, bar.y + 300));
    screen.xdotool("click --repeat 5 5");
    wait_eq(shows_first_row, false);
    screen.xdotool("click --repeat 5 4");
    wait_eq(shows_first_row, true);
    screen.xdotool("key End");
    wait_eq(shows_first_row, false);
}
