//! The ways into the Inbox's window and out of it.

use dotbar_rig::events::*;
use dotbar_rig::wait_eq;

use crate::harness::*;
use crate::xterm::xterm;

#[test]
fn escape_returns_to_where_the_user_was_and_after_a_jump_one_key_does() {
    let screen = connected_screen();
    let sessions = Sessions::start(&screen, 2);
    sessions.agents[1].hook(permission("make"));
    let editor = xterm(&screen);
    let is_back = || {
        wait_eq(|| screen.xdotool("getactivewindow"), editor.window.as_str());
        wait_eq(|| sessions.tmux.run(&["display", "-p", "#{window_name}"]), "shell");
    };
    let leave_with = |key| {
        screen.press("ctrl+alt+p");
        sessions.app.focused_page(INBOX).find("option", "*make*").is("[aria-selected=true]");
        wait_eq(|| screen.rect(INBOX), Rect { x: 160, y: 130, width: 960, height: 540 });
        screen.press(key);
        wait_eq(|| screen.window(INBOX), None);
    };
    leave_with("Escape");
    is_back();

    leave_with("Return");
    sessions.has_in_front(1);
    screen.has_keyboard(TERMINAL);
    screen.press("ctrl+alt+b");
    is_back();
}

#[test]
fn a_row_of_the_bar_opens_its_card_without_a_jump() {
    let screen = connected_screen();
    let sessions = Sessions::start(&screen, 2);
    sessions.agents[0].hook(permission("make"));
    sessions.agents[1].hook(question("Which?"));
    let bar = sessions.app.page(BAR);
    bar.find("button", "2 need you").click();
    let row = bar.find("region", "Session list").find("group", "*Which?");
    row.hover();
    row.find("button", "Open card").click();
    sessions.app.focused_page(INBOX).find("option", "*Which?*").is("[aria-selected=true]");
    screen.press("Escape");
    screen.has_keyboard(TERMINAL);
    assert_eq!(sessions.tmux.run(&["display", "-p", "#{window_name}"]), "shell");
}
