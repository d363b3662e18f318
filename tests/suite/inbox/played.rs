//! An agent in a tab that asks, takes answers and takes prompts as the real one was seen to, through what was installed.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::symlink;
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::Mutex;

use dotbar_rig::{Job, Outcome, PATIENCE, Sandbox, Tab, find_program, wait_eq, wait_for, wait_until};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::codex_daemon::Codex;

enum Host {
    /// Node, under the agent's name, with a script from `hosts`.
    Script(Mutex<BufReader<UnixStream>>),
    Codex(Box<Codex>),
}

pub struct Played<'a> {
    pub name: &'static str,
    pub tab: Tab,
    pub pid: i32,
    host: Host,
    sandbox: &'a Sandbox,
}

fn script(sandbox: &Sandbox, tab: &Tab, name: &str) -> (i32, Host) {
    let (folder, socket) = (sandbox.unique("node"), sandbox.unique("socket"));
    std::fs::create_dir(&folder).unwrap();
    symlink(find_program("node"), folder.join(name)).unwrap();
    let listener = UnixListener::bind(&socket).unwrap();
    listener.set_nonblocking(true).unwrap();
    let source = format!("{}/tests/suite/inbox/hosts/{}.js", env!("CARGO_MANIFEST_DIR"), name.replace("omp", "pi"));
    let job = Job::new(&[folder.join(name).to_str().unwrap(), &source]).with("TEST_SOCKET", socket.display());
    let pid = tab.shell.spawn(job);
    let (stream, _) = wait_for("the agent to start", || listener.accept().ok());
    stream.set_nonblocking(false).and(stream.set_read_timeout(Some(PATIENCE))).unwrap();
    (pid, Host::Script(Mutex::new(BufReader::new(stream))))
}

impl<'a> Played<'a> {
    /// Returns in the middle of its first turn.
    pub fn start(sandbox: &'a Sandbox, name: &'static str) -> Self {
        let tab = sandbox.tab();
        let (pid, host) = match name {
            "codex" => {
                let codex = Codex::start(sandbox, &tab);
                (codex.client.pid, Host::Codex(Box::new(codex)))
            }
            _ => script(sandbox, &tab, name),
        };
        let played = Self { name, tab, pid, host, sandbox };
        played.call(json!(["begin", "go"]));
        played.becomes("working");
        played
    }

    /// `call` has the name of a method of its host, and then the arguments.
    pub fn call(&self, call: Value) -> Value {
        match &self.host {
            Host::Codex(codex) => codex.call(&call),
            Host::Script(stream) => {
                let (mut stream, mut line) = (stream.lock().unwrap(), String::new());
                writeln!(stream.get_ref(), "{call}").unwrap();
                stream.read_line(&mut line).unwrap();
                serde_json::from_str(&line).expect("the host has failed")
            }
        }
    }

    pub fn row(&self) -> Value {
        self.sandbox.scan().into_iter().find(|row| row["tty"] == *self.tab.tty).unwrap_or_default()
    }

    #[track_caller]
    pub fn becomes(&self, activity: &str) {
        wait_eq(|| self.row()["activity"].take(), activity);
    }

    pub fn card(&self) -> Value {
        self.sandbox.card(&self.tab.tty)
    }

    /// Opens a dialog, and returns its request.
    #[track_caller]
    pub fn ask(&self, command: &str) -> Value {
        self.call(json!(["ask", command]));
        self.sandbox.request(&self.tab.tty, command.split(' ').next().unwrap())
    }

    /// For each dialog so far: `open`, `tab`, `allow`, `deny`, or `deny: MESSAGE`.
    pub fn verdicts(&self) -> Vec<String> {
        let verdicts: Vec<Option<String>> = serde_json::from_value(self.call(json!(["verdicts"]))).unwrap();
        verdicts.into_iter().map(|verdict| verdict.unwrap_or("open".to_owned())).collect()
    }

    #[track_caller]
    pub fn settle_in_tab(&self) {
        self.call(json!(["settleInTab", self.verdicts().len() - 1]));
        wait_until("the dialog to close", || self.card()["requests"] == json!([]));
    }

    #[track_caller]
    pub fn finish(&self) {
        self.call(json!(["finish"]));
        self.becomes("done");
    }

    pub fn prompts(&self) -> Vec<String> {
        serde_json::from_value(self.call(json!(["prompts"]))).unwrap()
    }

    pub fn answer(&self, request: &Value, how: &[&str]) -> Outcome {
        super::answer(self.sandbox, &self.tab.tty, request, how)
    }

    pub fn reply(&self, text: &str) -> Outcome {
        self.sandbox.status(&["reply", &self.tab.tty, text])
    }

    /// Its processes whose command lines have these words. Nothing else on the machine has its terminal.
    pub fn count(&self, words: &str) -> usize {
        let listed = self.sandbox.run(Job::new(&["ps", "-t", &self.tab.tty, "-o", "args="])).stdout;
        listed.lines().filter(|line| line.contains(words)).count()
    }

    /// Whether a hook or a subscription of ours still holds on to it.
    pub fn is_held(&self) -> bool {
        self.count("--wait") > 0 || matches!(&self.host, Host::Codex(codex) if codex.subscribers() > 0)
    }

    pub fn kill(&self) {
        kill_process(Pid::from_raw(self.pid).unwrap(), Signal::KILL).unwrap();
    }
}
