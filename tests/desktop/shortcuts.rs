//! Working through many sessions by keyboard: the global shortcuts and the Inbox's list.

use dotbar_rig::events::*;
use dotbar_rig::{Job, wait_eq, wait_until};
use rustix::fs::{Mode, OFlags};
use rustix::process::Signal;
use rustix::termios::{Action, tcflow};
use serde_json::json;

use crate::harness::*;

const SELECTED: &str = "[aria-selected=true]";

fn open_by_shortcut<'a>(screen: &Screen, app: &'a App) -> Element<'a> {
    screen.press("ctrl+alt+p");
    let inbox = app.focused_page(INBOX);
    inbox.find("combobox", "Find a session").is(":focus:placeholder-shown");
    inbox
}

#[test]
fn seventy_sessions_are_worked_through_by_keyboard() {
    let screen = connected_screen();
    let sessions = Sessions::start(&screen, 70);
    let agents = &sessions.agents;
    agents[5].hook(stop("Done."));
    agents[40].hook(question("Which?"));
    agents[63].hook(permission("make"));
    agents[20].status(&["set", "purple", MARKUP]).ok();
    agents[12].hook(permission("make test"));
    for index in [63, 12, 20, 40, 5, 63] {
        screen.press("ctrl+alt+n");
        sessions.has_in_front(index);
    }
    assert_eq!(agents[5].row()["seen"], true);

    screen.sandbox.status(&["rename", &agents[33].tty, &format!("Émile {MARKUP}")]).ok();
    let inbox = open_by_shortcut(&screen, &sessions.app);
    screen.type_text("<font");
    inbox.lists("option", &["demo-project 21 · Gated · *", "Émile * · Working"]);
    inbox.find("option", "demo-project*").says_literally(MARKUP);
    inbox.find("option", "Émile*").has_color(GREEN).says_literally(MARKUP);
    screen.type_text(" emile");
    screen.press("Return");
    sessions.has_in_front(33);
    wait_eq(|| screen.window(INBOX), None);

    // It opens empty, on the most urgent. Esc gives the keyboard back and goes nowhere.
    open_by_shortcut(&screen, &sessions.app).find("option", "*Allow Bash: make").is(SELECTED).has_color(LIGHTBLUE);
    for (keys, snoozed) in [("Down ctrl+s", 12), ("ctrl+s", 20)] {
        screen.press(keys);
        wait_until("the snooze", || agents[snoozed].row()["snoozed_until"].is_string());
    }
    screen.press("Escape");
    wait_eq(|| screen.window(INBOX), None);
    screen.has_keyboard(TERMINAL);
    sessions.has_in_front(33);
}

#[test]
fn a_shortcut_that_is_taken_is_said_and_another_can_be_set() {
    let screen = connected_screen();
    let sessions = Sessions::start(&screen, 2);
    let bar = sessions.app.page(BAR);
    // Openbox has the second for changing desktops.
    screen.sandbox.configure("[shortcuts]\nnext = 'Ctrl+Alt+J'\nfind = 'Ctrl+Alt+Left'\n");
    bar.find("alert", "Ctrl+Alt+Left is taken. Bind “dotbar find” in your desktop, or see Settings.").is_in_sight(true);
    sessions.agents[0].hook(permission("make"));
    screen.press("Num_Lock ctrl+alt+j");
    sessions.has_in_front(0);
    sessions.app.open(INBOX).lists("option", &["*Permission*", "*Working*"]);
    screen.activate(TERMINAL);
    wait_eq(|| screen.window(INBOX), None);
}

#[test]
fn tmux_gets_its_colour_though_the_paint_fails() {
    let screen = connected_screen();
    let sessions = Sessions::start(&screen, 1);
    let asking = &sessions.agents[0];
    let shell = sessions.tmux.shell(&["split-window", "-t", "main:w0"]);
    let working = shell.start(&screen.sandbox, Job::new(&["claude"]));
    working.hook(prompt("go"));
    asking.hook(permission("make"));
    let color = || sessions.tmux.ask(&asking.tty, "#{@dotbar_color}");
    wait_eq(color, "#00b0f0");
    open_by_shortcut(&screen, &sessions.app).find("option", "*Permission*").is(SELECTED);
    // This stops the pane's output, as Ctrl-S would there.
    let pane =
        rustix::fs::open(format!("/dev/{}", asking.tty), OFlags::WRONLY | OFlags::NOCTTY, Mode::empty()).unwrap();
    tcflow(&pane, Action::OOff).unwrap();
    screen.press("ctrl+s");
    wait_eq(color, "#00c853");
}

#[test]
fn an_action_on_a_stale_row_does_not_reach_the_next_agent_on_its_tty() {
    let screen = connected_screen();
    let sandbox = &screen.sandbox;
    let (tab, first) = sandbox.agent("claude");
    first.hook(permission("make"));
    let sessions = Sessions::start(&screen, 1);
    let inbox = open_by_shortcut(&screen, &sessions.app);
    sessions.agents[0].hook(question("Which?"));
    inbox.find("option", "*Which?");
    screen.type_text("make");
    inbox.lists("option", &["*Allow Bash: make"]);
    // No event tells of a suspended agent, so its row stays until a later tick.
    first.signal(Signal::STOP);
    let second = tab.shell.start(sandbox, Job::new(&["claude"]));
    screen.press("ctrl+s ctrl+a");
    // A snooze that is asked for later shows that the first has been dealt with.
    screen.type_text("which");
    inbox.lists("option", &["*Which?"]);
    screen.press("ctrl+s");
    wait_until("the later snooze", || sessions.agents[0].row()["snoozed_until"].is_string());
    assert_eq!(second.row()["snoozed_until"], json!(null));
}
