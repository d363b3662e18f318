//! What packages rely on: upgrades, a moved app, the manual page and `selftest`.

use std::fs;
use std::path::PathBuf;

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox, built, wait_until};
use serde_json::Value;

use crate::iterm;

const SETTINGS: &str = ".claude/settings.json";
const PROGRAM: &str = ".local/share/dotbar/bin/status";
const OLD_RELEASE: &str = "#!/bin/sh\necho an older release";

/// Copied by a child, since a file that this process has open for writing cannot be run.
fn unpack(sandbox: &Sandbox, name: &str) -> PathBuf {
    let program = sandbox.root.join("R&D apps/Dotbar.app/Contents/MacOS").join(name);
    fs::create_dir_all(program.parent().unwrap()).unwrap();
    assert!(sandbox.command("cp").arg(built("status")).arg(&program).status().unwrap().success());
    program
}

fn assert_the_hook_paints(sandbox: &Sandbox) {
    let settings: Value = serde_json::from_str(&sandbox.read(SETTINGS)).unwrap();
    let line = settings["hooks"]["PermissionRequest"][0]["hooks"][0]["command"].as_str().unwrap();
    let (tab, agent) = sandbox.agent("claude");
    agent.run(Job::shell(line).stdin(permission("make"))).silent();
    assert_eq!(tab.shows("tab"), "🔵✦ demo-project · Allow Bash");
}

fn with_claude() -> Sandbox {
    let sandbox = iterm();
    sandbox.program("claude", "echo 2.1.358");
    sandbox
}

fn is_current(sandbox: &Sandbox) -> bool {
    fs::metadata(sandbox.home.join(PROGRAM)).unwrap().len() == built("status").metadata().unwrap().len()
}

#[test]
fn hooks_outlive_the_app_that_installed_them() {
    let sandbox = with_claude();
    let status = unpack(&sandbox, "status");
    sandbox.run(Job::new(&[status.to_str().unwrap(), "install", "claude", "--yes", "--link"])).ok();
    fs::remove_dir_all(sandbox.root.join("R&D apps")).unwrap();
    assert_the_hook_paints(&sandbox);
}

#[test]
fn after_an_upgrade_watch_or_install_renews_the_hooks_program_and_edits_no_settings() {
    let sandbox = with_claude();
    sandbox.status(&["install", "claude", "--yes"]).ok();
    let settings = sandbox.read(SETTINGS);

    sandbox.write_script(PROGRAM, OLD_RELEASE);
    sandbox.status(&["install", "claude", "--yes"]).ok();
    assert!(is_current(&sandbox));

    sandbox.write_script(PROGRAM, OLD_RELEASE);
    let watch = sandbox.watch();
    wait_until("the new program", || is_current(&sandbox));
    drop(watch);
    assert_eq!(sandbox.read(SETTINGS), settings);
    assert_the_hook_paints(&sandbox);
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_that_was_upgraded_while_it_ran_installs_the_new_release() {
    let sandbox = with_claude();
    let status = unpack(&sandbox, "status");
    let upgrade = r#"exec 3<"$0"; rm "$0"; echo new release >"$0"; exec /proc/self/fd/3 install claude --yes"#;
    sandbox.run(Job::new(&["sh", "-c", upgrade, status.to_str().unwrap()])).ok();
    assert_eq!(sandbox.read(PROGRAM), "new release\n");
}

#[test]
fn selftest_fails_for_an_app_with_no_status_beside_it() {
    let sandbox = Sandbox::default();
    let app = unpack(&sandbox, "dotbar");
    let selftest = || sandbox.run(Job::new(&[app.to_str().unwrap(), "selftest"]));
    let alone = selftest();
    assert!(alone.code == 1 && alone.stdout.contains("FAIL a `status` that runs sits beside"), "{}", alone.stdout);
    unpack(&sandbox, "status");
    assert!(selftest().stdout.contains("PASS a `status` that runs sits beside"));
}

fn verbs_in(help: &str) -> Vec<&str> {
    let listed = help.split("Options:").next().unwrap().lines().filter_map(|line| line.strip_prefix("  "));
    listed.filter_map(|line| line.split(' ').next()).collect()
}

#[test]
fn the_help_leads_with_a_dozen_verbs_and_has_the_rest_on_request() {
    let sandbox = Sandbox::default();
    let help = |words: &[&str]| sandbox.status(words).ok();
    let (short, all) = (help(&["--help"]), help(&["help", "all"]));
    assert_eq!(verbs_in(&short).len(), 12);
    assert!(!verbs_in(&short).contains(&"backfill") && verbs_in(&all).contains(&"backfill"));
    assert_eq!(help(&["help"]), short);
    assert_eq!(help(&["help", "backfill"]), help(&["backfill", "--help"]));
    assert_eq!(sandbox.status(&["help", "nonsense"]).code, 2);
}

#[test]
fn the_manual_has_each_verb_of_the_help_and_no_hidden_one() {
    let sandbox = Sandbox::default();
    let (help, page) = (sandbox.status(&["help", "all"]).ok(), sandbox.status(&["manual"]).ok());
    assert!(verbs_in(&help).contains(&"scan"));
    for verb in verbs_in(&help).into_iter().chain(["snapshot save"]) {
        assert!(page.contains(&format!(".SS \"status {verb}\"\n")), "{verb}");
    }
    assert!(page.contains(r"\-\-dry\-run") && !page.contains("status tint") && !page.contains("status manual"));
}

#[test]
#[cfg(target_os = "linux")]
fn selftest_compiles_the_scripts_of_the_terminals_that_are_installed() {
    let sandbox = crate::mac::mac(&[]);
    sandbox.write("app", "com.apple.finder");
    let reply = r#"case $2 in *"id of application"*) [ "$3" != com.mitchellh.ghostty ] ;; error*) echo '(-1743)' >&2; exit 1 ;; *) printf %s "$3" ;; esac"#;
    sandbox.write("reply", reply);
    sandbox
        .program("osacompile", r#"case $4 in *com.apple.Terminal*) echo 'Expected end of line' >&2; exit 1 ;; esac"#);
    let said = sandbox.status(&["selftest"]);
    assert!(said.code == 1 && said.stderr.contains("Expected end of line"), "{}", said.stderr);
    assert!(said.stdout.contains("PASS the AppleScript that opens a tab in iTerm2 compiles"));
    assert!(said.stdout.contains("FAIL the AppleScript that selects a tab in Terminal compiles"));
    assert!(!said.stdout.contains("Ghostty"));
    assert_eq!(said.stdout.matches("PASS the osascript of `status watch`").count(), 2, "{}", said.stdout);
}

#[test]
fn the_report_of_selftest_names_the_setup_and_nothing_private() {
    let sandbox = crate::iterm().with(&[("USER", "private-user"), ("TERM_PROGRAM_VERSION", "3.6.11-private-build")]);
    sandbox.status(&["install", "claude", "--yes"]).ok();
    let (_tab, agent) = sandbox.agent("claude");
    agent.status(&["set", "purple", "private-label"]).ok();
    let said = agent.status(&["selftest"]);
    let report = said.stdout + &said.stderr;
    assert!(report.contains("Terminal: iTerm2 3.6.11; shell: sh\nConnected: Claude Code; Toolbelt: off"), "{report}");
    for private in ["private", "demo-project", sandbox.root.to_str().unwrap()] {
        assert!(!report.contains(private), "{report}");
    }
}

#[test]
fn a_new_bundle_replaces_the_running_copy_in_applications() {
    let sandbox = Sandbox::default();
    sandbox.program("osascript", r#"case $2 in quit*) rm ~/running ;; *) [ -e ~/running ] && echo true ;; esac"#);
    sandbox.program("open", r#"[ -e ~/running ] || ls "$1" >~/running"#);
    for build in ["first", "second"] {
        let bundle = sandbox.write(format!("my build/Dotbar.app/{build}"), "").parent().unwrap().to_owned();
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/replace-app");
        sandbox.run(Job::new(&[script, bundle.to_str().unwrap()])).silent();
        assert_eq!(sandbox.read("running"), format!("{build}\n"));
        assert!(sandbox.home.join("Applications/Dotbar.app").join(build).exists() && !bundle.exists());
    }
}
