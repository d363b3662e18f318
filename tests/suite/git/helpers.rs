//! A repository's own helpers never run. Each leaves a file if it does, and plain git shows that it would.

use dotbar_rig::{Job, Sandbox};

use super::pulls::serve;
use super::{cloned, diff, has, repository, rows, sh, state};
use crate::fields;

fn with_helpers(sandbox: Sandbox) -> Sandbox {
    sandbox.program("mark", r#"touch "$HOME/ran-$1"; exit 1"#);
    sandbox
}

/// Which have run since the last look.
fn ran(sandbox: &Sandbox) -> String {
    sh(sandbox, "cd; ls | sed -n 's/^ran-//p' | xargs; rm -f ran-*").trim().to_owned()
}

fn hook(sandbox: &Sandbox, name: &str) {
    sandbox.write_script(sandbox.project.join(".git/hooks").join(name), "#!/bin/sh\nmark hook || true\n");
}

#[test]
fn reading_runs_no_helper_and_leaves_the_index_alone() {
    let sandbox = with_helpers(repository(
        r#"for f in a b c same; do echo one >$f; done; git add .; git note first
         git cat-file commit HEAD | awk '/^$/ && !n++ { print "gpgsig -----BEGIN PGP SIGNATURE-----\n x" } 1' >../signed
         git reset --soft $(git hash-object -t commit -w ../signed)
         for f in a b c; do echo two >$f; done; touch -t 200101010000 a b c same
         printf 'a filter=x=y.z diff=text\nb filter=long\nc diff=own\n' >.git/info/attributes
         git config -f .git/more filter.x=y.z.clean 'mark clean'; git config include.path more
         git config --global filter.long.process cat; git config filter.long.process 'mark process'
         git config core.fsmonitor 'mark fsmonitor'; git config diff.external 'mark external'
         git config diff.text.textconv 'mark textconv'; git config diff.own.command 'mark driver'
         git config core.pager 'mark pager'; git config log.showSignature true; git config gpg.program "$HOME/gpg""#,
    ));
    sandbox.write_script("gpg", "#!/bin/sh\nmark gpg\n");
    hook(&sandbox, "post-index-change");
    let snapshot = || sh(&sandbox, "find .git -type f | sort | xargs cksum; ls -i .git/index");
    let before = snapshot();
    assert_eq!(rows(&state(&sandbox)["changes"], "path"), ["a", "b", "c"]);
    ["a", "b", "c"].iter().for_each(|path| has(&diff(&sandbox, path), "-one\n+two\n"));
    assert_eq!((ran(&sandbox), snapshot()), (String::new(), before));

    sh(
        &sandbox,
        "set +e; git status -- a same; git log -1; git diff --no-ext-diff a; for f in a b c; do git diff $f; done; :",
    );
    assert_eq!(ran(&sandbox), "clean driver external fsmonitor gpg hook process textconv");

    sh(&sandbox, "git config filter.long.required true; touch .git/index.lock");
    has(&diff(&sandbox, "b"), "+two");
    assert_eq!(ran(&sandbox), "");
}

#[test]
fn a_submodules_helpers_do_not_run() {
    let sandbox = with_helpers(repository(
        "git init ../lib; echo one >../lib/a; git -C ../lib add a; git -C ../lib note first
         git -c protocol.file.allow=always submodule add ../lib; git note first
         git config diff.submodule diff; git config submodule.lib.ignore none; git config status.submoduleSummary true
         cd lib; echo two >a; git commit -am second; echo six >a; touch -t 200101010000 a
         echo 'a filter=inner' >.gitattributes; git config filter.inner.clean 'mark inner'",
    ));
    assert_eq!(rows(&state(&sandbox)["changes"], "status path"), ["modified|lib"]);
    has(&diff(&sandbox, "lib"), "+Subproject commit");
    let inside = sandbox.status(&["git", "lib", "--json"]).json();
    assert_eq!(
        (fields(&inside, "name"), rows(&inside["worktrees"], "is_current")),
        ("lib".into(), vec!["true".into()])
    );
    assert_eq!(ran(&sandbox), "");
    sh(&sandbox, "git status");
    assert_eq!(ran(&sandbox), "inner");
}

#[test]
fn the_helpers_of_a_nested_submodule_that_is_not_listed_do_not_run() {
    let sandbox = with_helpers(repository(
        "git init -b main lib/deep; git init -b main lib; cd lib/deep; echo one >a; git add a; git note first
         cd ..; git add deep; git note first; cd ..; git add lib; git note first
         cd lib/deep; echo six >a; touch -t 200101010000 a; echo 'a filter=inner' >.git/info/attributes
         git config filter.inner.clean 'mark inner'; git config core.fsmonitor 'mark fsmonitor'",
    ));
    assert_eq!(rows(&state(&sandbox)["changes"], "status path"), ["modified|lib"]);
    has(&diff(&sandbox, "lib"), "-dirty");
    assert_eq!(ran(&sandbox), "");
    sh(&sandbox, "git status");
    assert_eq!(ran(&sandbox), "fsmonitor inner");
}

#[test]
fn the_users_filter_does_not_run_where_a_repository_extends_lfs() {
    let sandbox = with_helpers(repository(
        "echo one >a; git add a; git note first; touch -t 200101010000 a; echo 'a filter=lfs' >.git/info/attributes
         git config --global filter.lfs.clean 'mark users'",
    ));
    state(&sandbox);
    assert_eq!(ran(&sandbox), "users");
    sh(&sandbox, "git config lfs.extension.own.clean 'mark extension'");
    state(&sandbox);
    assert_eq!(ran(&sandbox), "");
}

#[test]
fn a_partial_clone_does_not_fetch_what_it_lacks() {
    let sandbox = with_helpers(cloned(
        "git config remote.origin.promisor true; git config remote.origin.uploadpack 'mark lazy'
         rm -f .git/objects/$(git rev-parse HEAD:a | sed 's|..|&/|'); echo changed >a",
    ));
    assert_eq!(rows(&state(&sandbox)["changes"], "path"), ["a"]);
    sandbox.status(&["git", "--diff", "a"]).refused("git says");
    assert_eq!(ran(&sandbox), "");
    sh(&sandbox, "! git diff");
    assert_eq!(ran(&sandbox), "lazy");
}

#[test]
fn inherited_variables_do_not_lead_to_another_repository() {
    let sandbox = with_helpers(cloned("git checkout -b here; echo two >a"));
    let job = |words: &[&str]| {
        let job = Job::status(words).with("GIT_DIR", "../remote/.git").with("GIT_WORK_TREE", "../remote");
        job.with("GIT_INDEX_FILE", "absent").with("GIT_CONFIG_PARAMETERS", "'core.fsmonitor=mark inherited'")
    };
    let found = sandbox.run(job(&["git", "--json"])).json();
    assert_eq!((fields(&found, "branch"), rows(&found["changes"], "status")), ("here".into(), vec!["modified".into()]));
    assert_eq!(ran(&sandbox), "");
}

fn fetching(script: &str) -> Sandbox {
    let sandbox = with_helpers(cloned(&format!("git -C ../remote note new; {script}")));
    sandbox.configure("git = { fetch = true, pull_requests = false }");
    sandbox.program("ssh", r#"echo "$@" >"$HOME/ssh"; exit 1"#);
    sandbox.program("git-remote-own", "mark transport");
    sandbox
}

#[test]
fn a_fetch_runs_no_helper_of_the_repository() {
    let locked = format!("http://{}/x", serve(|_| (401, String::new())));
    for (name, url, setting) in [
        ("upload", "../remote", "remote.origin.uploadpack 'mark upload'"),
        ("alternate", "../remote", "core.alternateRefsCommand 'mark alternate'"),
        ("ssh", "ssh://127.0.0.1/x", "core.sshCommand 'mark ssh'"),
        ("ext", "ext::mark ext", "protocol.ext.allow always"),
        ("transport", "../remote", "remote.origin.vcs own"),
        ("proxy", &locked.replace("http", "git"), "core.gitProxy \"$HOME/proxy\""),
        ("credential", &locked, "credential.helper '!mark credential'"),
        ("scoped", &locked, &format!("credential.{locked}.helper '!mark scoped'")),
        ("askpass", &locked, "core.askPass \"$HOME/askpass\""),
    ] {
        let sandbox = fetching(&format!(
            "git clone --bare . ../other; echo $PWD/../other/objects >.git/objects/info/alternates
             git remote set-url origin '{url}'; git config {setting}"
        ));
        sandbox.write_script(name, &format!("#!/bin/sh\nmark {name}\n"));
        let found = state(&sandbox);
        assert!(found["behind"] == 1 || fields(&found, "warnings").contains("cannot fetch origin"), "{name}: {found}");
        assert_eq!(ran(&sandbox), "", "{name}");
        sh(&sandbox, "git -C ../remote note newer; GIT_TERMINAL_PROMPT=0 git fetch || true");
        assert_eq!(ran(&sandbox), name);
    }
}

#[test]
fn a_fetch_runs_no_hook_and_keeps_the_users_own_helpers() {
    let sandbox = fetching("");
    hook(&sandbox, "reference-transaction");
    assert_eq!((&state(&sandbox)["behind"], &*ran(&sandbox)), (&1.into(), ""));
    sh(&sandbox, "git -C ../remote note newer; git fetch");
    assert_eq!(ran(&sandbox), "hook");

    let locked = serve(|_| (401, String::new()));
    let sandbox = fetching(&format!(
        "git remote set-url origin http://me:hunter2@{locked}/x
         git config --global credential.helper '!mark users'; git config credential.helper '!mark repository'"
    ));
    assert!(!state(&sandbox).to_string().contains("hunter2"));
    assert_eq!(ran(&sandbox), "users");
    sh(&sandbox, "git config http.sslVerify false; rm -r ~/.local/state");
    has(&fields(&state(&sandbox), "warnings"), "cannot fetch origin");
    assert_eq!(ran(&sandbox), "");

    let sandbox = fetching("git remote set-url origin ssh://127.0.0.1/x");
    state(&sandbox);
    has(&sandbox.read("ssh"), "BatchMode=yes");
    let sandbox =
        fetching("git remote set-url origin ssh://127.0.0.1/x; git config --global core.sshCommand 'mark users'");
    state(&sandbox);
    assert_eq!(ran(&sandbox), "users");
}

#[test]
fn a_git_that_gh_runs_is_guarded_too() {
    let sandbox = with_helpers(cloned("git config core.fsmonitor 'mark fsmonitor'"));
    sandbox.program("gh", r#"git status >"$HOME/asked"; echo '[]'"#);
    assert_eq!(fields(&state(&sandbox), "pr_problem"), "null");
    has(&sandbox.read("asked"), "On branch stable");
    assert_eq!(ran(&sandbox), "");
}
