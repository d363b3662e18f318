//! Runs a script on a remote host or in a container.

use std::process::Command;
use std::time::Duration;

use dotbar_engine::child::{self, AtLimit};
use dotbar_engine::{Result, files, refusal, text};

use crate::route;

/// This is enough to type a password and to copy the program over a slow line.
const TIMEOUT: Duration = Duration::from_secs(300);
/// With these a host's own settings neither mangle the copy nor take its place.
const PLAIN_SSH: [&str; 5] = ["-T", "-o", "RemoteCommand=none", "-o", "ClearAllForwardings=yes"];

pub struct RemoteShell {
    /// The name for messages, such as `ssh build-box`.
    pub name: String,
    tool: String,
    arguments: Vec<String>,
}

impl RemoteShell {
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

    /// Whether `status wrap` gives this side the broker's port, and not only its socket.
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
        // In a process group of its own, ssh could not ask for a password.
        let said = match child::run_limited(&mut command, input, TIMEOUT, files::MIB, AtLimit::KillProcess)?.1 {
            Some(ended) if ended.status.success() => return Ok(ended.output()),
            Some(ended) => ended.stderr.trim().lines().last().map_or(ended.status.to_string(), text::detail),
            None => format!("no answer within {} s", TIMEOUT.as_secs()),
        };
        Err(refusal!("{} failed: {said}", self.name; "check that you can run `sh` there"))
    }
}
