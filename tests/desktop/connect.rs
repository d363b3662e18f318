//! The bar's offers to connect and to repair, and the Connect window that they open.

use dotbar_rig::{wait_eq, wait_until};

use crate::harness::*;

#[test]
fn the_first_run_paints_nothing_until_the_user_connects() {
    let screen = Screen::start();
    let sandbox = &screen.sandbox;
    let (tab, _agent) = sandbox.agent("claude");
    let app = App::start(&screen);
    let bar = app.page(BAR);
    bar.find("group", "Offer").says("Claude Code found").find("button", "Connect…").click();
    let window = app.page(CONNECT);
    window.find("heading", "Connect Claude Code");
    window.says("Uninstall, in Settings, takes it all back.").lacks("checkbox", "Start at login");
    window.find("button", "Tabs to colour").press("Down");
    window.find("summary", "Details").click();
    window.says("colour those that need you");
    window.find("region", "What will change").find("heading", "~/.claude/settings.json");
    window.find("checkbox", "Start at login").is(":checked");
    assert_eq!((tab.read().as_str(), sandbox.read(".claude/settings.json").as_str()), ("", ""));

    window.find("button", "Connect").click();
    window.find("heading", "✓ Claude Code is connected");
    window.says("1 running session").says("Ctrl+Alt+N").says("Ctrl+Alt+P").says("Asks a question");
    window.find("button", "Done").click();
    wait_eq(|| screen.window(CONNECT), None);
    assert!(sandbox.read(".claude/settings.json").contains("hook claude"));
    assert!(sandbox.read(".claude/settings.json").contains("notifications_disabled"));
    assert!(sandbox.read(".config/dotbar/config.toml").contains(r#"tabs = "needs""#));
    assert!(!sandbox.read(".claude/settings.json").contains("--wait"));
    assert!(sandbox.read(".config/autostart/dotbar.desktop").contains("Exec="));
    assert!(sandbox.home.join(".local/share/dotbar/bin/status").exists());
    wait_eq(|| tab.shows("window"), "⚪ demo-project · not connected");
    bar.lacks("group", "Offer");
    wait_until("the bar to shrink", || is_collapsed(screen.rect(BAR)));

    // Another program rewrites the settings, and the bar offers to put the hooks back.
    sandbox.write(".claude/settings.json", "{}");
    bar.find("group", "Offer").says("Claude Code lost Dotbar's hooks").find("button", "Repair…").is_in_sight(true);
}

#[test]
fn answers_are_a_choice_whose_preview_tells_of_codex_and_whose_wiring_is_repaired() {
    let screen = Screen::start();
    let sandbox = &screen.sandbox;
    sandbox.write(".claude/settings.json", "{}");
    sandbox.write(".codex/config.toml", "");
    let _started_before = sandbox.agent("codex");
    let app = App::start(&screen);
    let bar = app.page(BAR);
    bar.find("button", "Connect…").click();
    let window = app.page(CONNECT);
    window.find("heading", "Connect Claude Code and Codex");
    window.hides("name Dotbar");
    window.find("checkbox", "Answer from the Inbox").is(":not(:checked)").click();
    window.says("Codex will name Dotbar in its requests");
    window.find("region", "What will change").says("wait for your answer in the Inbox");
    window.find("button", "Connect").click();
    window.says("before the hooks were there: demo-project (Codex)").find("button", "Done").click();
    wait_eq(|| screen.window(CONNECT), None);
    assert!(sandbox.read(".claude/settings.json").contains("--wait"));
    bar.lacks("group", "Offer");

    let plugin = sandbox.home.join(".claude/skills/dotbar/hooks/register.js");
    std::fs::remove_file(&plugin).unwrap();
    bar.find("button", "Repair…").click();
    let window = app.page(CONNECT);
    window.find("checkbox", "Answer from the Inbox").is(":checked");
    window.find("button", "Connect").is(":enabled").click();
    bar.lacks("group", "Offer");
    assert!(plugin.exists());
}

#[test]
fn a_repair_applies_only_what_it_showed_and_keeps_the_earlier_choices() {
    let screen = Screen::start();
    let sandbox = &screen.sandbox;
    sandbox.status(&["install", "claude", "--yes", "--no-skill", "--no-permission"]).ok();
    sandbox.write(".claude/settings.json", "{}");
    let app = App::start(&screen);
    let bar = app.page(BAR);
    bar.find("button", "Repair…").click();
    let window = app.page(CONNECT);
    window.find("heading", "Connect Claude Code");
    window.find("summary", "Details").click();
    for declined in ["Start at login", "Teach agents to say why they stop", "Allow status set without a dialog"] {
        window.find("checkbox", declined).is(":not(:checked)");
    }

    sandbox.write(".gemini/settings.json", "{}");
    window.find("button", "Connect").click();
    window.find("alert", "something changed after the preview*");
    window.find("heading", "Connect Claude Code and Gemini CLI");
    assert_eq!([".claude", ".gemini"].map(|folder| sandbox.read(format!("{folder}/settings.json"))), ["{}"; 2]);

    window.find("button", "Connect").press("Return");
    window.find("button", "Done").is(":focus");
    screen.press("Return");
    wait_eq(|| screen.window(CONNECT), None);
    assert!(sandbox.read(".gemini/settings.json").contains("hook gemini"));
    let settings = sandbox.read(".claude/settings.json");
    assert!(settings.contains("hook claude") && !settings.contains("permissions"), "{settings}");
    let unwanted = [".claude/skills", ".config/autostart/dotbar.desktop"];
    assert_eq!(unwanted.map(|path| sandbox.home.join(path).exists()), [false; 2]);
    bar.lacks("group", "Offer");
}

#[test]
fn an_earlier_releases_install_is_offered_an_update_that_gives_claude_its_titles_back() {
    let screen = Screen::start();
    let sandbox = &screen.sandbox;
    let release = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/releases/0.1.0/install");
    for (from, to) in [
        ("install.json", ".local/share/dotbar/"),
        ("changes.json", ".local/share/dotbar/"),
        ("claude/settings.json", "."),
    ] {
        let text = std::fs::read_to_string(release.join(from)).unwrap();
        sandbox.write(format!("{to}{from}"), text.replace("/sandbox", sandbox.root.to_str().unwrap()));
    }
    let app = App::start(&screen);
    let bar = app.page(BAR);
    bar.find("group", "Offer").says("Claude Code: Dotbar's setup is outdated").find("button", "Update…").click();
    let window = app.page(CONNECT);
    window.find("summary", "Details").click();
    window.find("region", "What will change").says("Take out what an earlier install put in");
    window.find("button", "Connect").click();
    bar.lacks("group", "Offer");
    assert!(sandbox.read(".claude/settings.json").contains(r#"TITLE": "0""#));
}
