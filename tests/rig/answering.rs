//! A stand-in for Claude Code that asks as it does with answers on, and one that takes replies.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};

use rustix::process::{Pid, test_kill_process};
use serde_json::{Value, json};

use crate::events::event;
use crate::{Job, Sandbox, StandIn, wait_for, wait_until};

/// A dialog whose hook may still wait.
pub struct Asking {
    /// The shell that runs the hook.
    pub pid: i32,
    output: PathBuf,
}

impl Asking {
    pub fn is_waiting(&self) -> bool {
        test_kill_process(Pid::from_raw(self.pid).unwrap()).is_ok()
    }

    pub fn has_answer(&self) -> bool {
        self.output.metadata().unwrap().len() > 0
    }

    /// Waits for the hook to end, and returns the decision that it printed, or null.
    #[track_caller]
    pub fn decision(&self) -> Value {
        wait_until("the hook to end", || !self.is_waiting());
        match fs::read_to_string(&self.output).unwrap().as_str() {
            "" => Value::Null,
            printed => serde_json::from_str::<Value>(printed).unwrap()["hookSpecificOutput"]["decision"].take(),
        }
    }
}

impl StandIn {
    /// Runs the hook for this `PermissionRequest` in the background. If it prints a decision, the call ends.
    pub fn ask(&self, sandbox: &Sandbox, payload: Value) -> Asking {
        let output = sandbox.write(sandbox.unique("decision"), "");
        let ended = event("PostToolUse", payload.clone());
        let [asked, ended] = [payload, ended].map(|json| sandbox.write(sandbox.unique("payload"), json.to_string()));
        let script = r#"status hook claude --wait <"$1" >"$0"; [ ! -s "$0" ] || status hook claude <"$2""#;
        let [out, asked, ended] = [&output, &asked, &ended].map(|path| path.to_str().unwrap());
        Asking { pid: self.spawn(Job::new(&["sh", "-c", script, out, asked, ended])), output }
    }

    /// Keeps a `status listen`, confirms each message and passes it on. A reply has `session` and `text`.
    pub fn listen(&self, sandbox: &Sandbox) -> Receiver<Value> {
        let pipes = ["to-listener", "from-listener"].map(|name| sandbox.unique(name).display().to_string());
        sandbox.run(Job::new(&["mkfifo", &pipes[0], &pipes[1]])).ok();
        self.spawn(Job::new(&["sh", "-c", r#"exec status listen <"$0" >"$1""#, &pipes[0], &pipes[1]]));
        let (mut input, output) = (File::create(&pipes[0]).unwrap(), File::open(&pipes[1]).unwrap());
        let (pass_on, messages) = mpsc::channel();
        std::thread::spawn(move || {
            for line in BufReader::new(output).lines().map_while(Result::ok) {
                let message: Value = serde_json::from_str(&line).unwrap();
                let confirmation = json!({"id": message["id"]});
                pass_on.send(message).ok();
                writeln!(input, "{confirmation}").ok();
            }
        });
        messages
    }
}

impl Sandbox {
    /// What `status show` prints for the user.
    #[track_caller]
    pub fn card(&self, tty: &str) -> Value {
        self.status(&["show", tty, "--json"]).json()
    }

    /// Waits for an open request that has these words.
    #[track_caller]
    pub fn request(&self, tty: &str, words: &str) -> Value {
        let has_them = |request: &&Value| request.to_string().contains(words);
        wait_for(words, || self.card(tty)["requests"].as_array()?.iter().find(has_them).cloned())
    }

    #[track_caller]
    pub fn wait_for_replies(&self, tty: &str) {
        wait_until("replies to be possible", || self.card(tty)["can_reply"] == true);
    }

    /// A hook that runs before this tells nobody of its request.
    #[track_caller]
    pub fn wait_for_inbox(&self) {
        let socket = self.state().join("inbox/socket/inbox.sock");
        wait_until("the supervisor to listen", || std::os::unix::net::UnixStream::connect(&socket).is_ok());
    }
}
