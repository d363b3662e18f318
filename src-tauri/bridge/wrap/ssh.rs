//! The command line of ssh. A stock sshd takes no variables, so the remote command sets them.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::process::Command;
use std::time::Duration;

use dotbar_engine::paths::PROGRAM_UNDER_HOME;
use dotbar_engine::status::Destination;
use dotbar_engine::{Result, child, refusal};

use super::plan::{Plan, readable};
use crate::broker::Address;
use crate::route::{SESSION, SOCKET, TOKEN};

const TAKE_A_VALUE: &str = "BbcDEeFIiJLlmOoPpQRSWw";
/// With one of these there is no remote shell, or it does not stay in this tab.
const NO_SESSION: &str = "fGNOQsVW";
const CONFIG_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Ssh {
    destination: String,
    /// The letters of its options.
    letters: String,
    /// Where the remote command starts, which is the end if there is none.
    command: usize,
    /// The settings in force, as `ssh -G` prints them.
    config: String,
}

impl Ssh {
    pub fn parse(words: &[OsString]) -> Result<Self> {
        let (mut destination, mut letters, mut takes_options, mut index) = (None, String::new(), true, 1);
        let readable = readable(words);
        // Options may also follow the destination.
        while let Some(word) = readable.get(index) {
            match word.strip_prefix('-').filter(|flags| takes_options && !flags.is_empty()) {
                Some("-") => takes_options = false,
                Some(flags) => {
                    let end = flags.find(|letter| TAKE_A_VALUE.contains(letter)).map(|at| at + 1);
                    letters += &flags[..end.unwrap_or(flags.len())];
                    index += usize::from(end == Some(flags.len()));
                }
                None if destination.is_none() => destination = Some(word.clone()),
                None => break,
            }
            index += 1;
        }
        let no_session = || refusal!("this ssh opens no remote shell in this tab");
        let destination = destination.filter(|_| !letters.contains(|letter| NO_SESSION.contains(letter)));
        let destination = destination.ok_or_else(no_session)?;
        let config = child::run(Command::new(&words[0]).arg("-G").args(&words[1..]), CONFIG_TIMEOUT)?;
        let ssh = Self { destination, letters, command: index.min(words.len()), config };
        if ssh.setting("sessiontype").is_some_and(|kind| kind != "default") || ssh.is_on("forkafterauthentication") {
            return Err(no_session());
        }
        if ssh.is_on("clearallforwardings") {
            return Err(refusal!("ClearAllForwardings would drop our socket"; "pass -o ClearAllForwardings=no"));
        }
        let has_forwards =
            ["localforward", "remoteforward", "dynamicforward"].iter().any(|key| ssh.setting(key).is_some());
        if has_forwards && ssh.is_on("exitonforwardfailure") {
            return Err(refusal!(
                "ExitOnForwardFailure guards your own forwards, and would make ours fatal";
                "pass -o ExitOnForwardFailure=no"
            ));
        }
        Ok(ssh)
    }

    fn setting(&self, key: &str) -> Option<&str> {
        self.config.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(' '))
    }

    fn is_on(&self, key: &str) -> bool {
        self.setting(key) == Some("yes")
    }

    pub fn place(&self) -> String {
        format!("ssh {}", self.destination.trim_start_matches("ssh://").rsplit('@').next().unwrap_or_default())
    }

    /// The user and the port count only where the command line may have given them. Otherwise ssh's own config knows.
    pub fn destination(&self) -> Destination {
        let given = |letter, key| self.setting(key).filter(|_| self.letters.contains([letter, 'o']));
        let (user, port) =
            (given('l', "user").map(str::to_owned), given('p', "port").and_then(|port| port.parse().ok()));
        Destination { tool: "ssh".to_owned(), name: self.destination.clone(), user, port }
    }

    pub fn plan(&self, words: &[OsString], address: &Address, envelope: &str) -> Result<Plan> {
        let local = address.socket.to_str().filter(|path| !path.contains([':', '$', '%', '\\'])).ok_or_else(
            || refusal!("ssh cannot forward to a path such as {}", address.socket.display(); "set XDG_STATE_HOME"),
        )?;
        // The path is a fresh one, since sshd neither replaces a socket nor removes one.
        let remote = format!("/tmp/dotbar-{}.sock", hex::encode(dotbar_engine::random::bytes::<8>()?));
        let round_trip = format!("/tmp/dotbar-{}.link", hex::encode(dotbar_engine::random::bytes::<8>()?));
        let forwards = ["-R", &format!("{remote}:{local}"), "-L", &format!("{round_trip}:{remote}")];
        let mut options = [&forwards[..], &["-o", "ExitOnForwardFailure=no"]].concat();
        let mut command = words[self.command..].to_vec();
        if let Some(configured) = self.setting("remotecommand") {
            options.extend(["-o", "RemoteCommand=none"]);
            command = vec![configured.into()];
        } else if command.is_empty() || command == [""] {
            if self.setting("requesttty") == Some("auto") && !self.is_on("stdinnull") && io::stdin().is_terminal() {
                options.push("-t");
            }
            command = vec![r#"exec "$SHELL" -l"#.into()];
        }
        let options: Vec<_> = options.into_iter().map(OsString::from).collect();
        let preamble = [preamble(&remote, &address.token, envelope).into()];
        Ok(Plan {
            words: [&words[..1], &options, &words[1..self.command], &preamble, &command].concat(),
            afterwards: self.cancel(&words[0], &forwards),
            round_trip: Some(round_trip.into()),
            ..Plan::default()
        })
    }

    /// A shared connection would keep the forwards. The user's config is left out, or its forwards would go too.
    fn cancel(&self, program: &OsString, forwards: &[&str]) -> Vec<OsString> {
        let Some(path) = self.setting("controlpath") else { return Vec::new() };
        let arguments = ["-F", "/dev/null", "-S", &path.replace('%', "%%"), "-O", "cancel"];
        let arguments = arguments.iter().chain(forwards).chain(&["master"]);
        [program.clone()].into_iter().chain(arguments.map(OsString::from)).collect()
    }
}

/// The script reads the same in sh, bash, zsh and fish, and leaves the user's command as the shell's own last one. A
/// watcher wakes the uplink, and at the end removes the socket, since a trap would not survive `exec` or a lost connection.
fn preamble(socket: &str, token: &str, envelope: &str) -> String {
    let wait = "while kill -0 $PPID; do sleep 2; done";
    let watcher =
        format!(r#"trap "" HUP INT QUIT TSTP; ~/{PROGRAM_UNDER_HOME} uplink; {wait}; rm -f {socket} {socket}.lost"#);
    format!(
        "export {SESSION}={envelope} {TOKEN}={token} {SOCKET}={socket}; sh -c '({watcher}) </dev/null >/dev/null 2>&1 &';"
    )
}
