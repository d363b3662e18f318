//! Copilot CLI sends no hook before the first prompt, so its files and its arguments tell which session a tab has.

use super::*;
use crate::copilot::{hold, log};

#[test]
fn a_session_comes_back_in_its_own_folder_and_one_without_a_prompt_starts_afresh() {
    let sandbox = sandbox();
    let tmux = sandbox.tmux();
    let start = |word: &str, words: &[&str], home: &str| {
        let shell = tmux.shell(&["new-window", "-t", "main:", "-c", folder(&sandbox, word).to_str().unwrap()]);
        (shell.start(&sandbox, Job::new(words).with("COPILOT_HOME", sandbox.home.join(home).display())), shell)
    };
    sandbox.write("work/session-state/old/events.jsonl", "");
    let tabs = [
        start("asked", &["copilot"], ".copilot"),
        start("fresh", &["copilot"], ".copilot"),
        start("resumed", &["copilot", "--resume=old"], "work"),
    ];
    hold(&sandbox, &[(&tabs[0].0, "one"), (&tabs[1].0, "two")]);
    log(&sandbox, "one", "user.message", json!({"content": "hello"}));
    snapshot(&sandbox, &["save", "desk"]).ok();
    drop(tabs);
    wait_until("the agents to end", || sandbox.scan().is_empty());

    sandbox.program("copilot", r#"echo "$*|${COPILOT_HOME#$HOME/}" >> commands"#);
    tmux.shell(&["new-window", "-t", "main:"]).status(&["snapshot", "restore", "desk", "--yes"]).ok();
    let wanted = ["--resume one|", "|", "--resume old|work"];
    wait_eq(|| ["asked", "fresh", "resumed"].map(|word| commands(&sandbox, word).concat()), wanted);
}
