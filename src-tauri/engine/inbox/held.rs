//! What the supervisor holds for the Inbox: the requests that hooks told of, and the lines into agents.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;

use super::line::{Confirmations, OpenLine};
use super::wire::Connection;
use crate::agents::request::Request;
use crate::process::ProcessId;
use crate::sessions::Session;
use crate::status::Stamp;
use crate::{Result, clock, refusal};

/// A hook saves its dialog, and tells what it asks, within this time.
const TELLING_MS: i64 = 1000;

pub fn is_fresh(asked_at: Stamp) -> bool {
    (0..TELLING_MS).contains(&(clock::now().ms - asked_at.ms))
}

struct Told {
    owner: ProcessId,
    at: Stamp,
    request: Option<Request>,
    hook: Option<Arc<OpenLine>>,
}

#[derive(Default)]
pub struct Held {
    told: Mutex<Vec<Told>>,
    listeners: Mutex<Vec<(ProcessId, Arc<OpenLine>)>>,
    /// The sessions to which an answer or a reply is on its way.
    busy: Mutex<BTreeSet<ProcessId>>,
    pub confirmations: Arc<Confirmations>,
}

impl Held {
    fn line(&self, connection: Connection) -> Arc<OpenLine> {
        Arc::new(OpenLine { connection, confirmations: self.confirmations.clone() })
    }

    pub fn add_request(&self, owner: ProcessId, at: Stamp, request: Option<Request>, hook: Option<Connection>) {
        self.told.lock().push(Told { owner, at, request, hook: hook.map(|hook| self.line(hook)) });
    }

    pub fn add_listener(&self, host: ProcessId, connection: Connection) {
        self.listeners.lock().push((host, self.line(connection)));
    }

    fn with_told<T>(&self, owner: ProcessId, at: Stamp, take: impl FnOnce(&Told) -> Option<T>) -> Option<T> {
        self.told.lock().iter().find(|told| told.owner == owner && told.at == at).and_then(take)
    }

    pub fn request(&self, owner: ProcessId, at: Stamp) -> Option<Request> {
        self.with_told(owner, at, |told| told.request.clone())
    }

    pub fn was_told(&self, owner: ProcessId, at: Stamp) -> bool {
        self.with_told(owner, at, |_| Some(())).is_some()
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
            // The supervisor may not have read the record that this hook wrote, though it has that of a later one.
            _ if is_fresh(told.at) => true,
            Some(session) => session.facts.hooks.heard_at < Some(told.at) || session.facts.is_dialog_open(told.at),
            None => told.owner.alive().is_some(),
        });
    }
}
