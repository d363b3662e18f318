//! Repositories that are out of the ordinary get git's own answer, or none.

use dotbar_rig::events::*;
use dotbar_rig::wait_eq;
use serde_json::json;

use super::{cloned, diff, has, repository, rows, sh, state};
use crate::fields;

/// Two files that are stored in capitals, and that git has to read again because they were touched.
const FILTERED: &str = "echo '*.up filter=caps' >.gitattributes; echo one | tee a.up >b.up; echo one >plain
    git add .; git note first; touch -t 200101010000 *.up";

#[test]
fn the_users_own_filter_runs_even_where_a_repository_repeats_it() {
    let sandbox = repository(&format!("git config --global filter.caps.clean 'tr a-z A-Z'; {FILTERED}"));
    assert_eq!(fields(&state(&sandbox), "changes warnings"), "[]|[]");
    sh(&sandbox, "git config filter.caps.clean 'tr a-z A-Z'; echo two >b.up");
    let found = state(&sandbox);
    assert_eq!((rows(&found["changes"], "path"), &found["warnings"]), (vec!["b.up".into()], &json!([])));
    has(&diff(&sandbox, "b.up"), "-ONE\n+TWO\n");
}

#[test]
fn files_whose_filter_may_not_run_are_said_to_be_in_doubt() {
    let sandbox = repository(&format!("git config filter.caps.clean 'tr a-z A-Z'; {FILTERED}; echo two >plain"));
    has(&fields(&state(&sandbox), "warnings"), "2 paths listed as modified may be unchanged");
    sh(&sandbox, "git status");
    assert_eq!(fields(&state(&sandbox), "change_count warnings"), "1|[]");
}

#[test]
fn work_in_a_submodule_is_a_change_unless_git_is_told_to_ignore_it() {
    let sandbox = repository(
        "git init ../lib; echo one >../lib/a; git -C ../lib add a; git -C ../lib note first
         git -c protocol.file.allow=always submodule add ../lib; git note first",
    );
    for (step, is_changed) in [
        ("true", false),
        ("touch lib/new", true),
        ("git config submodule.lib.ignore untracked", false),
        ("echo two >lib/a", true),
        ("git -C lib commit -am second; git config submodule.lib.ignore all", false),
        ("git config --unset submodule.lib.ignore", true),
        ("git submodule deinit -f lib", false),
        ("touch stray; git config status.showUntrackedFiles no", false),
    ] {
        sh(&sandbox, step);
        let (ours, gits) =
            (rows(&state(&sandbox)["changes"], "path"), sh(&sandbox, "git status --porcelain | cut -c4-"));
        assert_eq!((ours.concat().as_str(), !ours.is_empty()), (gits.trim(), is_changed), "{step}");
        if is_changed {
            has(&diff(&sandbox, "lib"), "+Subproject commit");
        }
    }
}

#[test]
fn a_broken_submodule_that_git_ignores_costs_nothing() {
    for damage in ["rm -rf .git/modules/lib", "rm lib/.git; mkdir lib/.git"] {
        let sandbox = repository(&format!(
            "git init ../lib; git -C ../lib note first; git -c protocol.file.allow=always submodule add ../lib
             touch a; git add a; git note first; git config submodule.lib.ignore all; echo b >a; {damage}"
        ));
        assert_eq!(sh(&sandbox, "git status --porcelain"), " M a\n");
        assert_eq!(rows(&state(&sandbox)["changes"], "path"), ["a"], "{damage}");
    }
}

#[test]
fn a_submodule_with_none_of_its_own_costs_two_runs_of_git() {
    let sandbox = repository("for name in a b c; do git init $name; git -C $name note first; done; git add .");
    let (git, home) = (dotbar_rig::find_program("git"), sandbox.home.display());
    sandbox.program("git", &format!(r#"printf %s "${{GIT_DIR:+x}}" >>{home}/runs; exec {} "$@""#, git.display()));
    state(&sandbox);
    assert_eq!(sandbox.read("runs").len(), 6);
}

#[test]
fn a_tag_or_a_branch_is_no_operation() {
    let sandbox = repository(&format!("{DIVERGED}; git tag CHERRY_PICK_HEAD; git branch REVERT_HEAD"));
    assert_eq!(state(&sandbox)["operation"], json!(null));
    sh(&sandbox, "! git cherry-pick side~");
    assert_eq!(state(&sandbox)["operation"], "cherry-pick");
}

#[test]
fn a_clone_that_cannot_see_a_push_does_not_deny_it() {
    let sandbox = cloned("git -C ../remote tag v1 main");
    for (index, (options, work)) in [
        ("--depth 1", "git checkout -b feat; git note work; git push -u origin feat"),
        ("--single-branch", "git checkout -b other; git note work; git push origin other"),
        ("--depth 1 --branch v1", "true"),
        ("", "git checkout -b theirs; git note forked; git push -u file://$PWD/../remote theirs"),
        ("--depth 1", "git checkout -b f3 --track origin/stable; git note tracked; git push origin f3"),
    ]
    .into_iter()
    .enumerate()
    {
        let folder = format!("../clone{index}");
        sh(&sandbox, &format!("git clone {options} file://$PWD/../remote {folder}; cd {folder}; {work}"));
        let warnings = fields(&sandbox.status(&["git", &folder, "--json"]).json(), "warnings");
        assert!(warnings.contains("cannot tell") && !warnings.contains("not pushed"), "{options}: {warnings}");
    }
    sh(&sandbox, "cd ../clone0; git checkout stable; git note unpushed");
    assert_eq!(sandbox.status(&["git", "../clone0", "--json"]).json()["warnings"], json!(["1 commit is not pushed."]));
}

/// `side` has two commits, the first of which conflicts with `main`.
const DIVERGED: &str = "echo one >a; git add a; git note first; git checkout -b side; echo side >a; git commit -am side
    touch b; git add b; git note more; git checkout main; echo main >a; git commit -am main";

#[test]
fn a_series_of_picks_is_in_progress_until_its_end() {
    let sandbox = repository(&format!("{DIVERGED}; ! git cherry-pick side~ side; git commit -am resolved"));
    assert_eq!(state(&sandbox)["operation"], "cherry-pick");
    sh(&sandbox, "git cherry-pick --continue");
    assert_eq!(state(&sandbox)["operation"], json!(null));
}

#[test]
#[cfg_attr(feature = "without-reftable", ignore = "reftable needs git 2.45")]
fn a_reftable_repository_has_its_branch_ticket_and_operation_and_hooks_seldom_run_git() {
    let (sandbox, git) = (repository("rm -r .git"), dotbar_rig::find_program("git").display().to_string());
    sandbox.program("git", &format!(r#"echo >>{}/runs; exec {git} "$@""#, sandbox.home.display()));
    sh(&sandbox, "git init -b main --ref-format=reftable");
    sh(&sandbox, &format!("{DIVERGED}; git worktree add -b inner ../linked; git checkout -b ABC-12-fix"));
    let (_tab, agent) = sandbox.agent("claude");
    let is_on = |wanted| wait_eq(|| fields(&agent.row(), "branch ticket"), wanted);
    agent.hook(prompt("go"));
    is_on("ABC-12-fix|ABC-12");
    let runs = sandbox.read("runs");
    agent.hook(permission("make"));
    assert_eq!(sandbox.read("runs"), runs);

    for (step, operation) in
        [("! git cherry-pick side~", "cherry-pick"), ("git reset --hard; ! git revert side~", "revert")]
    {
        sh(&sandbox, step);
        assert_eq!(state(&sandbox)["operation"], operation);
    }
    sh(&sandbox, "git reset --hard; git checkout --detach");
    is_on("|");
    agent.hook(event("UserPromptSubmit", json!({"prompt": "go", "cwd": sandbox.root.join("linked")})));
    is_on("inner|");
}
