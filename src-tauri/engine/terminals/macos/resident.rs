//! One `osascript` that goes on running and answers every question of `status watch`. Asking in-process would link
//! AppKit, which each hook would then have to load.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{Asker, SCRIPT_TIMEOUT, ScriptFailure};
use crate::child;

const PROGRAM: &str = include_str!("resident.js");
/// Its loop never frees what Cocoa lends it, so it is replaced after this many answers.
const MOST_ANSWERS: u32 = 3600;
/// One that has failed is not started again at each tick.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(30);

struct Running {
    child: Child,
    line: BufReader<UnixStream>,
    answers: u32,
}

impl Running {
    fn start() -> io::Result<Self> {
        let (ours, its) = UnixStream::pair()?;
        ours.set_read_timeout(Some(SCRIPT_TIMEOUT))?;
        let child = Command::new(child::find_system("osascript").map_err(io::Error::other)?)
            .args(["-l", "JavaScript", "-e", PROGRAM])
            .stdin(OwnedFd::from(its.try_clone()?))
            .stdout(OwnedFd::from(its))
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        Ok(Self { child, line: BufReader::new(ours), answers: 0 })
    }

    fn ask(&mut self, question: &Value) -> io::Result<Result<String, ScriptFailure>> {
        // The encoding keeps a read that ends inside a letter from spoiling it.
        let question = question.to_string();
        let encoded = percent_encoding::utf8_percent_encode(&question, percent_encoding::NON_ALPHANUMERIC);
        self.line.get_mut().write_all(format!("{encoded}\n").as_bytes())?;
        let mut answer = String::new();
        self.line.read_line(&mut answer)?;
        self.answers += 1;
        Ok(serde_json::from_str(&answer)?)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

#[derive(Default)]
enum State {
    #[default]
    Stopped,
    Running(Running),
    FailedAt(Instant),
}

/// It starts at the first question, and ends when this process does.
#[derive(Default)]
pub struct Resident(Mutex<State>);

impl Resident {
    fn ask(&self, question: &Value) -> Result<String, ScriptFailure> {
        let broken = |why: &str| ScriptFailure { number: None, message: format!("osascript {why}") };
        let mut state = self.0.lock();
        if matches!(*state, State::FailedAt(at) if at.elapsed() < PAUSE_AFTER_FAILURE) {
            return Err(broken("failed a moment ago"));
        }
        let running = match std::mem::take(&mut *state) {
            State::Running(running) if running.answers < MOST_ANSWERS => Ok(running),
            _ => Running::start(),
        };
        match running.and_then(|mut running| Ok((running.ask(question)?, running))) {
            Ok((answer, running)) => {
                *state = State::Running(running);
                answer
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => Err(ScriptFailure::timed_out()),
            Err(error) => {
                *state = State::FailedAt(Instant::now());
                Err(broken(&format!("stopped: {error}")))
            }
        }
    }
}

impl Asker for Resident {
    fn front_app(&self) -> Option<String> {
        self.ask(&json!({})).ok().filter(|bundle_id| !bundle_id.is_empty())
    }

    fn run(&self, source: &'static str, argument: &str) -> Result<String, ScriptFailure> {
        self.ask(&json!({"source": source, "argument": argument}))
    }
}
