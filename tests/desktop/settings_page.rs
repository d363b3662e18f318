//! The panel's Settings page.

use dotbar_rig::events::permission;
use dotbar_rig::{wait_eq, wait_until};

use crate::harness::*;

const CLAUDE_SETTINGS: &str = ".claude/settings.json";

#[test]
fn a_setting_is_saved_and_an_agent_is_disconnected_by_keyboard() {
    let screen = connected_screen();
    let sandbox = &screen.sandbox;
    sandbox.configure("# mine\n[bar]\npulse = true # why\n");
    let sessions = Sessions::start(&screen, 1);
    let panel = sessions.app.open(PANEL);
    panel.find("option", "*Working");
    screen.press("ctrl+5");
    panel.says("the hooks are in place in ~/.claude");
    panel.lacks("option", "*");
    panel.find("button", "Bar and tabs").press("Return");
    panel.find("checkbox", "Pulse the dots that need you").is(":checked").press("space");
    wait_eq(|| sandbox.read(".config/dotbar/config.toml"), "# mine\n[bar]\npulse = false # why\n");

    panel.find("button", "Agents").press("Return");
    panel.find("button", "Disconnect Claude Code").press("Return");
    let dialog = panel.find("dialog", "Disconnect Claude Code?");
    dialog.find("heading", "~/.claude/settings.json");
    dialog.find("button", "Cancel").is(":focus");
    assert!(sandbox.read(CLAUDE_SETTINGS).contains("hook claude"));
    dialog.find("button", "Disconnect").press("Return");
    panel.says("Claude Code not connected").find("button", "Connect Claude Code");
    assert!(!sandbox.read(CLAUDE_SETTINGS).contains("hook claude"));
    screen.press("ctrl+w");
    wait_eq(|| screen.window(PANEL), None);
}

#[test]
fn repair_puts_lost_hooks_back_once_the_user_agrees_and_keeps_their_settings() {
    let screen = connected_screen();
    let sandbox = &screen.sandbox;
    let rewritten = r#"{"model": "mine"}"#;
    sandbox.write(CLAUDE_SETTINGS, rewritten);
    let app = App::start(&screen);
    let bar = app.page(BAR);
    bar.find("group", "Offer").says("Claude Code lost Dotbar's hooks");
    let panel = app.open(PANEL);
    panel.find("button", "Settings").click();
    panel.says("~/.claude/settings.json lacks Dotbar's hook for every event");
    let answer = |button| {
        panel.find("button", "Repair Claude Code").click();
        let dialog = panel.find("dialog", "Repair Claude Code?");
        dialog.find("heading", "~/.claude/settings.json");
        assert_eq!(sandbox.read(CLAUDE_SETTINGS), rewritten);
        dialog.find("button", button).click();
        panel.lacks("dialog", "*");
    };
    // The second look at the file shows that Cancel changed nothing.
    answer("Cancel");
    answer("Repair");

    panel.says("the hooks are in place in ~/.claude").lacks("button", "Repair Claude Code");
    let settings = sandbox.read(CLAUDE_SETTINGS);
    assert!(settings.contains("hook claude") && settings.contains(r#""model": "mine""#), "{settings}");
    bar.lacks("group", "Offer");
}

#[test]
fn answers_are_turned_on_and_off_after_a_preview_and_connect_no_other_agent() {
    let screen = connected_screen();
    let sandbox = &screen.sandbox;
    sandbox.write(".gemini/settings.json", "{}");
    let without = sandbox.read(CLAUDE_SETTINGS);
    let app = App::start(&screen);
    app.page(BAR);
    let panel = app.open(PANEL);
    panel.find("button", "Settings").click();
    let turn = |verb: &str, note| {
        let before = sandbox.read(CLAUDE_SETTINGS);
        panel.find("button", &format!("{verb} answers")).click();
        let dialog = panel.find("dialog", &format!("{verb} answers?"));
        dialog.says(note).find("heading", "~/.claude/settings.json");
        assert_eq!(sandbox.read(CLAUDE_SETTINGS), before);
        dialog.find("button", verb).press("Return");
    };
    turn("Turn on", "Answers will be on for Claude Code");
    panel.says("On for Claude Code.");
    assert!(sandbox.read(CLAUDE_SETTINGS).contains("--wait"));
    turn("Turn off", "Answers will be off for Claude Code");
    panel.find("button", "Turn on answers").is(":focus");
    assert_eq!([sandbox.read(CLAUDE_SETTINGS), sandbox.read(".gemini/settings.json")], [without, "{}".to_owned()]);
}

#[test]
fn a_shortcut_is_recorded_and_the_network_shows_once_it_is_asked_for() {
    let screen = connected_screen();
    let (sandbox, sessions) = (&screen.sandbox, Sessions::start(&screen, 2));
    sessions.agents[1].hook(permission("make"));
    let panel = sessions.app.open(PANEL);
    panel.find("button", "Settings").click();
    panel.find("button", "Shortcuts").click();
    let record = |label, keys, saved: &str| {
        let recorder = panel.find("button", label);
        recorder.click();
        recorder.says("Press the keys");
        screen.press(keys);
        wait_until(saved, || sandbox.read(".config/dotbar/config.toml").contains(saved));
        recorder
            .is("[aria-pressed=false]")
            .says(saved.split('"').nth(1).filter(|keys| !keys.is_empty()).unwrap_or("Off"));
    };
    record("Open the Inbox", "BackSpace", r#"find = """#);
    // A plain letter is no shortcut, and one that Dotbar holds reaches the page like any other.
    record("Go back after a jump", "x ctrl+alt+n", r#"back = "Ctrl+Alt+N""#);
    record("Go to the next session that needs you", "ctrl+alt+j", r#"next = "Ctrl+Alt+J""#);

    panel.lacks("button", "Network");
    panel.find("button", "Proxies").click();
    panel.lacks("form", "*");
    panel.find("button", "Set up").click();
    panel.find("form", "New proxy");
    panel.find("button", "Network");
    screen.press("ctrl+alt+j");
    sessions.has_in_front(1);
}
