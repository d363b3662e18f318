//! `status install` and `status uninstall`.

mod answers;
mod choices;
mod codex;
mod places;
mod races;
mod read_only;

use std::os::unix::fs::{PermissionsExt, symlink};

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox, wait_eq, wait_until};
use serde_json::Value;

use crate::{fields, iterm};

const SETTINGS: &str = ".claude/settings.json";
const PROGRAM: &str = ".local/share/dotbar/bin/status";
const THEIRS: &str = "\u{feff}{\r\n\t// mine\r\n\t\"theme\": \"dark\",\r\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"~/.config/iterm2/cc-status\"}]}]},\r\n\t\"env\": {\"CLAUDE_CODE_DISABLE_TERMINAL_TITLE\": \"0\"} // last\r\n}";

/// With a Claude Code that says it is this release.
fn with_claude(release: &str) -> Sandbox {
    let sandbox = iterm();
    sandbox.program("claude", &format!("echo '{release} (Claude Code)'"));
    sandbox
}

fn install(sandbox: &Sandbox, flags: &[&str]) -> String {
    sandbox.status(&[&["install", "claude", "--yes"], flags].concat()).ok()
}

fn settings(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.read(SETTINGS)).unwrap()
}

fn hook_line(sandbox: &Sandbox) -> Job {
    Job::shell(settings(sandbox)["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().unwrap())
}

#[test]
fn a_linked_file_keeps_its_link_mode_and_every_byte() {
    let sandbox = with_claude("2.1.358");
    let real = sandbox.write("dotfiles/claude.json", THEIRS);
    std::fs::set_permissions(&real, std::fs::Permissions::from_mode(0o640)).unwrap();
    std::fs::create_dir(sandbox.home.join(".claude")).unwrap();
    symlink("../dotfiles/claude.json", sandbox.home.join(SETTINGS)).unwrap();
    let before = sandbox.files();

    install(&sandbox, &["--link"]);
    let (once, text) = (sandbox.files(), sandbox.read(&real));
    assert!(
        text.starts_with("\u{feff}{\r\n\t// mine\r\n\t\"theme\"")
            && text.contains("cc-status")
            && text.contains("hook claude"),
        "{text}"
    );
    assert!(text.contains(r#"TITLE": "0"}, // last"#) && !text.replace("\r\n", "").contains('\n'), "{text}");
    assert!(sandbox.home.join(SETTINGS).is_symlink() && real.metadata().unwrap().permissions().mode() & 0o777 == 0o640);
    assert!(install(&sandbox, &["--link"]).contains("No file needs changing"));
    assert!(sandbox.files() == once);

    assert!(sandbox.status(&["uninstall", "--yes"]).ok().contains("Your data is left in ~/.local/state/dotbar"));
    let mut after = sandbox.files();
    after.retain(|path, _| !path.starts_with(".local/state/dotbar/"));
    assert!(after == before, "{:?}", after.keys());
    assert!(!sandbox.home.join(".claude/skills").exists());
}

#[test]
fn it_shows_what_it_will_do_and_changes_nothing_without_a_yes() {
    let sandbox = with_claude("2.1.358");
    sandbox.write(SETTINGS, "{\"env\": {\"API_KEY\": \"hunter2\"}}");
    let before = sandbox.files();
    let preview = sandbox.status(&["install", "--dry-run"]).ok();
    for words in [
        "~/.claude/settings.json",
        "hook claude",
        "what the agent is doing",
        "will be replaced",
        "titles only",
        "skill",
        "Bash(status set:*)",
    ] {
        assert!(preview.contains(words), "{words}: {preview}");
    }
    assert!(!preview.contains("hunter2"));
    for answer in ["", "n\n"] {
        assert_eq!(sandbox.run(Job::status(&["install"]).stdin(answer)).code, 1);
    }
    assert!(sandbox.files() == before);
    sandbox.run(Job::status(&["install"]).stdin("c\ny\nn\nn\n\nn\ny\n")).ok();
    assert!(
        settings(&sandbox)["hooks"].is_object()
            && settings(&sandbox)["permissions"].is_null()
            && !sandbox.home.join(".claude/skills").exists()
    );
}

#[test]
fn any_line_ending_is_previewed_and_comes_back() {
    for newline in ["\n", "\r\n", "\r"] {
        let (sandbox, text) = (with_claude("2.1.358"), "{\n  \"a\": 1\n}\n".replace('\n', newline));
        sandbox.write(SETTINGS, &text);
        assert!(install(&sandbox, &[]).contains("\n  +   \"hooks\": {\n"));
        sandbox.status(&["uninstall", "--yes"]).ok();
        assert_eq!(sandbox.read(SETTINGS), text);
    }
}

#[test]
fn titles_only_leaves_the_colour_alone() {
    let sandbox = with_claude("2.1.358");
    sandbox.run(Job::status(&["install", "claude"]).stdin("t\n")).ok();
    let (tab, agent) = sandbox.agent("claude");
    agent.hook(permission("make"));
    assert_eq!(tab.shows("tab"), "🔵✦ demo-project · Allow Bash");
    sandbox.status(&["uninstall", "--yes"]).ok();
    assert_eq!([tab.shows("tab"), tab.shows("colour"), tab.shows("badge")], ["", "-", "-"]);
}

#[test]
fn a_file_that_cannot_be_parsed_is_refused_by_line_and_nothing_is_written() {
    let sandbox = with_claude("2.1.358");
    for (broken, cause) in
        [(&b"{\n  \"a\": 1,\n  \"b\": oops\n}"[..], "line 3"), (b"{\n\"a\": \"\xff\"}", "line 2"), (b"[]", "line 1")]
    {
        sandbox.write(SETTINGS, broken);
        sandbox.status(&["install", "claude", "--yes"]).refused(cause);
        assert_eq!(sandbox.files().into_values().collect::<Vec<_>>(), [broken]);
    }
}

#[test]
fn the_installed_line_works_and_is_silent_without_a_working_program() {
    let sandbox = with_claude("2.1.358");
    install(&sandbox, &[]);
    let (_tab, agent) = sandbox.agent("claude");
    assert_eq!(fields(&agent.row(), "activity color variant"), "unknown|none|");
    let call = || agent.run(hook_line(&sandbox).stdin(stop(&"x".repeat(300_000)))).silent();
    call();
    assert_eq!(agent.row()["activity"], "done");
    std::fs::remove_file(sandbox.home.join(PROGRAM)).unwrap();
    call();
    sandbox.write_script(PROGRAM, "\u{7f}ELF\0\0\0 for another machine");
    call();
}

#[test]
fn an_event_is_registered_only_for_a_release_that_knows_it() {
    let sandbox = with_claude("2.1.358");
    let has = || {
        ["Stop", "PermissionRequest", "StopFailure", "Interrupt"]
            .map(|event| settings(&sandbox)["hooks"][event].is_array())
    };
    for (release, wanted) in
        [("2.1.358", [true; 4]), ("2.1.292", [true, true, true, false]), ("2.0.30", [true, false, false, false])]
    {
        sandbox.program("claude", &format!("echo {release}"));
        install(&sandbox, &[]);
        assert_eq!(has(), wanted, "{release}");
    }
    sandbox.status(&["uninstall", "claude", "--yes"]).ok();
    assert!(!sandbox.home.join(".claude").exists() && sandbox.home.join(PROGRAM).exists());
}

#[test]
fn a_program_with_no_variables_finds_the_folders_and_the_profile() {
    let sandbox = with_claude("2.1.358");
    let job = Job::status(&["install", "claude", "--yes"]).with("XDG_STATE_HOME", sandbox.home.join("s").display());
    sandbox.run(job.with("XDG_CONFIG_HOME", sandbox.home.join("c").display())).ok();
    sandbox.write("c/dotbar/config.toml", "");
    let config = || sandbox.status(&["config", "--json"]).json();
    assert_eq!(
        fields(&config(), "path state_folder"),
        format!("{0}/c/dotbar/config.toml|{0}/s/dotbar", sandbox.home.display())
    );

    sandbox.write(".local/state/abrams-terminal-status/ttys001.json", "");
    install(&sandbox, &["--no-profile"]);
    assert_eq!(config()["settings"]["profile"], "");
    assert!(install(&sandbox, &["--profile"]).contains("terminal-status"));
    assert_eq!(config()["settings"]["labels"]["lightblue"], "NEEDS STEVE");
}

#[test]
fn uninstall_resets_the_tabs_and_a_running_supervisor_paints_no_more() {
    let sandbox = with_claude("2.1.358");
    sandbox.configure("backfill.seconds = 0.1");
    install(&sandbox, &[]);
    let login_item = sandbox.write(dotbar_engine::install::login::path(&sandbox.home), "");
    let (tab, agent) = sandbox.agent("claude");
    agent.hook(permission("make"));
    let _watch = sandbox.watch();
    let beat = || {
        tab.read();
        sandbox.read(sandbox.state().join("heartbeat/latest.json"))
    };
    wait_until("a backfill", || beat().contains("\"painted\": 1"));
    sandbox.status(&["uninstall", "--yes"]).ok();
    wait_eq(|| beat().contains("\"skipped\": 1"), true);
    assert_eq!([tab.shows("colour"), tab.shows("tab")], ["default", ""]);
    assert!(!login_item.exists() && !sandbox.home.join(".local/share/dotbar").exists());
}

#[test]
fn only_a_live_session_holds_the_hooks_to_its_release() {
    let sandbox = with_claude("2.1.358");
    let (_tab, agent) = sandbox.agent("claude");
    write_session_file(&sandbox, &agent, serde_json::json!({"status": "idle", "version": "2.0.30"}));
    install(&sandbox, &[]);
    assert!(settings(&sandbox)["hooks"]["Interrupt"].is_null());
    agent.kill();
    install(&sandbox, &[]);
    assert!(settings(&sandbox)["hooks"]["Interrupt"].is_array());
}

#[test]
fn a_file_that_was_wired_under_two_names_comes_back() {
    for (real, linked) in [(".claude-work", ".claude"), (".claude", ".claude-work")] {
        let sandbox = with_claude("2.1.358");
        let install_in = |folder: &str| {
            let job = Job::status(&["install", "claude", "--yes"]);
            sandbox.run(job.with("CLAUDE_CONFIG_DIR", sandbox.home.join(folder).display())).ok()
        };
        let file = sandbox.write(format!("{real}/settings.json"), THEIRS);
        install_in(real);
        std::fs::create_dir_all(sandbox.home.join(linked)).unwrap();
        symlink(&file, sandbox.home.join(linked).join("settings.json")).unwrap();
        install_in(linked);
        sandbox.status(&["uninstall", "--yes"]).ok();
        assert_eq!(sandbox.read(&file), THEIRS);
    }
}

#[test]
fn an_unreadable_file_stops_uninstall_only_if_it_was_wired() {
    let sandbox = with_claude("2.1.358");
    install(&sandbox, &[]);
    let wired = sandbox.read(SETTINGS);
    sandbox.write(SETTINGS, b"\xff");
    sandbox.status(&["uninstall", "--yes"]).refused("not UTF-8");
    sandbox.write(SETTINGS, wired);
    sandbox.write(".gemini/settings.json", b"\xff");
    let said = sandbox.status(&["uninstall", "--yes"]).ok();
    assert!(said.contains("skipped") && said.contains(".gemini/settings.json"), "{said}");
    assert!(!sandbox.home.join(SETTINGS).exists());
}
