//! `status git`, in real repositories.

mod agreement;
mod checks;
mod helpers;
mod leftovers;
mod pulls;

use dotbar_rig::events::event;
use dotbar_rig::{Job, Sandbox};
use serde_json::{Value, json};

use crate::fields;

/// `script` runs in the project, which is an empty repository on `main`.
fn repository(script: &str) -> Sandbox {
    let sandbox = Sandbox::default().with(&[("GIT_CONFIG_NOSYSTEM", "1")]);
    sandbox.write(".gitconfig", "[user]\nname = T\nemail = t@example.com\n[alias]\nnote = commit --allow-empty -m\n");
    sh(&sandbox, &format!("git init -b main; {script}"));
    sandbox
}

#[track_caller]
fn sh(sandbox: &Sandbox, script: &str) -> String {
    sandbox.run(Job::shell(&format!("set -e; {script}"))).ok()
}

/// The project as a clone of `../remote`, whose default branch is `stable` though it has a `main`.
fn cloned(script: &str) -> Sandbox {
    repository(&format!(
        "echo one >a; git add a; git note first; git checkout -b stable; git note second
         mkdir ../remote; mv .git a ../remote; git clone ../remote .; {script}"
    ))
}

#[track_caller]
fn state(sandbox: &Sandbox) -> Value {
    sandbox.status(&["git", "--json"]).json()
}

#[track_caller]
fn diff(sandbox: &Sandbox, path: &str) -> String {
    sandbox.status(&["git", "--diff", path]).ok()
}

#[track_caller]
fn has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "wanted {wanted:?} in:\n{text}");
}

fn rows(list: &Value, keys: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|row| fields(row, keys)).collect()
}

#[test]
fn distances_are_to_the_upstream_and_to_the_real_default_branch() {
    let sandbox = cloned(
        "git checkout -b work; git note a; git push -u origin work; git note b; git note 'the last'
         cd ../remote; git note c; git note d; git note e; git note f; git checkout work; git note g; git checkout stable
         cd -; git fetch",
    );
    let found = state(&sandbox);
    assert_eq!(fields(&found, "name branch upstream ahead behind"), "demo-project|work|origin/work|2|1");
    assert_eq!(found["base"], json!({"name": "origin/stable", "ahead": 3, "behind": 4}));
    assert_eq!(found["warnings"], json!(["2 commits are not pushed."]));
    let text = sandbox.status(&["git"]).ok();
    has(&text, sh(&sandbox, "git log -1 --format='%h the last'").trim());
    has(&text, "2 ahead, 1 behind origin/work (upstream)\n3 ahead, 4 behind origin/stable (default branch)");

    sh(&sandbox, "git remote set-head origin -d; git branch -rD origin/work");
    let found = state(&sandbox);
    assert_eq!((&found["base"]["name"], &found["ahead"]), (&json!("origin/main"), &Value::Null));
    assert_eq!(found["warnings"], json!(["The upstream origin/work is gone, and 3 commits are on no remote."]));
    sh(&sandbox, "git checkout --no-track -b new origin/stable");
    assert_eq!(state(&sandbox)["warnings"], json!([]));
    sh(&sandbox, "git note h");
    assert_eq!(state(&sandbox)["warnings"], json!(["This branch has no upstream, and 1 commit is not pushed."]));
}

#[test]
fn no_repository_is_a_plain_answer() {
    let sandbox = repository("git init --bare ../bare; touch file");
    for folder in ["../home", "../bare", ".git"] {
        has(&sandbox.status(&["git", folder]).ok(), "No git repository in ");
        let found = sandbox.status(&["git", folder, "--json"]).json();
        assert_eq!(
            fields(&found, "is_repository branch ahead changes worktrees pr checks"),
            "false|null|null|[]|[]|null|[]"
        );
    }
    sandbox.status(&["git", "missing"]).refused("cannot open missing");
    sandbox.status(&["git", "file"]).refused("is not a folder");
    sandbox.status(&["git", "../home", "--diff", "a"]).refused("not in a git repository");
    sh(&sandbox, "echo '[broken' >>.git/config");
    sandbox.status(&["git"]).refused("bad config");
}

#[test]
fn no_commits_a_detached_head_and_a_rebase_are_plain_answers() {
    let sandbox = repository("echo one >a; git add a");
    assert_eq!(fields(&state(&sandbox), "branch head ahead behind base"), "main|null|null|null|null");
    has(&sandbox.status(&["git"]).ok(), "No commits yet.");
    has(&diff(&sandbox, "a"), "\n+one\n");

    sh(&sandbox, "git note first; git checkout --detach");
    assert_eq!(fields(&state(&sandbox), "branch operation"), "null|null");
    has(&sandbox.status(&["git"]).ok(), "demo-project · detached HEAD · no changes");

    sh(&sandbox, "git checkout -b work; echo ours >a; git commit -am ours; git checkout main; echo theirs >a");
    sh(&sandbox, "git commit -am theirs; git checkout work; ! git rebase main");
    let found = state(&sandbox);
    assert_eq!(fields(&found, "branch operation rebasing"), "null|rebase|work");
    assert_eq!(rows(&found["changes"], "status path"), ["conflicted|a"]);
    has(&sandbox.status(&["git"]).ok(), "work · rebase in progress");
    has(&diff(&sandbox, "a"), "+<<<<<<<");
    sh(&sandbox, "git rebase --abort; ! git merge main");
    assert_eq!(fields(&state(&sandbox), "branch operation"), "work|merge");
}

#[test]
fn each_kind_of_change_has_its_word_and_its_diff() {
    let sandbox = repository(
        "seq 30 >'old name'; for f in edited gone undone typed; do echo $f >$f; done; git add .; git note first
         git mv 'old name' 'new -> name'; echo 31 >>'new -> name'; echo more >>edited; rm gone typed; ln -s x typed
         echo staged >undone; git add undone; echo undone >undone
         mkdir a; printf 'x\\r\\ny' >a/fresh; printf '\\0' >binary; git init nested",
    );
    let found = sandbox.status(&["git", "a", "--json"]).json();
    let listed = [
        "modified|edited|null|false",
        "deleted|gone|null|false",
        "renamed|new -> name|old name|true",
        "retyped|typed|null|false",
        "modified|undone|null|true",
        "untracked|a/fresh|null|false",
        "untracked|binary|null|false",
        "untracked|nested/|null|false",
    ];
    assert_eq!(rows(&found["changes"], "status path from is_staged"), listed);
    assert_eq!(found["lines"], json!({"added": 3, "removed": 2}));
    for (path, wanted) in [
        ("new -> name", "rename from old name"),
        ("new -> name", " 30\n+31\n"),
        ("gone", "\n-gone\n"),
        ("undone", "\n+staged\n"),
        ("a/fresh", "@@ -0,0 +1,2 @@\n+x\n+y\n"),
        ("binary", "Binary files"),
        ("nested/", "a repository of its own"),
    ] {
        has(&diff(&sandbox, path), wanted);
    }
}

#[test]
fn odd_file_names_lead_to_their_own_diffs() {
    use std::os::unix::ffi::OsStrExt;
    let mut names: Vec<&[u8]> = vec![b"*", b":(top)x", b"-p", b"a b", b"line\nbreak", b"\x1b]0;x\x07", b"$(touch ran)"];
    names.extend(["привет".as_bytes(), br#""caf\351""#, b"back\\slash"]);
    // APFS refuses a name that is not UTF-8.
    names.extend(cfg!(target_os = "linux").then_some(&b"caf\xe9"[..]));
    let sandbox = repository("git note first");
    for (index, name) in names.iter().enumerate() {
        sandbox.write(sandbox.project.join(std::ffi::OsStr::from_bytes(name)), format!("file {index}\n"));
    }
    for step in ["true", "git add ."] {
        sh(&sandbox, step);
        let paths = rows(&state(&sandbox)["changes"], "path");
        assert!(paths.contains(&"line\nbreak".into()) && paths.contains(&"привет".into()), "{paths:?}");
        let numbers = |path: &String| -> Vec<usize> {
            diff(&sandbox, path).lines().filter_map(|line| line.strip_prefix("+file ")?.parse().ok()).collect()
        };
        let mut seen: Vec<_> = paths.iter().flat_map(numbers).collect();
        seen.sort();
        assert_eq!(seen, Vec::from_iter(0..names.len()));
    }
    let text = sandbox.status(&["git"]).ok();
    assert!(!text.contains(['\x1b', '\x07']));
    has(&text, r#""line\nbreak""#);
    has(&diff(&sandbox, r#""line\nbreak""#), "+file 4");
}

#[test]
fn a_diff_shows_only_changed_files_masked_and_bounded() {
    let sandbox = repository(
        "echo ignored >.gitignore; touch clean env big; git add .; git note first; echo private | tee ignored >../outside
         ln -s ../outside link; ln -s .. up; seq 500000 | tee big >new-big
         printf 'API_TOKEN=hunter2\\n\\033[2Jx\\n-----BEGIN PRIVATE KEY-----\\nMIIEhunter2\\n-----END PRIVATE KEY-----\\nend\\n' |
         tee env >new-env",
    );
    for path in ["clean", "ignored", "../outside", "up/outside", ".git/config", ".", "*", ""] {
        sandbox.status(&["git", "--diff", path]).refused("is not a changed file");
    }
    assert!(diff(&sandbox, "link").ends_with("@@\n+../outside\n"));
    for path in ["env", "new-env"] {
        let text = diff(&sandbox, path);
        assert!(text.contains("+API_TOKEN=•••") && text.ends_with("+end\n"), "{text}");
        assert!(!text.contains("hunter2") && !text.contains('\x1b'), "{text}");
    }
    for path in ["big", "new-big"] {
        let text = diff(&sandbox, path);
        assert!(text.len() < 500_000 && text.contains("\n+50000\n") && text.ends_with("Cut at 400 KB\n"));
    }
}

#[test]
fn fifty_thousand_changes_are_all_in_the_json_and_counted_in_the_text() {
    let sandbox = repository("git note first; mkdir many; cd many; seq 50000 | xargs touch");
    assert_eq!(state(&sandbox)["changes"].as_array().unwrap().len(), 50_000);
    let text = sandbox.status(&["git"]).ok();
    has(&text, "50000 changes");
    has(&text, "… and 49800 more");
    assert!(text.lines().count() < 220);
}

#[test]
fn a_suspended_agent_and_its_launcher_are_one_session() {
    let sandbox = repository("git note first");
    let (_tab, launcher) = sandbox.agent("copilot");
    let agent = launcher.start(&sandbox, Job::new(&["copilot"]));
    for process in [&launcher, &agent] {
        process.signal(rustix::process::Signal::STOP);
    }
    let is_stopped =
        |pid| dotbar_engine::process::all().iter().any(|process| process.id.pid == pid && process.suspended);
    dotbar_rig::wait_until("both to stop", || is_stopped(launcher.pid) && is_stopped(agent.pid));
    assert_eq!(state(&sandbox)["worktrees"][0]["sessions"], json!(["demo-project"]));
}

#[test]
fn worktrees_name_their_sessions_and_a_shared_one_is_a_warning() {
    let sandbox = repository(
        "mkdir src; git note first; git worktree add -b side inner; git worktree add --detach ../gone; rm -r ../gone",
    );
    let start = |folder: &str| {
        let tab = sandbox.tab();
        let agent = tab.shell.start(&sandbox, Job { cwd: Some(sandbox.project.join(folder)), ..Job::new(&["claude"]) });
        let tty = fields(&agent.row(), "tty");
        (tab, agent, tty)
    };
    let ((_tab, _first, _), (_other_tab, second, second_tty)) = (start("src"), start("inner"));
    let found = sandbox.status(&["git", &second_tty, "--json"]).json();
    assert_eq!(fields(&found, "name branch warnings"), "demo-project|side|[]");
    let trees = rows(&found["worktrees"], "branch is_current is_missing");
    assert_eq!(trees, ["main|false|false", "side|true|false", "null|false|true"]);
    assert_eq!(rows(&found["worktrees"], "sessions"), [r#"["src"]"#, r#"["inner"]"#, "[]"]);

    second.hook(event("UserPromptSubmit", json!({"prompt": "go", "cwd": sandbox.project})));
    assert_eq!(sandbox.status(&["git", &second_tty, "--json"]).json()["branch"], "main");
    has(&sandbox.status(&["git"]).ok(), "! 2 live sessions share this working tree: ");
    let (_third_tab, _third, third_tty) = start("inner");
    assert_eq!(sandbox.status(&["git", &third_tty, "--json"]).json()["warnings"], json!([]), "another tree is shared");
    second.kill();
    assert_eq!(state(&sandbox)["warnings"], json!([]));
    assert_eq!(sandbox.status(&["git", &second_tty, "--json"]).json()["branch"], "main", "the shell's folder");
    sandbox.status(&["git", "pts/9999"]).refused("nothing runs on pts/9999");
}

#[test]
fn a_fetch_is_a_setting_and_waits_for_its_interval() {
    let sandbox = cloned("git branch mine; git -C ../remote branch mine; git -C ../remote note new");
    assert_eq!(state(&sandbox)["behind"], 0);
    sh(&sandbox, "git config --add remote.origin.fetch +refs/heads/main:refs/heads/mine");
    let own_branches = sh(&sandbox, "git branch -v | cut -c1-17");
    sandbox.configure("git.fetch = true");
    assert_eq!(state(&sandbox)["behind"], 1);
    assert_eq!(sh(&sandbox, "git branch -v | cut -c1-17"), own_branches);
    sh(&sandbox, "git -C ../remote note newer");
    assert_eq!(state(&sandbox)["behind"], 1);
    sandbox.configure("git = { fetch = true, fetch_seconds = 0.1 }");
    dotbar_rig::wait_eq(|| state(&sandbox)["behind"].clone(), 2);
    sh(&sandbox, "rm -rf ../remote");
    dotbar_rig::wait_until("a warning", || fields(&state(&sandbox), "warnings").contains("cannot fetch origin"));
}
