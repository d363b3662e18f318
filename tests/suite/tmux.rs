//! Painting and jumping in a real tmux.

use dotbar_rig::events::*;
use dotbar_rig::{Job, Sandbox, Tab, Tmux, wait_eq, wait_until};

const STYLE: &str = "#{window-status-style}";

/// The client counts as having the focus, though nobody types in it.
pub fn attach(tmux: &Tmux, tab: &Tab, session: &str) {
    tmux.run(&["set", "-g", "focus-events", "on"]);
    tab.resize(80);
    tab.shell.spawn(tmux.job(&["attach", "-t", session]));
    wait_until("the client to attach", || {
        tab.read().is_empty() && tmux.run(&["list-clients"]).contains(&format!("{}:", tab.tty))
    });
}

#[test]
fn a_window_is_painted_and_its_own_options_come_back() {
    let sandbox = Sandbox::default();
    let tmux = sandbox.tmux();
    let (agent, _shell) = tmux.agent("claude", "work");
    tmux.run(&["set-option", "-w", "-t", "main:work", "window-status-style", "fg=red,italics"]);
    let options = || tmux.run(&["show-options", "-w", "-t", "main:work"]);
    let before = options();
    agent.hook(permission("make"));
    wait_eq(|| tmux.ask(&agent.tty, STYLE), "bg=#00b0f0,fg=#000000");
    agent.status(&["set", "purple", "#(touch x) #{pane_id};"]).ok();
    wait_eq(
        || [tmux.ask(&agent.tty, STYLE), tmux.ask(&agent.tty, "#{pane_title}")],
        ["bg=#9400d3,fg=#ffffff", "🟣🛑✦ #(touch x) #{pane_id};"],
    );
    assert!(!tmux.run(&["show-options", "-w", "-t", "main:shell"]).contains("status"));

    agent.hook(stop("Done."));
    agent.status(&["set", "pink", "later"]).ok();
    wait_until("the pink title", || ["🩷 later", "🌸 later"].contains(&tmux.ask(&agent.tty, "#{pane_title}").as_str()));

    let (_watch, tty) = (sandbox.watch(), agent.tty.clone());
    agent.kill();
    wait_eq(options, before);
    wait_eq(|| tmux.ask(&tty, "#{pane_title}"), "");
}

#[test]
fn the_most_urgent_pane_colours_its_window() {
    let sandbox = Sandbox::default();
    let tmux = sandbox.tmux();
    let (left, _left_shell) = tmux.agent("claude", "work");
    let right_shell = tmux.shell(&["split-window", "-t", "main:work"]);
    let right = right_shell.start(&sandbox, Job::new(&["claude"]));
    right.hook(prompt("go"));
    left.hook(question("Which?"));
    right.hook(stop("Done."));
    wait_eq(|| tmux.ask(&right.tty, "#{@dotbar_color}"), "#ffcc00");
    left.hook(prompt("that one"));
    wait_eq(|| tmux.ask(&right.tty, "#{@dotbar_color}"), "#00ff78");

    // The stop mark comes before the order of the colours, as on the bar.
    left.hook(permission("make"));
    wait_eq(|| tmux.ask(&right.tty, "#{@dotbar_color}"), "#00b0f0");
    right.status(&["set", "purple", "--stopped"]).ok();
    wait_eq(|| tmux.ask(&right.tty, "#{@dotbar_color}"), "#9400d3");
    assert_eq!(sandbox.status(&["next", "--dry-run", "--json"]).json()["tty"], right.tty);
}

#[test]
fn a_hung_server_does_not_hold_the_agent_and_the_last_state_wins() {
    use rustix::process::{Pid, Signal, kill_process};
    let sandbox = Sandbox::default();
    let tmux = sandbox.tmux();
    let (agent, _shell) = tmux.agent("claude", "work");
    let server = Pid::from_raw(tmux.ask(&agent.tty, "#{pid}").parse().unwrap()).unwrap();
    kill_process(server, Signal::STOP).unwrap();
    agent.hook(prompt("go"));
    agent.hook(permission("make"));
    agent.status(&["set", "orange"]).ok();
    let log = sandbox.read(sandbox.state().join("errors.log"));
    kill_process(server, Signal::CONT).unwrap();
    wait_eq(|| tmux.ask(&agent.tty, "#{@dotbar_color}"), "#ff8c00");
    // Had each of the three waited for tmux, each would have logged its timeout by then.
    assert!(log.matches("did not finish").count() < 3, "{log}");
}

#[test]
fn a_jump_switches_the_right_client_and_marks_the_turn_seen() {
    let sandbox = Sandbox::default();
    let tmux = sandbox.tmux();
    let (agent, _shell) = tmux.agent("claude", "work");
    agent.hook(stop("Done."));
    sandbox.status(&["focus", &agent.tty]).refused("attach");
    assert_eq!(agent.row()["seen"], false);

    tmux.run(&["new-session", "-d", "-s", "other", "cat"]);
    let (near, far) = (sandbox.tab(), sandbox.tab());
    let showing = |tab: &Tab| {
        tmux.run(&["list-clients", "-F", "#{client_tty} #{window_name}"]).contains(&format!("{} work", tab.tty))
    };
    attach(&tmux, &far, "other");
    let outcome = sandbox.status(&["focus", &agent.tty]);
    assert!(outcome.code == 0 && outcome.stderr.contains("cannot bring this terminal") && showing(&far), "{outcome:?}");
    assert_eq!(agent.row()["seen"], true);

    attach(&tmux, &near, "main:shell");
    tmux.run(&["switch-client", "-c", &format!("/dev/{}", far.tty), "-t", "other"]);
    sandbox.status(&["focus", &agent.tty]).ok();
    assert_eq!((showing(&near), showing(&far)), (true, false));
}

/// On macOS this would open a real iTerm2.
#[cfg(target_os = "linux")]
#[test]
fn a_jump_goes_on_to_the_clients_own_terminal() {
    let sandbox = Sandbox::default().with(&dotbar_rig::ITERM);
    sandbox.program("open", r#"echo "$@" >"$HOME/opened""#);
    let tmux = sandbox.tmux();
    let (agent, _shell) = tmux.agent("claude", "work");
    let (tab, session) = (sandbox.tab(), "w3t1p0:AAAAAAAA-0000-0000-0000-000000000000");
    tab.resize(80);
    tab.shell.spawn(tmux.job(&["attach"]).with("ITERM_SESSION_ID", session));
    wait_until("the client to attach", || !tmux.run(&["list-clients"]).is_empty());
    sandbox.status(&["focus", &agent.tty]).silent();
    assert_eq!(sandbox.read("opened"), format!("iterm2:reveal?sessionid={session}\n"));
}

#[test]
fn an_inherited_tmux_variable_paints_and_selects_no_pane() {
    let sandbox = Sandbox::default();
    let tmux = sandbox.tmux();
    let (inside, _shell) = tmux.agent("claude", "work");
    let tab = sandbox.tab();
    let variable = tmux.ask(&inside.tty, "#{socket_path},#{pid},0");
    let outside = tab.shell.start(&sandbox, Job::new(&["claude"]).with("TMUX", variable).with("TMUX_PANE", "%1"));
    outside.hook(permission("make"));
    inside.hook(prompt("go"));
    wait_eq(|| tmux.ask(&inside.tty, "#{@dotbar_color}"), "#00c853");
    sandbox.status(&["focus", &tab.tty]).refused("no pane");
}

#[test]
fn a_theme_that_hides_the_style_gets_a_mark_and_doctor_gives_the_line_that_mends_it() {
    let sandbox = Sandbox::default();
    let tmux = sandbox.tmux();
    let (agent, _shell) = tmux.agent("claude", "work");
    let theme = |format| tmux.run(&["set", "-g", "window-status-format", format]);
    theme("#[fg=white]#[bg=#44475a] it's #W ");
    tmux.run(&["set", "-w", "-t", "main:work", "window-status-current-format", "#[bg=red] mine "]);
    let options = || tmux.run(&["show-options", "-w", "-t", "main:work"]);
    let (before, entry) = (options(), |name| tmux.ask(&agent.tty, &format!("#{{E:window-status-{name}}}")));
    agent.hook(permission("make"));
    wait_eq(
        || ["format", "current-format"].map(entry),
        [" ● #[fg=white]#[bg=#44475a] it's work ", " ● #[bg=red] mine "],
    );
    assert_eq!(tmux.run(&["show-options", "-w", "-t", "main:shell"]), "automatic-rename off");

    theme("#[bg=blue] it's #W ");
    agent.hook(prompt("go"));
    wait_eq(|| entry("format"), " ● #[bg=blue] it's work ");

    let doctor = || sandbox.status(&["doctor"]).stdout;
    let line = doctor().lines().find_map(|line| Some(line.split_once("reload it: ")?.1.to_owned())).unwrap();
    tmux.run(&["source-file", sandbox.write("tmux.conf", line).to_str().unwrap()]);
    agent.hook(permission("make"));
    wait_eq(|| entry("format"), "#[bg=blue]#[bg=#00b0f0,fg=#000000] it's work ");
    assert!(doctor().contains("tmux can be painted and jumped to"));

    agent.hook(event("SessionEnd", serde_json::json!({"reason": "other"})));
    wait_eq(options, before);
}

fn session_in(tmux: &Tmux, tab: &Tab) -> String {
    let clients = tmux.run(&["list-clients", "-F", "#{client_tty} #{session_name}"]);
    clients.lines().find_map(|line| Some(line.strip_prefix(&format!("/dev/{} ", tab.tty))?.to_owned())).unwrap()
}

#[test]
fn a_jump_from_a_popup_moves_the_client_that_shows_the_popup() {
    let sandbox = Sandbox::default();
    let tmux = sandbox.tmux();
    let (agent, _shell) = tmux.agent("claude", "work");
    agent.hook(permission("make"));
    let (users, other) = (sandbox.tab(), sandbox.tab());
    for (tab, session) in [(&users, "one"), (&other, "two")] {
        tmux.run(&["new-session", "-d", "-s", session, "cat"]);
        attach(&tmux, tab, session);
    }
    let popup = ["display-popup", "-E", "-c", &format!("/dev/{}", users.tty), "-t", "one:", "status next"];
    tmux.run(&popup);
    wait_eq(|| [&users, &other].map(|tab| session_in(&tmux, tab)), ["main", "two"]);
}

#[test]
fn of_two_clients_of_one_session_the_one_whose_key_opened_the_popup_moves() {
    let sandbox = Sandbox::default();
    let tmux = sandbox.tmux();
    let (agent, _shell) = tmux.agent("claude", "work");
    agent.hook(permission("make"));
    tmux.run(&["new-session", "-d", "-s", "shared", "cat"]);
    let (users, other) = (sandbox.tab(), sandbox.tab());
    [&users, &other].into_iter().for_each(|tab| attach(&tmux, tab, "shared"));
    let popup = "tmux wait-for -S opened; tmux wait-for typed; status next";
    tmux.run(&["bind", "-n", "N", "display-popup", "-E", popup]);
    tmux.run(&["bind", "-n", "T", "wait-for", "-S", "typed"]);
    users.type_in("N");
    tmux.run(&["wait-for", "opened"]);
    other.type_in("T");
    wait_eq(|| [&users, &other].map(|tab| session_in(&tmux, tab)), ["main", "shared"]);
}
