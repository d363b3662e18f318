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

const BUSY: &str = r#"{
  "env": {
    "API_KEY": "hunter2",
    "CLAUDE_CODE_DISABLE_TERMINAL_TITLE": "0"
  },
  "permissions": {
    "allow": [
      "Bash(status clear)"
    ],
    "deny": [
      "Bash(rm)"
    ]
  },
  "hooks": {
    "Stop": [
      {"hooks": [{"type": "command", "command": "mine"}]}
    ]
  }
}
"#;

/// Runs `status`, and changes the read-only file as its preview says.
fn follow_by_hand(sandbox: &Sandbox, file: &str, arguments: &[&str]) {
    let outcome = sandbox.status(&[arguments, &["--json"]].concat());
    assert!(!outcome.stdout.contains("hunter2"), "{outcome:#?}");
    let (preview, text) = (serde_json::from_str::<Value>(&outcome.stdout).unwrap(), sandbox.read(file));
    let (mut old, mut new, mut passed) = (text.lines(), Vec::new(), 0);
    for line in preview["by_hand"][0]["diff"].as_array().unwrap() {
        match line.as_str().unwrap().split_at(1) {
            ("@", header) => {
                let start: usize = header[3..].split([',', ' ']).next().unwrap().parse().unwrap();
                new.extend(old.by_ref().take(start - 1 - passed));
                passed = start - 1;
            }
            ("+", added) => new.push(added),
            (sign, shown) => {
                let present = old.next().unwrap();
                assert!(shown == present || present.contains("hunter2"), "{shown} stands for {present}");
                new.extend((sign == " ").then_some(present));
                passed += 1;
            }
        }
    }
    let path = sandbox.home.join(file);
    set_mode(&path, 0o644);
    fs::write(&path, new.into_iter().chain(old).flat_map(|line| [line, "\n"]).collect::<String>()).unwrap();
    set_mode(&path, 0o444);
}

#[test]
fn the_lines_to_add_by_hand_give_what_install_would_have_written() {
    let [by_hand, writable] = [0o444, 0o644].map(|mode| {
        let sandbox = with_claude("2.1.358");
        set_mode(&sandbox.write(SETTINGS, BUSY), mode);
        sandbox
    });
    follow_by_hand(&by_hand, SETTINGS, &["install", "claude", "--dry-run"]);
    install(&writable, &[]);
    assert_eq!(by_hand.read(SETTINGS), writable.read(SETTINGS));
}

#[test]
fn what_was_added_by_hand_is_all_taken_out_again() {
    let plain = "{\n  \"a\": 1\n}\n";
    // A dry run records nothing, like an install on another machine that shares the file.
    for (agent, file, theirs, consent) in [
        ("claude", SETTINGS, BUSY, "--yes"),
        ("claude", SETTINGS, plain, "--dry-run"),
        ("codex", ".codex/config.toml", "model = 'large'\n", "--yes"),
    ] {
        for (installs_again, stays_read_only) in [(true, true), (true, false), (false, true)] {
            let sandbox = with_claude("2.1.358");
            let path = sandbox.write(file, theirs);
            set_mode(&path, 0o444);
            follow_by_hand(&sandbox, file, &["install", agent, consent]);
            installs_again.then(|| sandbox.status(&["install", agent, "--yes"]).ok());
            match stays_read_only {
                true => follow_by_hand(&sandbox, file, &["uninstall", "--yes"]),
                false => set_mode(&path, 0o644),
            }
            sandbox.status(&["uninstall", "--yes"]).ok();
            assert_eq!(sandbox.read(file), theirs);
            assert!(!sandbox.home.join(".local/share/dotbar").exists());
        }
    }
}

#[test]
fn a_rule_that_cannot_be_taken_out_fails_until_it_is_gone() {
    let sandbox = with_claude("2.1.358");
    install(&sandbox, &[]);
    let path = sandbox.home.join(SETTINGS);
    set_mode(&path, 0o444);
    sandbox.status(&["install", "--yes", "--no-permission"]).refused("settings.json is read-only");
    sandbox.status(&["install", "--yes"]).refused("settings.json is read-only");
    set_mode(&path, 0o644);
    install(&sandbox, &[]);
    assert!(settings(&sandbox)["permissions"].is_null());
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
    outcome.refused("is read-only; make the changes shown");
    assert!(doctor_says(&sandbox, "in place in ~/.gemini") && doctor_says(&sandbox, "not connected"));

    assert_eq!(preview["by_hand"][0]["path"], "~/.claude/settings.json");
    follow_by_hand(&sandbox, SETTINGS, &["install", "claude", "--dry-run"]);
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
    let outcome = sandbox.status(&["install", "codex", "--yes"]);
    let said = &outcome.stdout;
    assert!(said.contains("+terminal_title = []") && said.contains("Connected: Codex"), "{said}");
    outcome.refused("config.toml is read-only");
    assert_eq!(sandbox.read(".codex/config.toml"), "model = 'large'\n");
}

#[test]
fn one_agents_broken_file_does_not_keep_the_others_out() {
    let sandbox = with_claude("2.1.358");
    sandbox.write(SETTINGS, "{\n  oops");
    sandbox.status(&["install", "claude", "gemini", "--yes"]).refused("line 2");
    assert!(doctor_says(&sandbox, "in place in ~/.gemini") && !sandbox.home.join(".claude/skills").exists());
}
