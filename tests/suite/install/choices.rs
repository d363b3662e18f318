//! What was chosen or installed earlier stands.

use std::fs;
use std::time::{Duration, SystemTime};

use super::*;

fn has_parts(sandbox: &Sandbox) -> [bool; 2] {
    [sandbox.home.join(".claude/skills").exists(), settings(sandbox)["permissions"].is_object()]
}

#[test]
fn a_part_that_was_turned_down_stays_out_until_it_is_asked_for() {
    let sandbox = with_claude("2.1.358");
    install(&sandbox, &["--no-permission", "--no-skill"]);
    assert!(install(&sandbox, &[]).contains("`--skill` adds it"));
    assert_eq!(has_parts(&sandbox), [false, false]);
    sandbox.status(&["uninstall", "claude", "--yes"]).ok();
    sandbox.run(Job::status(&["install", "claude", "gemini"]).stdin("c\n\n\n\n\nn\ny\n")).ok();
    assert_eq!(has_parts(&sandbox), [false, false]);
    assert!(!sandbox.home.join(".gemini/policies").exists());

    install(&sandbox, &["--permission"]);
    sandbox.write(SETTINGS, "{}");
    sandbox.status(&["install", "--yes"]).ok();
    assert_eq!(has_parts(&sandbox), [false, true]);
    assert!(!sandbox.home.join(".gemini/policies").exists());
}

#[test]
fn a_disconnected_agent_stays_so_until_it_is_named() {
    let sandbox = with_claude("2.1.358");
    sandbox.status(&["install", "claude", "gemini", "--yes"]).ok();
    sandbox.status(&["uninstall", "claude", "--yes"]).ok();
    assert!(sandbox.status(&["install", "--yes"]).ok().contains("until `status install claude`"));
    assert_eq!(sandbox.read(SETTINGS), "");
    install(&sandbox, &[]);
    assert!(sandbox.status(&["install", "--yes"]).ok().contains("Connected: Claude Code, Gemini CLI"));
}

#[test]
fn a_profile_is_not_taken_up_by_a_later_install() {
    let sandbox = with_claude("2.1.358");
    sandbox.write(".local/state/abrams-terminal-status/ttys001.json", "");
    install(&sandbox, &["--no-profile"]);
    install(&sandbox, &[]);
    sandbox.run(Job::status(&["install", "--yes"]).with("DOTBAR_PROFILE", "terminal-status")).ok();
    assert_eq!(sandbox.status(&["config", "--json"]).json()["settings"]["profile"], "");
}

#[test]
fn the_hooks_copy_is_renewed_but_never_by_an_older_program() {
    let sandbox = with_claude("2.1.358");
    install(&sandbox, &[]);
    let (past, future) = (SystemTime::UNIX_EPOCH, SystemTime::now() + Duration::from_secs(60));
    let this = env!("CARGO_PKG_VERSION");
    for (release, built, stays) in
        [("0.0.9", future, false), (this, past, false), (this, future, true), ("99.0.0", past, true)]
    {
        let script = format!("#!/bin/sh\necho status {release}\n");
        fs::File::open(sandbox.write_script(PROGRAM, &script)).unwrap().set_modified(built).unwrap();
        let (tab, _agent) = sandbox.agent("claude");
        let _watch = sandbox.watch();
        wait_until("the supervisor's first paint", || tab.shows("tab") != "-");
        assert_eq!(fs::read(sandbox.home.join(PROGRAM)).unwrap() == script.as_bytes(), stays, "{release}");
    }
    sandbox.status(&["install", "--yes"]).refused("99.0.0, which is newer");
    assert!(sandbox.read(PROGRAM).contains("99.0.0"));
}

#[test]
fn a_damaged_list_of_changes_is_not_written_over() {
    let sandbox = with_claude("2.1.358");
    install(&sandbox, &[]);
    let ledger = ".local/share/dotbar/changes.json";
    sandbox.write(ledger, sandbox.read(ledger) + ",");
    let before = sandbox.files();
    ["install", "uninstall"]
        .iter()
        .for_each(|verb| sandbox.status(&[verb, "--yes"]).refused("changes.json is damaged"));
    assert!(sandbox.files() == before);
}

#[test]
fn a_choice_that_cannot_be_carried_out_fails() {
    let sandbox = Sandbox::default();
    sandbox.status(&["install", "gemini", "--yes"]).ok();
    let policy = ".gemini/policies/dotbar.toml";
    sandbox.write(policy, sandbox.read(policy) + "# mine\n");
    sandbox.status(&["install", "gemini", "--yes", "--no-permission"]).refused("dotbar.toml was changed since");
    sandbox.write(".local/bin/status", "another program");
    sandbox.status(&["install", "gemini", "--yes", "--link"]).refused("already a `status`");
}

#[test]
fn claudes_own_notifications_are_turned_off_if_asked_unless_the_user_chose_a_way() {
    let sandbox = with_claude("2.1.358");
    let channel_after = |flags: &[&str]| {
        install(&sandbox, flags);
        settings(&sandbox)["preferredNotifChannel"].as_str().unwrap_or("none").to_owned()
    };
    let channels = [&[][..], &["--quiet-agents"], &[], &["--no-quiet-agents"]].map(channel_after);
    assert_eq!(channels, ["none", "notifications_disabled", "notifications_disabled", "none"]);
    sandbox.write(SETTINGS, r#"{"preferredNotifChannel": "terminal_bell"}"#);
    assert_eq!(channel_after(&["--quiet-agents"]), "terminal_bell");
}

#[test]
fn uninstalling_names_every_folder_that_stays() {
    let sandbox = with_claude("2.1.358");
    install(&sandbox, &["--tabs", "needs"]);
    let (_tab, agent) = sandbox.agent("claude");
    agent.hook(dotbar_rig::events::prompt("go"));
    sandbox.write(".claude/projects/p/a1.jsonl", r#"{"type": "user", "cwd": "/", "message": {"content": "hi"}}"#);
    [&["snapshot", "save", "desk"][..], &["sessions"]].iter().for_each(|verb| drop(sandbox.status(verb).ok()));
    let said = sandbox.status(&["uninstall", "--yes"]).ok();
    let named = Vec::from_iter(
        said.split_whitespace().filter_map(|word| word.trim_end_matches([',', '.', ';']).strip_prefix("~/")),
    );
    let left = Vec::from_iter(sandbox.files().into_keys().filter(|path| !path.starts_with(".claude/")));
    assert!(
        left.len() > 2 && left.iter().all(|path| named.iter().any(|folder| path.starts_with(folder))),
        "{said}{left:?}"
    );
}
