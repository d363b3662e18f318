//! The last desk is offered until all of it has come back.

use super::autosave::{ids, offer};
use super::*;

fn is_kept_as_previous(sandbox: &Sandbox) -> bool {
    snapshot(sandbox, &["list"]).ok().contains("previous-desk")
}

/// As a reboot leaves it, with every pane in the folder that `cwd` names under HOME.
fn lose(sandbox: &Sandbox, mut panes: Value) {
    for pane in panes.as_array_mut().unwrap() {
        pane["cwd"] = json!(folder(sandbox, pane["cwd"].as_str().unwrap()));
    }
    let memory = json!({"boot": "an earlier boot", "tabs": [{"panes": panes}]});
    sandbox.write(sandbox.state().join("snapshots/desk"), memory.to_string());
}

#[test]
fn what_a_restore_left_out_is_still_offered_and_the_whole_desk_outlives_the_offer() {
    let sandbox = sandbox();
    sandbox.configure("snapshots.autosave_seconds = 0.1");
    let tmux = sandbox.tmux();
    let open = |word| session(&sandbox, &tmux, &["new-window", "-t", "main:"], "claude", word);
    let (_watch, sessions) = (sandbox.watch(), ["a", "b", "c"].map(open));
    wait_eq(|| ids(&sandbox, "last-desk"), "id-a id-b id-c");
    end_server(&sandbox, &tmux);
    drop(sessions);
    wait_eq(|| offer(&sandbox), "3 sessions");

    ["b", "c"].into_iter().for_each(|word| fs::remove_dir(sandbox.home.join(word)).unwrap());
    assert_eq!(snapshot(&sandbox, &["restore", "last-desk", "--yes"]).code, 1);
    assert_eq!(offer(&sandbox), "2 sessions");
    let a = take_over(&sandbox, "claude", "a");
    assert_eq!(offer(&sandbox), "2 sessions");
    assert_eq!(ids(&sandbox, "last-desk"), "id-a id-b id-c");

    ["b", "c"].into_iter().for_each(|word| drop(folder(&sandbox, word)));
    snapshot(&sandbox, &["restore", "last-desk", "--yes"]).ok();
    // One that has been back is not missed.
    a.kill();
    assert_eq!((offer(&sandbox).as_str(), is_kept_as_previous(&sandbox)), ("", false));
    let _rest = ["b", "c"].map(|word| take_over(&sandbox, "claude", word));
    wait_until("the offer to end", || is_kept_as_previous(&sandbox));
    snapshot(&sandbox, &["delete", "last-desk"]).ok();
    let plan = snapshot(&sandbox, &["restore", "previous-desk", "--dry-run", "--json"]).ok();
    assert_eq!(panes(&plan, "session_id")[1..], ["id-a", "id-b", "id-c"]);
}

#[test]
fn an_agent_that_is_not_installed_is_doubted_and_offered_again() {
    let sandbox = sandbox();
    let tmux = sandbox.tmux();
    let shell = tmux.shell(&["new-window", "-t", "main:"]);
    lose(&sandbox, json!([{"cwd": "a", "agent": "omp", "session_id": "id-a"}]));
    let restored = shell.status(&["snapshot", "restore", "last-desk", "--yes", "--json"]).ok();
    assert!(panes(&restored, "why")[0].ends_with("omp is not on PATH, so it may not start"), "{restored}");
    wait_eq(|| offer(&sandbox), "1 session");
    snapshot(&sandbox, &["delete", "last-desk"]).ok();
    assert_eq!((offer(&sandbox).as_str(), ids(&sandbox, "previous-desk").as_str()), ("", "id-a"));
}

#[test]
fn fresh_starts_and_unrecognised_agents_let_the_offer_end() {
    let sandbox = sandbox();
    let tmux = sandbox.tmux();
    let lost = json!([
        {"cwd": "unused", "agent": "claude", "session_id": "id-unused", "dotbar": {"has_transcript": false}},
        {"cwd": "untold", "agent": "codex"},
        {"cwd": "other", "agent": "qwen", "session_id": "id-other"},
        {"cwd": "other", "agent": "unheard-of"},
    ]);
    lose(&sandbox, lost);
    assert_eq!(offer(&sandbox), "4 sessions");
    tmux.shell(&["new-window", "-t", "main:"]).status(&["snapshot", "restore", "last-desk", "--yes"]);
    assert_eq!(offer(&sandbox), "");
    let _unused = take_over(&sandbox, "claude", "unused");
    assert!(!is_kept_as_previous(&sandbox));
    let _untold = take_over(&sandbox, "codex", "untold");
    wait_until("the offer to end", || is_kept_as_previous(&sandbox));
}
