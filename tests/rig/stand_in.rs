//! The rig's end of a running stand-in.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use serde_json::Value;

use crate::{Job, Outcome, PATIENCE, Sandbox, wait_for, wait_until};

pub const SOCKET_VARIABLE: &str = "STAND_IN_SOCKET";

pub struct StandIn {
    pub name: String,
    pub pid: i32,
    pub tty: String,
    channel: UnixStream,
}

impl StandIn {
    /// `launch` is given the program and the socket, and sees that the one is run with the other.
    pub fn launch(sandbox: &Sandbox, name: &str, launch: impl FnOnce(&Path, &Path)) -> Self {
        let socket: PathBuf = sandbox.unique("socket");
        let listener = UnixListener::bind(&socket).unwrap();
        listener.set_nonblocking(true).unwrap();
        launch(&sandbox.stand_in_called(name), &socket);
        let (channel, _) = wait_for("the stand-in to start", || listener.accept().ok());
        channel.set_nonblocking(false).unwrap();
        channel.set_read_timeout(Some(2 * PATIENCE)).unwrap();
        let greeting = read_line(&channel);
        let (pid, tty) = greeting.split_once(' ').unwrap();
        Self { name: name.to_owned(), pid: pid.parse().unwrap(), tty: tty.trim().to_owned(), channel }
    }

    /// Starts another stand-in as this one's child. The job's first word is its name.
    pub fn start(&self, sandbox: &Sandbox, mut job: Job) -> Self {
        Self::launch(sandbox, &job.words[0].clone(), |program, socket| {
            job.words[0] = program.display().to_string();
            self.spawn(job.with(SOCKET_VARIABLE, socket.display()));
        })
    }

    /// Starts a stand-in through a shell script, in which `$STAND_IN` is its program.
    pub fn start_by(&self, sandbox: &Sandbox, name: &str, script: &str) -> Self {
        Self::launch(sandbox, name, |program, socket| {
            self.spawn(Job::shell(script).with("STAND_IN", program.display()).with(SOCKET_VARIABLE, socket.display()));
        })
    }

    pub fn run(&self, job: Job) -> Outcome {
        (&self.channel).write_all((serde_json::to_string(&job).unwrap() + "\n").as_bytes()).unwrap();
        serde_json::from_str(&read_line(&self.channel)).unwrap()
    }

    /// Starts a job in the background, and returns its pid.
    pub fn spawn(&self, job: Job) -> i32 {
        self.run(Job { background: true, ..job }).stdout.parse().unwrap()
    }

    pub fn status(&self, arguments: &[&str]) -> Outcome {
        self.run(Job::status(arguments))
    }

    #[track_caller]
    pub fn hook(&self, payload: Value) {
        self.run(Job::status(&["hook", &self.name]).stdin(payload)).silent();
    }

    /// Returns the row that `status status` prints in its tab.
    #[track_caller]
    pub fn row(&self) -> Value {
        self.status(&["status"]).json()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_raw(self.pid).unwrap(), signal).unwrap();
    }

    /// Kills it and waits until it has gone. Its parent must be a stand-in, which reaps it.
    pub fn kill(self) {
        self.signal(Signal::KILL);
        wait_until("the stand-in to end", || test_kill_process(Pid::from_raw(self.pid).unwrap()).is_err());
    }
}

fn read_line(channel: &UnixStream) -> String {
    let mut line = String::new();
    BufReader::new(channel).read_line(&mut line).expect("the stand-in did not answer");
    line
}
