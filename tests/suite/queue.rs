//! The queue, what can be done to a row, and the ways to follow it without the app.

use std::fs::File;

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox, Started, Tab, Tmux, wait_eq, wait_for, wait_until};
use serde_json::{Value, json};

use crate::tmux::attach;
use crate::{fields, iterm};

fn attached(sandbox: &Sandbox) -> (Tmux<'_>, Tab) {
    let (tmux, client) = (sandbox.tmux(), sandbox.tab());
    attach(&tmux, &client, "main");
    (tmux, client)
}

fn peek(sandbox: &Sandbox) -> Value {
    sandbox.status(&["next", "--dry-run", "--json"]).json()
}

fn needing(sandbox: &Sandbox) -> Value {
    sandbox.status(&["line", "--json"]).json()["needs"].take()
}

/// Only the lines that are whole.
fn rows_in(sandbox: &Sandbox, file: &str) -> Vec<Value> {
    let text = sandbox.read(file);
    text.split_inclusive('\n')
        .filter(|line| line.ends_with('\n'))
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn stream(sandbox: &Sandbox) -> Started {
    sandbox.spawn(
        sandbox.command("status").args(["watch", "--json"]).stdout(File::create(sandbox.home.join("stream")).unwrap()),
    )
}

#[test]
fn back_returns_to_the_pane_before_the_latest_jump_even_one_without_an_agent() {
    let sandbox = Sandbox::default();
    let (tmux, client) = attached(&sandbox);
    let [one, two] = ["one", "two"].map(|name| tmux.agent("claude", name));
    let after = |words: &[&str]| {
        sandbox.status(words).ok();
        client.read();
        tmux.run(&["list-clients", "-F", "#{window_name}"])
    };
    sandbox.status(&["back"]).refused("no jump to go back from");
    assert_eq!([after(&["focus", &one.0.tty]), after(&["back"])], ["one", "shell"]);
    after(&["focus", &one.0.tty]);
    two.0.hook(permission("make"));
    assert_eq!([after(&["next"]), after(&["back"])], ["two", "one"]);
    tmux.run(&["kill-window", "-t", "main:one"]);
    sandbox.status(&["back"]).refused("has no pane");
}

#[test]
fn next_goes_by_urgency_then_the_longest_wait_then_the_finished_and_starts_over() {
    let sandbox = Sandbox::default();
    let (tmux, client) = attached(&sandbox);
    let [done, asks, late, early, busy] =
        ["done", "asks", "late", "early", "busy"].map(|name| tmux.agent("claude", name));
    busy.0.hook(prompt("go"));
    assert_eq!(peek(&sandbox), json!(null));
    assert_eq!(sandbox.status(&["next"]).ok(), "Nobody needs you.\n");

    done.0.hook(stop("Done."));
    asks.0.hook(question("Which?"));
    early.0.hook(permission("make"));
    next_ms();
    late.0.hook(permission("make"));
    let showing = || {
        client.read();
        tmux.run(&["list-clients", "-F", "#{window_name}"])
    };
    let first = format!("{}|Allow Bash: make", early.0.tty);
    assert_eq!([peek(&sandbox), peek(&sandbox)].map(|row| fields(&row, "tty reason")), [first.as_str(); 2]);
    assert_eq!(showing(), "shell");

    let press = |_| {
        let row = sandbox.status(&["next", "--json"]).json();
        assert_eq!(tmux.ask(row["tty"].as_str().unwrap(), "#{window_name}"), showing());
        showing()
    };
    assert_eq!((0..8).map(press).collect::<Vec<_>>().join(" "), "early late asks done early late asks early");
    assert_eq!(done.0.row()["seen"], true);
}

#[test]
fn a_tab_that_cannot_be_reached_does_not_block_the_rest() {
    let sandbox = Sandbox::default();
    let (tmux, _client) = attached(&sandbox);
    let ((_tab, unreachable), (agent, _shell)) = (sandbox.agent("claude"), tmux.agent("claude", "work"));
    unreachable.hook(permission("make"));
    agent.hook(question("Which?"));
    sandbox.status(&["next"]).refused("cannot bring");
    assert_eq!(sandbox.status(&["next", "--json"]).json()["tty"], agent.tty);
}

#[test]
fn a_finished_turn_is_seen_once_the_user_switches_to_its_window() {
    let sandbox = Sandbox::default();
    let (tmux, _client) = attached(&sandbox);
    let [(visited, _a), (other, _b)] = ["visited", "other"].map(|name| tmux.agent("claude", name));
    let _watch = sandbox.watch();
    visited.hook(stop("Done."));
    other.hook(stop("Done."));
    wait_until("the tick in the title", || tmux.ask(&visited.tty, "#{pane_title}").contains('✓'));
    tmux.run(&["select-window", "-t", "main:visited"]);
    wait_eq(|| visited.row()["seen"].take(), true);
    wait_until("the tick to go", || !tmux.ask(&visited.tty, "#{pane_title}").contains('✓'));
    assert_eq!(fields(&peek(&sandbox), "tty seen"), format!("{}|false", other.tty));
}

#[test]
fn a_pane_that_nobody_types_in_is_not_seen_where_tmux_hears_of_no_focus() {
    let sandbox = Sandbox::default();
    let ((focused, _client), unknown) = (attached(&sandbox), sandbox.tmux());
    let [(watched, _a), (left, _b)] = [&focused, &unknown].map(|tmux| tmux.agent("claude", "work"));
    for tmux in [&focused, &unknown] {
        tmux.run(&["select-window", "-t", "main:work"]);
    }
    // A pane of the first server stands in for a terminal that cannot tell what is in front, and can be typed into.
    let client = unknown.job(&["attach"]).words;
    let client: Vec<_> = client.iter().map(String::as_str).collect();
    focused.run(&[&["new-session", "-d", "-s", "terminal", "env", "-u", "TMUX"], &client[..]].concat());
    let typed_at = || unknown.run(&["list-clients", "-F", "#{client_activity}"]).parse::<u64>();
    wait_until("the user to have left", || typed_at().is_ok_and(|seconds| seconds + 4 < now_ms() / 1000));
    left.hook(stop("Done."));
    let _watch = sandbox.watch();
    // By the second visit, a whole look at both panes is over.
    for _ in 0..2 {
        watched.hook(prompt("go"));
        watched.hook(stop("Done."));
        wait_eq(|| watched.row()["seen"].take(), true);
    }
    assert_eq!(left.row()["seen"], false);
    wait_until("typing to count as a visit", || {
        focused.run(&["send-keys", "-t", "terminal:", "x"]);
        left.row()["seen"] == true
    });
}

#[test]
fn a_snooze_leaves_the_queue_and_the_count_until_the_reason_changes() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("claude");
    agent.hook(question("Which?"));
    sandbox.status(&["snooze", &tab.tty, "1h"]).silent();
    assert_eq!([peek(&sandbox), needing(&sandbox)], [json!(null), json!(0)]);
    assert!(agent.row()["snoozed_until"].is_string() && !tab.shows("tab").contains('✦'));
    sandbox.status(&["snooze", &tab.tty, "off"]).silent();
    assert_eq!(needing(&sandbox), 1);

    sandbox.status(&["snooze", &tab.tty, "1h"]).silent();
    agent.hook(prompt("that one"));
    agent.hook(question("And now?"));
    assert_eq!(fields(&peek(&sandbox), "reason snoozed_until"), "And now?|null");
    // The snooze is spent, so the first reason is news again.
    agent.hook(prompt("the other"));
    agent.hook(question("Which?"));
    assert_eq!(needing(&sandbox), 1);
    assert_eq!(sandbox.status(&["snooze", &tab.tty, "soon"]).code, 2);
}

#[test]
fn a_snooze_ends_when_its_time_is_up() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("claude");
    agent.hook(permission("make"));
    let _watch = sandbox.watch();
    sandbox.status(&["snooze", &tab.tty, "2s"]).silent();
    wait_until("the star to come back", || tab.shows("tab").contains('✦'));
    assert_eq!(fields(&peek(&sandbox), "tty snoozed_until"), format!("{}|null", tab.tty));
}

#[test]
fn parking_lasts_until_the_next_prompt_and_a_name_until_it_is_taken_back() {
    let sandbox = iterm();
    let (tab, agent) = sandbox.agent("claude");
    agent.hook(stop("Done."));
    sandbox.status(&["park", &tab.tty]).silent();
    assert_eq!((peek(&sandbox), tab.shows("colour").as_str()), (json!(null), "ff69b4"));
    sandbox.status(&["rename", &tab.tty, "-billing\u{202e} bug "]).silent();
    agent.hook(prompt("go"));
    assert_eq!(tab.shows("tab"), "🟢 -billing bug");
    assert_eq!(sandbox.status(&["rename", &tab.tty, "two\nlines"]).code, 1);
    sandbox.status(&["rename", &tab.tty]).silent();
    assert_eq!(tab.shows("tab"), "🟢 demo-project");
}

#[test]
fn the_resume_command_survives_a_shell() {
    let sandbox = Sandbox::default();
    let folder = sandbox.root.join("it's $(touch x); `here`");
    std::fs::create_dir(&folder).unwrap();
    let tab = sandbox.tab();
    let agent = tab.shell.start(&sandbox, Job { cwd: Some(folder.clone()), ..Job::new(&["claude"]) });
    sandbox.status(&["resume-command", &tab.tty]).refused("has not told its id");
    agent.hook(event("SessionStart", json!({"source": "startup", "cwd": folder})));
    sandbox.program("pbcopy", r#"cat >"$HOME/copied"; echo "$LC_ALL" >"$HOME/locale""#);
    let command = sandbox.status(&["resume-command", &tab.tty, "--copy", "--json"]).json();
    assert_eq!([&agent.row()["resume_command"], &json!(sandbox.read("copied"))], [&command; 2]);
    assert_eq!(sandbox.read("locale"), "en_US.UTF-8\n");
    let script = format!(r#"claude() {{ echo "$PWD|$1|$2"; }}; {}"#, command.as_str().unwrap());
    assert_eq!(sandbox.run(Job::shell(&script)).ok(), format!("{}|--resume|session-1\n", folder.display()));

    sandbox.configure("[agents.claude]\nprefix = ['sandbox']");
    assert_eq!(agent.row()["resume_command"], "status resume session-1 --here");
    assert!(sandbox.status(&["resume-command", &tab.tty]).ok().ends_with(" sandbox claude --resume session-1\n"));
}

/// On macOS this would open a real browser.
#[cfg(target_os = "linux")]
#[test]
fn a_ticket_is_opened_or_what_is_missing_is_named() {
    let sandbox = Sandbox::default();
    sandbox.program("xdg-open", r#"echo "$@" >"$HOME/opened""#);
    let (tab, agent) = sandbox.agent("claude");
    let open = || sandbox.status(&["open-ticket", &tab.tty]);
    open().refused("has no ticket");
    agent.hook(prompt("fix ABC-12"));
    open().refused("tickets.url");
    sandbox.configure("tickets.url = 'https://tracker.example/{id}'");
    open().silent();
    wait_eq(|| sandbox.read("opened"), "https://tracker.example/ABC-12\n");
}

#[test]
fn the_line_counts_and_no_name_becomes_markup() {
    let sandbox = Sandbox::default();
    let line = |format| sandbox.status(&["line", "--format", format]);
    assert_eq!([line("text").ok(), line("swiftbar").ok()], ["\n", "○\n---\nNo sessions\n"]);
    assert_eq!(line("waybar").json()["class"], "none");

    let events = [permission("a | b"), permission("make"), question("Which?"), stop("Done."), prompt("go")];
    let sessions = events.map(|event| {
        let (tab, agent) = sandbox.agent("claude");
        agent.hook(event);
        (tab, agent)
    });
    let tty = &sessions[0].0.tty;
    sandbox.status(&["rename", tty, "<b>&#(id)|bash=x"]).silent();
    assert_eq!(line("text").ok(), "🔵2 🟡1 ✓1 🟢1\n");
    let tmux = "🔵#[bold,fg=#00b0f0]2#[default] 🟡#[bold,fg=#ffcc00]1#[default] ✓#[bold,fg=#00ff78]1#[default] 🟢#[bold,fg=#00c853]1#[default]\n";
    assert_eq!(line("tmux").ok(), tmux);
    assert_eq!(fields(&sandbox.status(&["line", "--json"]).json(), "needs finished working sessions"), "3|1|1|5");

    let waybar = line("waybar").json();
    assert_eq!(fields(&waybar, "text class"), "🔵2 🟡1 ✓1 🟢1|needs");
    assert!(fields(&waybar, "tooltip").starts_with("🔵 &lt;b&gt;&amp;#(id)|bash=x · Allow Bash: a | b\n"), "{waybar}");

    let swiftbar = line("swiftbar").ok();
    let items: Vec<_> = swiftbar.lines().skip(3).map(|item| item.split('|').collect::<Vec<_>>()).collect();
    assert_eq!(items.iter().map(Vec::len).collect::<Vec<_>>(), [2; 5]);
    assert_eq!(items[0][0], "🔵 <b>&#(id)¦bash=x · Allow Bash: a ¦ b ");
    assert!(items[0][1].ends_with(&format!("param1=focus param2={tty} terminal=false")), "{swiftbar}");
}

#[test]
fn watch_prints_a_line_for_each_change_and_a_last_one() {
    let sandbox = Sandbox::default();
    let (_tab, agent) = sandbox.agent("claude");
    agent.hook(prompt("go"));
    let _watch = stream(&sandbox);
    let lines = || rows_in(&sandbox, "stream").iter().map(|row| fields(row, "activity live")).collect::<Vec<_>>();
    wait_eq(lines, ["working|true"]);
    agent.hook(permission("make"));
    wait_eq(lines, ["working|true", "permission|true"]);
    agent.kill();
    wait_eq(lines, ["working|true", "permission|true", "permission|false"]);
}

#[test]
fn watch_prints_a_line_whichever_part_of_a_row_changes() {
    let sandbox = Sandbox::default();
    let (tab, agent) = sandbox.agent("claude");
    let hook = |mut payload: Value, id: &str, folder: &str| {
        (payload["session_id"], payload["cwd"]) = (json!(id), json!(sandbox.home.join(folder)));
        agent.hook(payload);
    };
    sandbox.write("repository/.git/HEAD", "ref: refs/heads/main\n");
    hook(start(), "first", "repository");
    sandbox.status(&["rename", &tab.tty, "api"]).silent();
    let _watch = stream(&sandbox);
    let is_told = |key: &str| {
        let wanted = agent.row()[key].take();
        wait_eq(|| rows_in(&sandbox, "stream").pop().map(|mut row| row[key].take()), Some(wanted));
    };
    is_told("session_id");
    hook(event("SessionStart", json!({"source": "clear"})), "second", "repository");
    is_told("resume_command");
    hook(prompt("go"), "second", "repository");
    is_told("activity");
    hook(prompt("go"), "second", "repository/src");
    is_told("cwd");
    sandbox.write("repository/.git/HEAD", "ref: refs/heads/other\n");
    hook(prompt("go"), "second", "repository/src");
    is_told("branch");
    for duration in ["1h", "2h"] {
        sandbox.status(&["snooze", &tab.tty, duration]).silent();
        is_told("snoozed_until");
    }
    agent.kill();
    wait_eq(|| fields(&rows_in(&sandbox, "stream").pop().unwrap(), "live session_id branch"), "false|second|other");
}

#[test]
fn json_escapes_what_a_terminal_would_obey() {
    let sandbox = Sandbox::default();
    let folder = sandbox.root.join("a\u{9b}2J\u{202e}\u{7f}\u{2028}é");
    let folder = folder.to_str().unwrap();
    sandbox.run(Job::new(&["git", "init", folder])).ok();
    let tab = sandbox.tab();
    let _agent = tab.shell.start(&sandbox, Job { cwd: Some(folder.into()), ..Job::new(&["claude"]) });
    let _watch = stream(&sandbox);
    wait_for("a row", || rows_in(&sandbox, "stream").pop());
    let verbs = [&["scan", "--json"][..], &["explain", &tab.tty, "--json"], &["git", folder, "--json"]];
    for printed in verbs.map(|words| sandbox.status(words).ok()).into_iter().chain([sandbox.read("stream")]) {
        assert!(
            printed.contains(r"a\u009b2J\u202e\u007f\u2028é") && !printed.contains(['\u{9b}', '\u{202e}']),
            "{printed}"
        );
    }
    assert_eq!(sandbox.scan()[0]["cwd"], folder);
}

#[test]
fn the_users_command_gets_each_new_state_on_stdin_but_no_tool_calls() {
    let sandbox = Sandbox::default();
    sandbox.write_script("tell", "#!/bin/sh\ncat >>\"$HOME/$1\"\n");
    sandbox.configure("notifications.command = ['~/tell', 'told']");
    let (_tab, agent) = sandbox.agent("claude");
    agent.hook(prompt("go"));
    let _watch = stream(&sandbox);
    wait_for("the first row", || rows_in(&sandbox, "stream").pop());
    agent.hook(bash("PreToolUse", "ls"));
    agent.hook(bash("PostToolUse", "ls"));
    agent.hook(permission("echo $(id)"));
    let told = || rows_in(&sandbox, "told").iter().map(|row| fields(row, "reason live")).collect::<Vec<_>>();
    wait_eq(told, ["Allow Bash: echo $(id)|true"]);
    agent.kill();
    wait_eq(told, ["Allow Bash: echo $(id)|true", "Allow Bash: echo $(id)|false"]);
}
