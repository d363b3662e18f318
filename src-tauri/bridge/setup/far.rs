//! Runs a script on a remote host or in a container.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use dotbar_engine::{Doing, Result, child, files, refusal, text};

use crate::route;

/// Enough to type a password and to copy the program over a slow line.
const TIMEOUT: Duration = Duration::from_secs(300);
/// So that a host's own settings neither mangle the copy nor take its place.
const PLAIN_SSH: [&str; 5] = ["-T", "-o", "RemoteCommand=none", "-o", "ClearAllForwardings=yes"];

pub struct Far {
    /// Such as `ssh build-box`.
    pub name: String,
    tool: String,
    arguments: Vec<String>,
}

impl Far {
    /// `tool` is `ssh`, `docker` or `podman`, and `options` are those of `ssh` or of `exec`.
    pub fn new(tool: &str, target: &str, options: &[String]) -> Result<Self> {
        if target.is_empty() || target.starts_with('-') {
            return Err(refusal!("name the host or container first, and its options after it"));
        }
        let first: &[&str] = if tool == "ssh" { &PLAIN_SSH } else { &["exec", "-i"] };
        let arguments = first.iter().copied().chain(options.iter().map(String::as_str)).chain([target]);
        let name = text::printable(&format!("{tool} {target}"));
        Ok(Self { name, tool: tool.to_owned(), arguments: arguments.map(str::to_owned).collect() })
    }

    /// Otherwise `status wrap` gives it only the broker's socket.
    pub(super) fn is_given_the_port(&self) -> bool {
        self.tool != "ssh" && (cfg!(target_os = "macos") || route::named_host().is_some())
    }

    pub(super) fn run(&self, script: &str, arguments: &[&str], input: &[u8]) -> Result<String> {
        let words = ["sh", "-c", script, "sh"].into_iter().chain(arguments.iter().copied());
        let mut command = Command::new(child::find(&self.tool)?);
        command.args(&self.arguments);
        if self.tool == "ssh" {
            // The scripts have no backslash, the one character that fish reads otherwise between single quotes.
            command.args(words.map(|word| format!("'{}'", word.replace('\'', r"'\''"))));
        } else {
            command.args(words);
        }
        let outcome = run_in_foreground(&mut command, input).doing("run", Path::new(&self.tool))?;
        outcome.map_err(|said| refusal!("{} failed: {said}", self.name; "check that you can run `sh` there"))
    }
}

/// Not `child::run`: in a process group of its own, ssh could not ask for a password.
fn run_in_foreground(command: &mut Command, input: &[u8]) -> io::Result<Result<String, String>> {
    let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input)?;
    stdin.rewind()?;
    let mut child = command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let began = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if began.elapsed() > TIMEOUT {
            child.kill()?;
            child.wait()?;
            return Ok(Err(format!("no answer within {} s", TIMEOUT.as_secs())));
        }
        std::thread::sleep(Duration::from_millis(20));
    };
    let contents = |mut file: File| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.take(files::MIB).read_to_end(&mut bytes))?;
        io::Result::Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    if status.success() {
        return Ok(Ok(contents(stdout)?));
    }
    Ok(Err(contents(stderr)?.trim().lines().last().map_or(status.to_string(), text::detail)))
}
