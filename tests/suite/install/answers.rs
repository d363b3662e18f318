//! Answers are one choice, off until the user makes it.

use super::*;

const PLUGIN: &str = ".claude/skills/dotbar/hooks/register.js";

fn is_wired(sandbox: &Sandbox) -> [bool; 2] {
    [sandbox.read(SETTINGS).contains("--wait"), sandbox.home.join(PLUGIN).exists()]
}

/// What `doctor` says of a subject, as `level: finding → remedy`.
fn diagnosis(sandbox: &Sandbox, subject: &str) -> String {
    let checks: Vec<Value> = serde_json::from_str(&sandbox.status(&["doctor", "--json"]).stdout).unwrap();
    let line = |check: &Value| {
        let [level, finding, remedy] =
            ["level", "finding", "remedy"].map(|key| check[key].as_str().unwrap_or_default());
        format!("{level}: {finding} → {remedy}\n")
    };
    checks.iter().filter(|check| check["subject"] == subject).map(line).collect()
}

#[track_caller]
fn assert_says(said: &str, words: &str) {
    assert!(said.contains(words), "{said}");
}

#[test]
fn they_are_off_until_chosen_then_stay_on_and_leave_no_trace_when_turned_off() {
    let sandbox = with_claude("2.1.358");
    sandbox.write(SETTINGS, THEIRS);
    let untouched = sandbox.files();
    assert_says(&install(&sandbox, &[]), "are off for Claude Code; `--answers` turns them on");
    assert_says(&diagnosis(&sandbox, "answers"), "ok: off");
    assert_eq!(is_wired(&sandbox), [false; 2]);
    let without = sandbox.read(SETTINGS);

    let preview = install(&sandbox, &["--answers", "--dry-run"]);
    for words in ["Answers will be on for Claude Code", "--wait", PLUGIN] {
        assert_says(&preview, words);
    }
    assert_eq!(is_wired(&sandbox), [false; 2]);
    install(&sandbox, &["--answers"]);
    let again = install(&sandbox, &[]);
    assert!(again.contains("No file needs changing") && again.contains("Answers stay on"), "{again}");
    assert_eq!(is_wired(&sandbox), [true; 2]);

    assert_says(&install(&sandbox, &["--no-answers"]), "Answers will be off for Claude Code");
    assert_eq!(sandbox.read(SETTINGS), without);
    assert!(!sandbox.home.join(".claude/skills/dotbar").exists());

    install(&sandbox, &["--answers"]);
    sandbox.status(&["uninstall", "--yes"]).ok();
    let mut left = sandbox.files();
    left.retain(|path, _| !path.starts_with(".local/state"));
    assert!(left == untouched && !sandbox.home.join(".claude/skills").exists(), "{:?}", left.keys());
    install(&sandbox, &[]);
    assert_eq!(is_wired(&sandbox), [false; 2]);
}

#[test]
fn the_preview_says_that_codex_will_name_dotbar_and_who_cannot_be_answered() {
    let sandbox = with_claude("2.1.358");
    let preview = |words: &[&str]| sandbox.status(&[&["install", "--dry-run"], words].concat()).ok();
    let all = preview(&["claude", "codex", "gemini", "--answers"]);
    assert_says(&all, "on for Claude Code and Codex");
    assert_says(&all, "Codex will name Dotbar in its requests");
    assert_says(&all, "Gemini CLI can be read in the Inbox, but not answered there");
    for words in [["codex", "--no-answers"], ["claude", "--answers"]] {
        assert!(!preview(&words).contains("name Dotbar"));
    }
}

#[test]
fn choosing_the_parts_asks_and_an_empty_answer_leaves_them_off() {
    let sandbox = with_claude("2.1.358");
    for (typed, is_on) in [("", false), ("y", true), ("", true), ("n", false)] {
        // Something must need changing, or nothing is asked.
        sandbox.write(SETTINGS, "{}");
        sandbox.run(Job::status(&["install", "claude"]).stdin(format!("c\n\n\n\n{typed}\nn\ny\n"))).ok();
        assert_eq!(is_wired(&sandbox), [is_on; 2], "{typed:?}");
    }
}

#[test]
fn an_agent_that_comes_back_follows_the_choice_that_was_made_meanwhile() {
    let sandbox = with_claude("2.1.358");
    sandbox.status(&["install", "claude", "opencode", "--yes", "--answers"]).ok();
    let (_tab, agent) = sandbox.agent("claude");
    for (flag, is_on) in [("--no-answers", false), ("--answers", true)] {
        sandbox.status(&["uninstall", "claude", "--yes"]).ok();
        assert_says(&sandbox.card(&agent.tty).to_string(), "Answers are off");
        sandbox.status(&["install", "--yes", flag]).ok();
        install(&sandbox, &[]);
        assert_eq!(is_wired(&sandbox), [is_on; 2]);
    }
}

#[test]
fn a_release_that_is_too_old_gets_no_wiring_and_is_named() {
    let sandbox = with_claude("2.1.100");
    let words = "Claude Code 2.1.100 is answered only in its tab, since answers need 2.1.292 or later";
    assert_says(&install(&sandbox, &["--answers"]), words);
    assert_eq!(is_wired(&sandbox), [false; 2]);
    assert_says(&diagnosis(&sandbox, "answers"), &format!("warning: {words} → upgrade it"));

    sandbox.program("claude", "echo 2.1.358");
    install(&sandbox, &[]);
    assert_eq!(is_wired(&sandbox), [true; 2]);
    assert!(!diagnosis(&sandbox, "answers").contains("upgrade"));
}

#[test]
fn doctor_names_what_keeps_them_from_working() {
    let sandbox = with_claude("2.1.358");
    install(&sandbox, &["--answers"]);
    let (_tab, agent) = sandbox.agent("claude");
    agent.hook(stop("Done."));
    assert_says(&diagnosis(&sandbox, "answers"), "warning: on for Claude Code, but no supervisor runs");
    let _watch = sandbox.watch();
    sandbox.wait_for_inbox();
    assert_eq!(diagnosis(&sandbox, "answers"), "ok: on for Claude Code → \n");

    assert_says(
        &diagnosis(&sandbox, &agent.tty),
        "cannot reach Claude Code in demo-project → Dotbar's plugin is not running",
    );
    let _replies = agent.listen(&sandbox);
    sandbox.wait_for_replies(&agent.tty);
    for step in [prompt("go"), permission("make")] {
        agent.hook(step);
        assert!(!diagnosis(&sandbox, &agent.tty).contains("cannot reach"));
    }

    assert!(!diagnosis(&sandbox, "Claude Code").contains("broken"));
    std::fs::remove_file(sandbox.home.join(PLUGIN)).unwrap();
    sandbox.write(SETTINGS, sandbox.read(SETTINGS).replace(" --wait", ""));
    let said = diagnosis(&sandbox, "Claude Code");
    assert_says(&said, "register.js is missing → run `status install`");
    assert_says(&said, "has a hook for PermissionRequest that takes no answers");
    install(&sandbox, &[]);
    assert!(is_wired(&sandbox) == [true; 2] && !diagnosis(&sandbox, "Claude Code").contains("broken"));
}
