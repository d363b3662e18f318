//! The panel's Settings page.

use dotbar_rig::wait_eq;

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
    panel.find("checkbox", "Pulse the dots that need you").is(":checked").press("space");
    wait_eq(|| sandbox.read(".config/dotbar/config.toml"), "# mine\n[bar]\npulse = false # why\n");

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
