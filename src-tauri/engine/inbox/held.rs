//! What the supervisor holds for the Inbox: the requests that hooks told of, and the lines into agents.

use std::collections::BTreeSet;
use std::net::Shutdown;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;

use super::wire::{Connection, Outcome};
use crate::agents::channel::Line;
use crate::agents::request::Request;
use crate::process::ProcessId;
use crate::sessions::Session;
use crate::status::Stamp;
use crate::{Error, Result, clock, refusal};

/// How long a process inside an agent has to confirm a message. Its stream's timeouts are longer.
const CONFIRM_MS: i64 = 5000;

/// A connection that a hook or a listener keeps open.
pub struct OpenLine(Mutex<Connection>);

impl OpenLine {
    /// The other end only ever speaks when it is spoken to, so anything to read is its end.
    fn is_open(&self) -> bool {
        self.0.try_lock().is_none_or(|connection| !connection.is_ready(Duration::ZERO))
    }
}

impl Line for OpenLine {
    fn send(&self, message: Value) -> Result<()> {
        let mut connection = self.0.lock();
        // A process that was held up must not act on what the user has since been told had failed.
        let until_ms = clock::now().ms + CONFIRM_MS;
        let confirmed = connection.write(&(until_ms, message)).and_then(|()| connection.read::<Outcome<()>>());
        // A late confirmation would pass for that of the next message.
        let outcome = confirmed.inspect_err(|_| drop(connection.stream().shutdown(Shutdown::Both)));
        outcome
            .map_err(|_| refusal!("the agent did not confirm that it took this"; "look at its tab"))?
            .map_err(Error::refused)
    }
}

struct Told {
    owner: ProcessId,
    at: Stamp,
    request: Request,
    hook: Option<Arc<OpenLine>>,
}

#[derive(Default)]
pub struct Held {
    told: Mutex<Vec<Told>>,
    listeners: Mutex<Vec<(ProcessId, Arc<OpenLine>)>>,
    /// The sessions to which an answer or a reply is on its way.
    busy: Mutex<BTreeSet<ProcessId>>,
}

fn line(connection: Connection) -> Arc<OpenLine> {
    Arc::new(OpenLine(Mutex::new(connection)))
}

impl Held {
    pub fn add_request(&self, owner: ProcessId, at: Stamp, request: Request, hook: Option<Connection>) {
        self.told.lock().push(Told { owner, at, request, hook: hook.map(line) });
    }

    pub fn add_listener(&self, host: ProcessId, connection: Connection) {
        self.listeners.lock().push((host, line(connection)));
    }

    fn with_told<T>(&self, owner: ProcessId, at: Stamp, take: impl FnOnce(&Told) -> Option<T>) -> Option<T> {
        self.told.lock().iter().find(|told| told.owner == owner && told.at == at).and_then(take)
    }

    pub fn request(&self, owner: ProcessId, at: Stamp) -> Option<Request> {
        self.with_told(owner, at, |told| Some(told.request.clone()))
    }

    pub fn hook(&self, owner: ProcessId, at: Stamp) -> Option<Arc<OpenLine>> {
        self.with_told(owner, at, |told| told.hook.clone().filter(|line| line.is_open()))
    }

    /// An agent that loads its extension anew may leave the older listener running.
    pub fn listener(&self, host: ProcessId) -> Option<Arc<OpenLine>> {
        self.listeners.lock().iter().rfind(|(its, line)| *its == host && line.is_open()).map(|(_, line)| line.clone())
    }

    /// Runs `act` unless another is running for this session, so that of two answers only one can arrive.
    pub fn alone(&self, owner: ProcessId, act: impl FnOnce() -> Result<()>) -> Result<()> {
        if !self.busy.lock().insert(owner) {
            return Err(refusal!("another answer or reply is on its way to this session"));
        }
        let outcome = act();
        self.busy.lock().remove(&owner);
        outcome
    }

    /// Forgets what is over. That closes a waiting hook's line, at which the hook ends without a word.
    pub fn sweep(&self, sessions: &[&Session]) {
        self.listeners.lock().retain(|(_, line)| line.is_open());
        self.told.lock().retain(|told| match sessions.iter().find(|session| session.owner.process.id == told.owner) {
            // The supervisor may not have read the record that this hook wrote.
            Some(session) => session.facts.hooks.heard_at < Some(told.at) || session.facts.is_dialog_open(told.at),
            None => told.owner.alive().is_some(),
        });
    }
}
