//! A branch's whole change, which sessions count as merged, and resuming one whose worktree is gone.

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox, StandIn, Tab, wait_eq, wait_until};
use serde_json::json;

use super::{cloned, has, rows, sh, state};
use crate::fields;

/// A finished session in a new worktree and branch of this name, after `script` has run there.
pub fn finished_in(sandbox: &Sandbox, name: &str, script: &str) -> (Tab, StandIn) {
    let commit = format!("work() {{ echo $1 >{name}-$1; git add .; git note $1; }}");
    sh(sandbox, &format!("git worktree add -b {name} ../{name}; cd ../{name}; {commit}; {script}"));
    let (tab, cwd) = (sandbox.tab(), sandbox.root.join(name));
    let agent = tab.shell.start(sandbox, Job { cwd: Some(cwd.clone()), ..Job::new(&["claude"]) });
    agent.hook(event("Stop", json!({"session_id": name, "cwd": cwd, "last_assistant_message": "Done."})));
    (tab, agent)
}

#[test]
fn the_branchs_whole_change_has_what_is_committed_and_none_of_what_its_base_did_since() {
    let sandbox = cloned(
        "git checkout -b work; echo two >>a; git commit -am two; echo three >>a; echo new >b; git add b
         cd ../remote; echo theirs >c; git add c; git note theirs; cd -; git fetch",
    );
    let change = state(&sandbox)["branch_change"].take();
    assert_eq!(rows(&change["files"], "path status"), ["a|modified", "b|added"]);
    assert_eq!(fields(&change["lines"], "added removed"), "3|0");
    has(&sandbox.status(&["git", "--diff", "a", "--branch"]).ok(), " one\n+two\n+three");
    sh(&sandbox, "git stash; git checkout stable");
    assert_eq!(state(&sandbox)["branch_change"], json!(null));
}

#[test]
fn only_sessions_at_rest_whose_work_is_all_merged_are_closed_together() {
    let sandbox = cloned("git -C ../remote config receive.denyCurrentBranch updateInstead");
    let (push, pull) = ("git push origin HEAD:stable", "git pull --no-rebase --no-edit origin stable");
    let squash = format!("cd ../demo-project; {pull}; git merge --squash squashed; git note all; {push}");
    let sessions = [
        ("merged", format!("work a; {push}")),
        ("squashed", format!("work a; work b; {squash}")),
        ("untouched", String::new()),
        ("pushed", "work a; git push -u origin HEAD".to_owned()),
        ("dirty", format!("work a; {pull}; {push}; echo more >notes")),
        ("went-on", format!("work a; {pull}; {push}; work b")),
        ("busy", format!("work a; {pull}; {push}")),
        ("parked", format!("work a; {pull}; {push}")),
        ("undone", "work a; git reset --hard HEAD~".to_owned()),
    ]
    .map(|(name, script)| finished_in(&sandbox, name, &script));
    sessions[6].1.hook(event("UserPromptSubmit", json!({"session_id": "busy"})));
    sandbox.status(&["park", &sessions[7].0.tty]).ok();

    let declined = sandbox.status(&["close", "--merged"]);
    let mut listed = Vec::from_iter(declined.stdout.lines().map(|line| line.rsplit(' ').next().unwrap()));
    listed.sort();
    assert_eq!((declined.code, listed, sandbox.scan().len()), (1, vec!["merged", "squashed"], 9));
    has(&sandbox.status(&["close", "--merged", "--yes"]).ok(), "Closed 2 sessions");
    assert_eq!(sandbox.scan().len(), 7);
    assert!(sandbox.root.join("merged/merged-a").exists());
    assert_eq!(sandbox.status(&["close", "--merged"]).ok(), "No session is finished and merged\n");
}

#[test]
fn a_session_whose_worktree_is_gone_resumes_in_a_new_one_or_in_its_repository_beside_the_projects_tabs() {
    let sandbox = cloned("for name in kept gone; do git worktree add -b $name ../$name; done");
    sh(&sandbox, "cd ../kept; echo x >fix; git add .; git note fix; cd -; git worktree remove ../kept; rm -r ../gone");
    sh(&sandbox, "git update-ref -d refs/heads/gone; mkdir ../trees");
    sandbox.program("claude", r#"echo "$PWD $*" >> ~/started; exec cat"#);
    for (id, folder) in [("kept", "trees/demo-project-kept"), ("gone", "gone")] {
        let message = json!({"role": "user", "content": "hello"});
        let line = json!({"type": "user", "cwd": sandbox.root.join(folder), "gitBranch": id, "message": message});
        sandbox.write(format!(".claude/projects/p/{id}.jsonl"), format!("{line}\n"));
    }
    let line = json!({"type": "user", "cwd": sandbox.project, "message": {"role": "user", "content": "hello"}});
    sandbox.write(".claude/projects/p/own.jsonl", format!("{line}\n"));
    let tmux = sandbox.tmux();
    let _neighbour = tmux.agent("claude", "neighbour");
    tmux.run(&["new-window", "-d", "-t", "main:", "-n", "last", "-c", "/", "cat"]);
    let elsewhere = tmux.shell(&["new-session", "-s", "other", "-c", "/"]);

    elsewhere.status(&["resume", "kept"]).refused("--recreate");
    elsewhere.status(&["resume", "kept", "--recreate"]).ok();
    let again = sandbox.root.join("trees/demo-project-kept");
    wait_eq(|| sandbox.read("started"), format!("{} --resume kept\n", again.display()));
    assert!(again.join("fix").exists());
    let folders = || tmux.run(&["list-windows", "-t", "main", "-F", "#{b:pane_current_path}"]).replace('\n', " ");
    wait_eq(folders, "demo-project demo-project demo-project-kept /");

    elsewhere.status(&["resume", "gone", "--recreate"]).refused("branch");
    elsewhere.status(&["resume", "gone", "--in-repository"]).ok();
    wait_eq(
        || sandbox.read("started").lines().nth(1).map(str::to_owned),
        Some(format!("{} --resume gone", sandbox.project.display())),
    );
}

#[test]
fn a_folder_that_only_another_branch_has_is_no_lost_worktree() {
    let sandbox = cloned("git checkout -b feat; mkdir new; touch new/a; git add .; git note new; git checkout stable");
    let message = json!({"role": "user", "content": "hello"});
    let line = json!({"type": "user", "cwd": sandbox.project.join("new"), "gitBranch": "feat", "message": message});
    sandbox.write(".claude/projects/p/a1.jsonl", format!("{line}\n"));
    sandbox.status(&["resume", "a1", "--recreate", "--here"]).refused("is missing");
    assert!(!sandbox.project.join("new").exists());
}

#[test]
fn a_worktree_that_was_seen_in_use_is_made_again_whatever_its_name() {
    let sandbox = cloned("");
    let (watch, (_tab, agent)) =
        (sandbox.watch(), finished_in(&sandbox, "elsewhere", "work a; mkdir deep; touch deep/b; work b"));
    wait_until("it to be noted", || sandbox.read(sandbox.state().join("history/worktrees.json")).contains("elsewhere"));
    drop(watch);
    agent.kill();
    sh(&sandbox, "git worktree remove ../elsewhere");
    let cwd = sandbox.root.join("elsewhere/deep");
    let line = json!({"type": "user", "cwd": cwd, "message": {"role": "user", "content": "hello"}});
    sandbox.write(".claude/projects/p/a1.jsonl", format!("{line}\n"));
    sandbox.program("claude", "pwd > ~/started; exec cat");
    let tmux = sandbox.tmux();
    tmux.shell(&["new-window", "-t", "main:"]).status(&["resume", "a1", "--recreate"]).ok();
    wait_eq(|| sandbox.read("started"), format!("{}\n", cwd.display()));
}
