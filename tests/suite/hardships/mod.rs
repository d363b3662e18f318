//! Real faults. Nothing that was declared is lost, the dots come true again, and no agent notices.
#![cfg(target_os = "linux")]

mod clock;
mod disk;
mod hangs;
mod kills;
mod records;
mod reuse;
mod watches;

use std::process::Command;

use dotbar_rig::{Job, Sandbox, StandIn, Started, wait_eq, wait_until};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::fields;

const INSIDE: &str = "DOTBAR_TEST_INSIDE";
/// `declared` returns this after `declare`.
const DECLARED: &str = "purple|memo|TK-7|billing";

/// Returns the arguments with which this program runs only the test in which `closure` is written.
fn arguments_for<F>(_closure: &F) -> [&'static str; 3] {
    let path = std::any::type_name::<F>().trim_end_matches("::{{closure}}");
    ["--exact", path.split_once("::").unwrap().1, "--nocapture"]
}

/// Runs the test again as root of new user, mount and PID namespaces, whose mounts and limits are its own.
fn in_namespaces(test: impl FnOnce()) {
    if std::env::var_os(INSIDE).is_some() {
        return test();
    }
    let mut unshare = Command::new("unshare");
    unshare.args(["--user", "--map-root-user", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"]);
    // The shell does not exec, because it must stay to reap orphans.
    unshare.args(["sh", "-c", r#""$@"; exit"#, "sh"]).env(INSIDE, "1");
    let output = unshare.arg(std::env::current_exe().unwrap()).args(arguments_for(&test)).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.contains(" 1 passed"), "{said}");
}

#[track_caller]
fn sh(sandbox: &Sandbox, script: &str) {
    sandbox.run(Job::shell(&format!("set -e; {script}")).with("STATE", sandbox.state().display())).ok();
}

fn declare(sandbox: &Sandbox, agent: &StandIn) {
    agent.status(&["set", "purple", "TK-7 memo"]).ok();
    sandbox.status(&["rename", &agent.tty, "billing"]).silent();
}

/// Returns the colour, label, ticket and name, as they are on file.
fn declared(sandbox: &Sandbox, agent: &StandIn) -> String {
    let record = sandbox.record(&agent.tty);
    format!("{}|{}", fields(&record, "state label ticket"), fields(&record["dotbar"]["facts"], "renamed"))
}

/// `status watch --json`, whose rows are what the bar would show.
struct Watch<'a> {
    sandbox: &'a Sandbox,
    stream: std::path::PathBuf,
    process: Started,
}

impl<'a> Watch<'a> {
    /// Its timer is so slow that a backfill cannot be the cause of anything that it does later.
    fn start(sandbox: &'a Sandbox) -> Self {
        sandbox.configure("backfill.seconds = 3600\nfront.ask_iterm = 'yes'");
        let stream = sandbox.unique("stream");
        let mut command = sandbox.command("status");
        let process = sandbox.spawn(command.args(["watch", "--json"]).stdout(std::fs::File::create(&stream).unwrap()));
        Self { sandbox, stream, process }
    }

    fn row(&self, agent: &StandIn) -> Value {
        let text = self.sandbox.read(&self.stream);
        let mut rows = text.lines().rev().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        rows.find(|row| row["tty"] == agent.tty.as_str()).unwrap_or_default()
    }

    #[track_caller]
    fn shows(&self, agent: &StandIn, keys: &str, wanted: &str) {
        wait_eq(|| fields(&self.row(agent), keys), wanted);
    }

    /// Stops it, at a moment when it does not hold the tab's lock.
    fn pause(&self, agent: &StandIn) {
        let lock = self.sandbox.hold_lock(&agent.tty);
        let pid = Pid::from_child(&self.process.0);
        kill_process(pid, Signal::STOP).unwrap();
        wait_until("every thread to stop", || {
            let threads = std::fs::read_dir(format!("/proc/{}/task", pid.as_raw_pid())).unwrap().flatten();
            threads.filter_map(|it| std::fs::read_to_string(it.path().join("stat")).ok()).all(|it| it.contains(") T "))
        });
        lock.unlock().unwrap();
    }

    fn resume(&self) {
        kill_process(Pid::from_child(&self.process.0), Signal::CONT).unwrap();
    }

    fn sleep_through(&self, agent: &StandIn, meanwhile: impl FnOnce()) {
        self.pause(agent);
        meanwhile();
        self.resume();
    }
}
