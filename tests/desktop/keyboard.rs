//! A key that is meant for Dotbar never reaches the terminal.

use std::process::Stdio;

use dotbar_rig::events::*;
use dotbar_rig::{Started, wait_eq, wait_for, wait_until};
use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};

use crate::harness::*;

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

    /// Checks that it has the keyboard, and that a key which is typed now is the first since the last check.
    #[track_caller]
    fn got_no_key(&self) {
        let Self { screen, .. } = self;
        screen.has_keyboard(TERMINAL);
        screen.press("period");
        let keys = wait_for("the key", || Some(screen.sandbox.read("keys")).filter(|keys| keys.ends_with('.')));
        assert_eq!(keys, ".");
        screen.sandbox.write("keys", "");
    }
}

/// Clicks the count, which must stay level with where it was so that a second click closes the list.
fn open_list<'a>(screen: &Screen, bar: &Element<'a>) -> Element<'a> {
    let count = bar.find("button", "1 needs you");
    count.hover();
    let level = count.rect().y;
    count.click();
    let list = bar.find("region", "Session list");
    list.is_in_sight(true);
    wait_eq(|| count.rect().y, level);
    screen.has_keyboard(BAR);
    list
}

/// Holds the key until the X server has repeated it.
fn hold(screen: &Screen, key: &str) {
    screen.xdotool(&format!("keydown {key} sleep 1 keyup {key}"));
}

#[test]
fn the_open_list_has_the_keyboard_and_gives_it_back_however_it_closes() {
    let screen = connected_screen();
    let (_tab, agent) = screen.sandbox.agent("claude");
    agent.hook(permission("make"));
    let terminal = Terminal::open(&screen);
    // Down here the list opens upward, so the window also moves as it closes.
    screen.sandbox.write(screen.sandbox.state().join("app/bar.json"), r#"{"anchor": {"x": 500, "y": 700}}"#);
    let app = App::start(&screen);
    let bar = app.page(BAR);
    let count = bar.find("button", "1 needs you");
    count.hover();
    let collapsed = screen.rect(BAR);
    let ways: [&dyn Fn(); 4] =
        [&|| screen.press("y Return Escape"), &|| hold(&screen, "Escape"), &|| count.click(), &|| {
            screen.click(screen.rect(TERMINAL).middle())
        }];
    for close in ways {
        open_list(&screen, &bar);
        close();
        wait_eq(|| screen.rect(BAR), collapsed);
        terminal.got_no_key();
    }

    // After a click on the desktop no window has the keyboard.
    open_list(&screen, &bar);
    screen.click((WIDTH - 20, HEIGHT - 20));
    wait_eq(|| screen.rect(BAR), collapsed);
    screen.activate(TERMINAL);

    // Openbox focuses a window at any button, and this one opens nothing.
    count.hover();
    screen.xdotool("click 3");
    terminal.got_no_key();
}

#[test]
fn a_key_that_closes_a_window_does_not_repeat_into_the_terminal() {
    let screen = connected_screen();
    let (_tab, agent) = screen.sandbox.agent("claude");
    agent.hook(permission("make"));
    let terminal = Terminal::open(&screen);
    let app = App::start(&screen);
    screen.shows_color(BAR, LIGHTBLUE);
    for (window, key) in [(INBOX, "Escape"), (INBOX, "Return"), (PANEL, "ctrl+w")] {
        app.open(window).find("option", "*Permission*").has_color(LIGHTBLUE);
        hold(&screen, key);
        wait_eq(|| screen.window(window), None);
        terminal.got_no_key();
    }
}

#[test]
fn what_is_typed_right_after_the_shortcut_is_the_inboxs_from_the_first_opening() {
    let screen = connected_screen();
    let _tabs = ["xylophone", "ylophone"].map(|command| {
        let (tab, agent) = screen.sandbox.agent("claude");
        agent.hook(permission(command));
        (tab, agent)
    });
    let terminal = Terminal::open(&screen);
    let app = App::start(&screen);
    screen.shows_color(BAR, LIGHTBLUE);
    for _opening in 0..2 {
        screen.xdotool("key --delay 0 ctrl+alt+p type --delay 0 xylophone");
        app.focused_page(INBOX).lists("option", &["*xylophone*"]);
        screen.press("Escape");
        terminal.got_no_key();
    }
}

#[test]
fn keys_for_an_inbox_that_cannot_open_reach_no_terminal_and_the_keyboard_comes_back() {
    let screen = connected_screen();
    let (_tab, agent) = screen.sandbox.agent("claude");
    agent.hook(permission("make"));
    let _terminal = Terminal::open(&screen);
    let _app = App::start(&screen);
    screen.shows_color(BAR, LIGHTBLUE);
    screen.has_keyboard(TERMINAL);
    screen.hang_window_manager();
    screen.press("ctrl+alt+p y Return");
    let keys = wait_for("the keyboard to come back", || {
        screen.press("period");
        Some(screen.sandbox.read("keys")).filter(|keys| keys.ends_with('.'))
    });
    assert_eq!(keys.trim_matches('.'), "");
}

#[test]
fn a_suspended_app_does_not_freeze_the_keyboard_and_has_its_shortcuts_again_afterwards() {
    let screen = connected_screen();
    let (_tab, agent) = screen.sandbox.agent("claude");
    agent.hook(permission("make"));
    let _terminal = Terminal::open(&screen);
    let app = App::start(&screen);
    screen.shows_color(BAR, LIGHTBLUE);
    screen.has_keyboard(TERMINAL);
    let pid = Pid::from_child(&app.process.0);
    kill_process(pid, Signal::TSTP).unwrap();
    waitpid(Some(pid), WaitOptions::UNTRACED).unwrap();
    screen.press("ctrl+alt+p period");
    wait_until("the key", || screen.sandbox.read("keys").ends_with('.'));
    kill_process(pid, Signal::CONT).unwrap();
    wait_for("the Inbox", || {
        screen.press("ctrl+alt+p");
        screen.window(INBOX)
    });
}

#[test]
fn the_wheel_and_the_keys_scroll_a_long_list() {
    let screen = connected_screen();
    let tabs: Vec<_> = (0..24).map(|_| screen.sandbox.agent("claude")).collect();
    tabs.iter().for_each(|(_, agent)| agent.hook(prompt("go")));
    tabs[0].1.hook(permission("make"));
    let _terminal = Terminal::open(&screen);
    let app = App::start(&screen);
    let list = open_list(&screen, &app.page(BAR));
    let first_row = list.find("group", "*Permission*");
    first_row.is_in_sight(true);
    list.hover();
    screen.xdotool("click --repeat 5 5");
    first_row.is_in_sight(false);
    screen.xdotool("click --repeat 5 4");
    first_row.is_in_sight(true);
    screen.press("End");
    first_row.is_in_sight(false);
}
