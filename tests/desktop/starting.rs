//! The app as the desktop starts it, and its check of itself.

use dotbar_rig::wait_eq;

use crate::harness::*;

#[test]
fn started_with_a_bare_path_it_finds_the_agents_that_the_login_shell_finds() {
    let screen = Screen::start();
    let sandbox = &screen.sandbox;
    sandbox.write_script("tools/gemini", "#!/bin/sh\n");
    sandbox.write(".profile", "echo Welcome; echo >>~/logins; case $- in *i*) PATH=~/tools:$PATH ;; esac");
    let mut from_finder = sandbox.app();
    from_finder.env("PATH", "/usr/bin:/bin").env_remove("TERM").env_remove("LANG");
    let app = App::run(&screen, from_finder);
    screen.rect(BAR);
    let panel = app.open(PANEL);
    panel.find("button", "Settings").click();
    panel.find("button", "Connect Gemini CLI");
    assert_eq!(sandbox.read("logins"), "\n");
}

#[test]
fn selftest_has_the_running_app_check_itself() {
    let screen = connected_screen();
    let sandbox = &screen.sandbox;
    assert!(!sandbox.status(&["selftest"]).ok().contains("the bar's page"));
    assert!(!sandbox.app().arg("check-app").status().unwrap().success(), "a check starts no app");
    let _app = App::start(&screen);
    assert!(sandbox.status(&["selftest", "--app"]).ok().contains("PASS the bar's page has loaded"));
    sandbox.configure("shortcuts.next = 'nonsense'");
    wait_eq(|| sandbox.status(&["selftest"]).stdout.contains("FAIL the app has taken its shortcuts"), true);
}
