//! Agents in a tmux behind a real sshd, with logins that come and go.

use std::path::PathBuf;
use std::time::Duration;

use dotbar_engine::files::Lock;
use dotbar_engine::paths::PROGRAM_UNDER_HOME;
use dotbar_engine::process::{Kernel, Table};
use dotbar_rig::events::*;
use dotbar_rig::servers::Sshd;
use dotbar_rig::{Job, Sandbox, StandIn, Tab, Tmux, wait_eq, wait_for, wait_until};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::setup::setup;
use super::{hook, row};
use crate::{fields, iterm};

#[derive(Clone, Copy, PartialEq)]
enum Program {
    Static,
    Shim,
}

struct Machines {
    sshd: Sshd,
    near: Sandbox,
    far: Sandbox,
}

/// A tab whose `wrap` is attached to a session of the far tmux.
struct Login {
    tab: Tab,
    client: i32,
}

impl Machines {
    fn with(program: Program) -> Self {
        let (near, far) = (iterm(), Sandbox::default());
        if program == Program::Shim {
            far.program("uname", "echo riscv64");
        }
        let sshd = far.sshd();
        near.run(setup(&sshd, &["--yes"])).ok();
        Self { sshd, near, far }
    }

    fn attach(&self, tmux: &Tmux, session: &str) -> Login {
        let clients = || Vec::from_iter(tmux.run(&["list-clients", "-F", "#{client_pid}"]).lines().map(str::to_owned));
        let (before, tab, mut job) = (clients(), self.near.tab(), self.sshd.ssh(&["-tt", "box"]));
        job.words.extend([tmux.job(&["attach", "-t", session]).words.join(" "), "; exec cat".to_owned()]);
        job.words.splice(..0, ["sh", "-c", r#"exec status wrap -- "$@" </dev/tty >/dev/null"#, "sh"].map(String::from));
        tab.shell.spawn(job);
        let client = wait_for("the client", || clients().into_iter().find(|client| !before.contains(client)));
        Login { tab, client: client.parse().unwrap() }
    }

    fn shows(&self, login: &Login, keys: &str) -> String {
        login.tab.read();
        row(&self.near, &login.tab, keys)
    }

    fn listed(&self, login: &Login, keys: &str) -> Vec<String> {
        login.tab.read();
        let rows = self.near.scan();
        let rows: Vec<_> = rows.iter().filter(|row| row["tty"] == *login.tab.tty).collect();
        assert!(rows.len() <= 1, "{rows:?}");
        rows.iter().flat_map(|row| row["remote_sessions"].as_array().unwrap()).map(|its| fields(its, keys)).collect()
    }

    fn has_uplink(&self) -> bool {
        Lock::take(&self.far.state().join("uplink/lock"), Duration::ZERO).unwrap().is_none()
    }
}

impl Login {
    fn variable(&self, name: &str) -> String {
        Kernel.environment(self.client).unwrap().get(name).unwrap().to_owned()
    }

    /// The login stays, as it does for a user who detaches.
    fn detach(&self) {
        kill_process(Pid::from_raw(self.client).unwrap(), Signal::TERM).unwrap();
    }

    fn signal_sshd(&self, signal: Signal) {
        let sshd = Kernel.ancestry(self.client).find(|above| above.name.starts_with("sshd")).unwrap();
        kill_process(Pid::from_raw(sshd.id.pid).unwrap(), signal).unwrap();
    }

    /// Gives new panes the variables that they would have if this login had started the server.
    fn leak_into(&self, tmux: &Tmux) {
        for name in ["DOTBAR_SESSION", "DOTBAR_BROKER_TOKEN", "DOTBAR_BROKER_SOCK"] {
            tmux.run(&["set-environment", "-g", name, &self.variable(name)]);
        }
    }
}

/// The agent is the pane's own process, as a foreground job would be.
fn agent(far: &Sandbox, tmux: &Tmux, session: &str, window: &str) -> StandIn {
    StandIn::launch(far, "claude", |program, socket| {
        let variable = format!("{}={}", dotbar_rig::SOCKET_VARIABLE, socket.display());
        tmux.run(&["new-window", "-d", "-t", session, "-n", window, "env", &variable, program.to_str().unwrap()]);
    })
}

#[test]
fn each_login_gets_its_own_session_whoever_started_the_server() {
    for program in [Program::Static, Program::Shim] {
        let machines = Machines::with(program);
        let tmux = machines.far.tmux();
        tmux.run(&["new-session", "-d", "-s", "side", "cat"]);
        let first = machines.attach(&tmux, "main");
        first.leak_into(&tmux);
        let second = machines.attach(&tmux, "side");
        let [one, two] = ["main:", "side:"].map(|session| agent(&machines.far, &tmux, session, "api"));
        hook(&one, prompt("go"));
        hook(&two, permission("make deploy"));
        wait_eq(
            || [&first, &second].map(|login| machines.listed(login, "window activity")),
            [["1:api|working"], ["1:api|permission"]].map(Vec::from),
        );
        wait_eq(|| [&first, &second].map(|login| login.tab.shows("colour")), ["00c853", "00b0f0"]);

        two.run(Job::shell(&format!("~/{PROGRAM_UNDER_HOME} set purple 'sign the memo'"))).ok();
        hook(&two, bash("PostToolUse", "make deploy"));
        wait_eq(|| machines.shows(&second, "color reason"), "purple|sign the memo");
        assert_eq!(machines.shows(&first, "color"), "green");
    }
}

#[test]
fn three_agents_behind_one_tab_are_each_listed_and_as_true_as_local_ones() {
    let machines = Machines::with(Program::Static);
    let (near, far, tmux) = (&machines.near, &machines.far, machines.far.tmux());
    let login = machines.attach(&tmux, "main");
    let [api, web, docs] = ["api", "web", "docs"].map(|window| agent(far, &tmux, "main:", window));
    for (agent, task) in [(&api, "mend the api"), (&web, "style the page"), (&docs, "write the guide")] {
        hook(agent, prompt(task));
    }
    hook(&docs, stop("Written."));
    hook(&web, permission("npm install"));
    let wanted = ["2:web|style the page|permission", "3:docs|write the guide|done", "1:api|mend the api|working"];
    wait_eq(|| machines.listed(&login, "window name activity"), wanted);
    assert_eq!(machines.shows(&login, "name remote runtime cwd resume_command"), "style the page|ssh box|claude||null");
    wait_until("the title", || login.tab.shows("tab").contains("style the page"));
    assert_eq!(near.status(&["line"]).ok(), "🔵1 ✓1 🟢1\n");
    let _watch = near.watch();
    wait_until("the refusal", || near.status(&["reply", &login.tab.tty, "go on"]).stderr.contains("runs in ssh box"));

    // What is done to the tab is done to the session that it shows, and the next most urgent then takes its place.
    near.status(&["snooze", &login.tab.tty, "1h"]).ok();
    wait_until("the title", || login.tab.shows("tab").contains("write the guide"));
    assert_eq!(near.status(&["next", "--dry-run", "--json"]).json()["name"], "write the guide");

    // No hook tells of an approval, of Esc or of a kill.
    write_session_file(far, &web, json!({"status": "busy"}));
    write_session_file(far, &api, json!({"status": "idle"}));
    docs.signal(Signal::KILL);
    wait_eq(|| machines.listed(&login, "window activity"), ["2:web|working", "1:api|idle"]);

    assert!(machines.has_uplink());
    [api, web].iter().for_each(|agent| agent.signal(Signal::KILL));
    wait_eq(|| (machines.shows(&login, "activity"), login.tab.shows("colour")), ("no row".into(), "default".into()));
    wait_until("the uplink to end", || !machines.has_uplink());
}

#[test]
fn a_session_follows_its_user_to_another_tab() {
    for program in [Program::Static, Program::Shim] {
        let machines = Machines::with(program);
        let tmux = machines.far.tmux();
        let first = machines.attach(&tmux, "main");
        first.leak_into(&tmux);
        let agent = agent(&machines.far, &tmux, "main:", "api");
        hook(&agent, prompt("go"));
        wait_eq(|| machines.shows(&first, "activity"), "working");
        first.detach();
        wait_eq(|| machines.shows(&first, "activity"), "no row");

        hook(&agent, permission("make deploy"));
        let second = machines.attach(&tmux, "main");
        if program == Program::Shim {
            hook(&agent, permission("make deploy"));
        }
        wait_eq(|| machines.shows(&second, "activity detail"), "permission|Allow Bash: make deploy");
        wait_eq(|| [&first, &second].map(|login| login.tab.shows("colour")), ["default", "00b0f0"]);
    }
}

#[test]
fn a_login_finds_the_agents_that_began_before_any_wrap() {
    let machines = Machines::with(Program::Static);
    let tmux = machines.far.tmux();
    let agent = agent(&machines.far, &tmux, "main:", "api");
    hook(&agent, question("Which colour?"));
    assert!(!machines.has_uplink());
    let login = machines.attach(&tmux, "main");
    wait_eq(|| machines.shows(&login, "activity"), "question");
}

#[test]
fn a_stopped_link_shows_as_lost_and_what_happened_meanwhile_arrives_with_its_return() {
    for program in [Program::Static, Program::Shim] {
        let machines = Machines::with(program);
        let tmux = machines.far.tmux();
        let (login, agent) = (machines.attach(&tmux, "main"), agent(&machines.far, &tmux, "main:", "api"));
        let marker = PathBuf::from(login.variable("DOTBAR_BROKER_SOCK") + ".lost");
        hook(&agent, prompt("go"));
        wait_eq(|| machines.shows(&login, "color"), "green");

        login.signal_sshd(Signal::STOP);
        wait_eq(|| machines.shows(&login, "color reason"), "none|The link is lost");
        wait_until("the title", || login.tab.shows("tab").contains("link lost"));
        assert_eq!(login.tab.shows("colour"), "default");
        // The static program's hooks never touch the link. The shim's wait no more once this file is there.
        wait_eq(|| (hook(&agent, bash("PreToolUse", "make deploy")), marker.exists()).1, program == Program::Shim);
        hook(&agent, permission("make deploy"));

        login.signal_sshd(Signal::CONT);
        wait_eq(|| machines.shows(&login, "activity"), "permission");
        wait_until("hooks to wait again", || (hook(&agent, stop("Done.")), !marker.exists()).1);
    }
}

#[test]
fn a_login_without_tmux_is_followed_and_only_the_host_paints_it() {
    let machines = Machines::with(Program::Static);
    let tab = machines.near.tab();
    let agent = StandIn::launch(&machines.far, "claude", |program, socket| {
        let variable = format!("{}={}", dotbar_rig::SOCKET_VARIABLE, socket.display());
        let mut job = machines.sshd.ssh(&["-tt", "box", "env", &variable, program.to_str().unwrap()]);
        job.words.splice(..0, ["sh", "-c", r#"exec status wrap -- "$@" </dev/tty >~/screen"#, "sh"].map(String::from));
        tab.shell.spawn(job);
    });
    hook(&agent, permission("make"));
    wait_eq(|| tab.shows("colour"), "00b0f0");
    write_session_file(&machines.far, &agent, json!({"status": "busy"}));
    wait_eq(|| tab.shows("colour"), "00c853");
    assert_eq!(agent.status(&["set", "pink", "--json"]).json(), json!({"forwarded": true}));
    agent.status(&["ticket", "ENG-7"]).ok();
    wait_eq(|| row(&machines.near, &tab, "color ticket"), "pink|ENG-7");
    assert_eq!(machines.near.read("screen"), "");

    let nested = agent.run(Job::shell("status wrap -- env 2>/dev/tty")).ok();
    assert!(!nested.contains("DOTBAR_") && nested.contains("HOME="), "{nested}");
    wait_until("the reason", || machines.near.read("screen").contains("a `wrap` inside a `wrap`"));
}
