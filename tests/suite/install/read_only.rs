//! One file that cannot be changed stops nothing else.

use std::fs;
use std::path::Path;

use super::*;

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

fn doctor_says(sandbox: &Sandbox, words: &str) -> bool {
    sandbox.status(&["doctor"]).stdout.contains(words)
}

#[test]
fn a_link_into_a_read_only_folder_gets_lines_to_add_by_hand_and_the_others_are_connected() {
    let sandbox = with_claude("2.1.358");
    let theirs = sandbox.write("store/claude.json", "{\n  \"a\": 1\n}\n");
    fs::create_dir(sandbox.home.join(".claude")).unwrap();
    symlink(&theirs, sandbox.home.join(SETTINGS)).unwrap();
    set_mode(theirs.parent().unwrap(), 0o555);
    let preview = sandbox.status(&["install", "claude", "--dry-run", "--json"]).json();
    let outcome = sandbox.status(&["install", "claude", "gemini", "--yes"]);
    assert!(
        outcome.stdout.contains("Connected: Gemini CLI.") && outcome.stdout.contains("hook claude"),
        "{outcome:#?}"
    );
    outcome.refused("is read-only; add the lines shown");
    assert!(doctor_says(&sandbox, "in place in ~/.gemini") && doctor_says(&sandbox, "not connected"));

    assert_eq!(preview["by_hand"][0]["path"], "~/.claude/settings.json");
    let lines = preview["by_hand"][0]["diff"].as_array().unwrap().iter();
    let added: String = lines.map(|line| line.as_str().unwrap().strip_prefix('+').unwrap()).collect();
    fs::write(&theirs, format!("{{\"a\": 1,{added}}}")).unwrap();
    assert!(!install(&sandbox, &[]).contains("read-only") && doctor_says(&sandbox, "in place in ~/.claude"));
    set_mode(theirs.parent().unwrap(), 0o755);
}

#[test]
fn a_file_of_mode_0444_is_neither_wired_nor_unwired() {
    let sandbox = with_claude("2.1.358");
    let path = sandbox.write(SETTINGS, THEIRS);
    set_mode(&path, 0o444);
    sandbox.status(&["install", "claude", "--yes"]).refused("read-only");
    assert_eq!(sandbox.read(SETTINGS), THEIRS);

    set_mode(&path, 0o644);
    sandbox.status(&["install", "claude", "gemini", "--yes"]).ok();
    let wired = sandbox.read(SETTINGS);
    set_mode(&path, 0o444);
    sandbox.status(&["uninstall", "--yes"]).refused("read-only");
    assert_eq!(sandbox.read(SETTINGS), wired);
    assert!(!sandbox.home.join(".gemini").exists() && !sandbox.home.join(PROGRAM).exists());
    set_mode(&path, 0o644);
    sandbox.status(&["uninstall", "--yes"]).ok();
    assert_eq!(sandbox.read(SETTINGS), THEIRS);
    assert!(!sandbox.home.join(".local/share/dotbar").exists());
}

#[test]
fn a_read_only_file_that_holds_no_hooks_does_not_keep_its_agent_out() {
    let sandbox = Sandbox::default();
    set_mode(&sandbox.write(".codex/config.toml", "model = 'large'\n"), 0o444);
    let said = sandbox.status(&["install", "codex", "--yes"]).ok();
    assert!(said.contains("+ terminal_title = []") && said.contains("Connected: Codex"), "{said}");
    assert_eq!(sandbox.read(".codex/config.toml"), "model = 'large'\n");
}

#[test]
fn one_agents_broken_file_does_not_keep_the_others_out() {
    let sandbox = with_claude("2.1.358");
    sandbox.write(SETTINGS, "{\n  oops");
    sandbox.status(&["install", "claude", "gemini", "--yes"]).refused("line 2");
    assert!(doctor_says(&sandbox, "in place in ~/.gemini") && !sandbox.home.join(".claude/skills").exists());
}
