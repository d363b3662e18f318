//! Gemini CLI writes a session's file before any prompt, and its variable names the folder above its settings.

use super::*;

const RECORDED: &str = include_str!("../../fixtures/sessions/gemini-tour/session-2026-12-25T06-01-29043a83.jsonl");
const LINES_BEFORE_THE_PROMPT: usize = 3;

/// A Gemini in a folder of this name, with the first lines of a real session's file.
fn gemini(sandbox: &Sandbox, tmux: &Tmux, word: &str, home: &str, lines: usize) -> (StandIn, StandIn, PathBuf) {
    let (cwd, chats) = (folder(sandbox, word), format!("{home}/.gemini/tmp/{word}/chats"));
    let text = RECORDED.lines().take(lines).collect::<Vec<_>>().join("\n");
    let file =
        sandbox.write(format!("{chats}/session-1.jsonl"), text.replace("29043a83-d712-4646-aa80-e1f589e3fc20", word));
    sandbox.write(format!("{chats}/../.project_root"), cwd.to_str().unwrap());
    let shell = tmux.shell(&["new-window", "-t", "main:", "-c", cwd.to_str().unwrap()]);
    let agent = shell.start(sandbox, Job::new(&["gemini"]).with("GEMINI_CLI_HOME", sandbox.home.join(home).display()));
    agent.hook(event("SessionStart", json!({"session_id": word, "cwd": cwd, "transcript_path": file})));
    (agent, shell, file)
}

fn restore(sandbox: &Sandbox, tmux: &Tmux) {
    sandbox.program("gemini", r#"echo "$*|${GEMINI_CLI_HOME#$HOME/}" >> commands"#);
    tmux.shell(&["new-window", "-t", "main:"]).status(&["snapshot", "restore", "desk", "--yes"]).ok();
}

#[test]
fn a_tab_that_had_no_prompt_starts_afresh() {
    let sandbox = sandbox();
    let tmux = sandbox.tmux();
    let tabs = [("kept", 0), ("gone", 0), ("asked", 1)]
        .map(|(word, more)| gemini(&sandbox, &tmux, word, ".", LINES_BEFORE_THE_PROMPT + more));
    let preamble = sandbox.read(&tabs[0].2).replace("kept", "asked");
    sandbox.write(tabs[2].2.with_file_name("session-later-1.jsonl"), preamble);
    snapshot(&sandbox, &["save", "desk"]).ok();
    fs::remove_file(&tabs[1].2).unwrap();
    drop(tabs);
    wait_until("the agents to end", || sandbox.scan().is_empty());

    restore(&sandbox, &tmux);
    wait_eq(|| ["kept", "gone", "asked"].map(|word| commands(&sandbox, word).concat()), ["|", "|", "--resume asked|"]);
    assert!(sandbox.status(&["resume", "kept", "--print"]).ok().ends_with("&& gemini\n"));
}

#[test]
fn a_session_comes_back_under_its_own_home_even_if_it_was_suspended() {
    let sandbox = sandbox();
    let tmux = sandbox.tmux();
    let tabs = ["awake", "suspended"].map(|word| gemini(&sandbox, &tmux, word, "work", usize::MAX));
    tabs[1].0.signal(rustix::process::Signal::STOP);
    wait_eq(|| sandbox.scan().len(), 1);
    snapshot(&sandbox, &["save", "desk"]).ok();
    let _shells = tabs.map(|(agent, shell, _)| (agent.kill(), shell));

    restore(&sandbox, &tmux);
    let wanted = ["--resume awake|work", "--resume suspended|work"];
    wait_eq(|| ["awake", "suspended"].map(|word| commands(&sandbox, word).concat()), wanted);
}
