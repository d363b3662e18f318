//! What is added to a command so that the envelope and the route reach its far side.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use dotbar_engine::status::Remote;
use dotbar_engine::{Result, refusal, text};

use super::container::Container;
use super::ssh::Ssh;
use crate::broker::Address;
use crate::envelope::Reach;
use crate::route::{self, HOST, ORIGIN, PORT, SESSION, SOCKET, TOKEN};

#[derive(Default)]
pub struct Plan {
    pub words: Vec<OsString>,
    pub variables: Vec<(&'static str, OsString)>,
    /// A command that tidies up once this one has ended.
    pub afterwards: Vec<OsString>,
    /// A socket on which a request goes to the far side and back.
    pub round_trip: Option<PathBuf>,
}

pub enum CommandKind {
    Container(Container),
    Ssh(Ssh),
    Plain,
}

/// This text is only for parsing. The words that run are the user's own bytes.
pub fn readable(words: &[OsString]) -> Vec<String> {
    words.iter().map(|word| word.to_string_lossy().into_owned()).collect()
}

pub fn base_name(program: &OsStr) -> String {
    Path::new(program).file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl CommandKind {
    /// Fails, with the reason, for a command that has to run as it is.
    pub fn of(words: &[OsString]) -> Result<Self> {
        Ok(match base_name(&words[0]).as_str() {
            "docker" | "podman" | "docker-compose" | "podman-compose" => Self::Container(Container::parse(words)?),
            "ssh" => Self::Ssh(Ssh::parse(words)?),
            "mosh" => return Err(refusal!("mosh cannot forward a socket"; "wrap an ssh to that machine")),
            _ => Self::Plain,
        })
    }

    /// Returns `None` for a command that outlives its tab, and so gets no envelope.
    pub fn reach(&self) -> Option<Reach> {
        match self {
            Self::Container(container) if container.is_detached => None,
            // Other users can read a command line, and can reach the port.
            Self::Ssh(_) => Some(Reach::SocketOnly),
            Self::Container(container) if container.needs_values() => Some(Reach::SocketOnly),
            _ => Some(Reach::SocketOrPort),
        }
    }

    pub fn remote(&self, words: &[OsString]) -> Remote {
        let mut remote = Remote::default();
        (remote.place, remote.destination) = match self {
            Self::Container(container) => (container.place(), container.destination()),
            Self::Ssh(ssh) => (ssh.place(), Some(ssh.destination())),
            Self::Plain => (base_name(&words[0]), None),
        };
        remote
    }

    pub fn plan(&self, words: &[OsString], address: &Address, envelope: &str) -> Result<Plan> {
        match self {
            Self::Container(container) => container.plan(words, address, envelope),
            Self::Ssh(ssh) => ssh.plan(words, address, envelope),
            Self::Plain => {
                let mut variables = vec![
                    (SESSION, envelope.into()),
                    (TOKEN, address.token.clone().into()),
                    (SOCKET, address.socket.clone().into()),
                    (ORIGIN, route::origin().into()),
                ];
                if let Some(port) = address.port {
                    let host = route::named_host().unwrap_or_else(|| "127.0.0.1".to_owned());
                    variables.extend([(HOST, host.into()), (PORT, port.to_string().into())]);
                }
                Ok(Plan { words: words.to_vec(), variables, ..Plan::default() })
            }
        }
    }
}

impl Plan {
    /// Writes the plan as a line for a shell.
    pub fn shown(&self) -> String {
        let quoted = |word: &OsString| {
            let word = word.to_string_lossy();
            text::printable(&shlex::try_quote(&word).unwrap_or_default())
        };
        let variables = self.variables.iter().map(|(name, value)| format!("{name}={}", quoted(value)));
        variables.chain(self.words.iter().map(quoted)).collect::<Vec<_>>().join(" ")
    }
}
