//! What is known about each live session now. Nothing here changes a record or a tab.

mod approval;
mod far;
mod names;
mod read;
mod screen;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub(crate) use approval::{APPROVAL_CHECK_MS, awaits_silent_approval};
pub(crate) use names::tell_apart;
pub use read::of_tab;
pub(crate) use read::{declare_title, refresh_evidence, tabless};

use crate::Engine;
use crate::agents::{self, Agent, Role, Running};
use crate::owners::Tab;
use crate::process::{self, ProcessId, Tty};
use crate::status::{Facts, Shown, WrittenUsage};
use crate::store::{DaemonRecord, Record, RecordSource};
use crate::{Result, refusal};

#[derive(Clone)]
pub struct Session {
    /// The agent in its tab, or the daemon of a session that no tab shows.
    pub owner: Running,
    /// `None` if no tab shows it.
    pub tty: Option<Tty>,
    pub facts: Facts,
    pub source: RecordSource,
    /// The present owner's record.
    pub record: Option<Record>,
    /// The record that the tab's file holds for another process.
    pub(crate) other_owners_record: Option<Box<Record>>,
    /// The agent's own file, where it keeps one.
    pub state_file: Option<PathBuf>,
    /// The daemon that runs the session, if the owner only shows it.
    pub daemon: Option<ProcessId>,
    /// What [`Session::usage`] gives, where that is known without reading.
    pub(crate) written_usage: Option<WrittenUsage>,
    pub(crate) kin: far::Kin,
}

impl Session {
    /// The key stays the same for as long as the session lives.
    pub fn key(&self) -> String {
        match (&self.tty, &self.kin.id) {
            (Some(_), Some(far)) => format!("{}.{far}", self.owner.process.id),
            (Some(_), None) => self.owner.process.id.to_string(),
            (None, _) => DaemonRecord::key(self.owner.agent.name(), self.facts.session_id()),
        }
    }

    /// A suspended agent has a tty, but its shell has the tab until it resumes.
    pub fn tab(&self) -> Option<Tab> {
        let tty = self.tty.clone().filter(|_| !self.owner.process.suspended)?;
        Some(Tab { tty, owner: self.owner.clone(), far: self.kin.id })
    }

    pub fn shown(&self, engine: &Engine, now_ms: i64) -> Shown {
        Shown::of(&self.facts, &engine.config, now_ms)
    }

    /// Reads the usage now, for a caller that will ask for it more than once.
    pub fn keep_usage(&mut self) {
        self.written_usage = Some(self.usage());
    }

    /// What its transcript says of usage. Only those who show usage ask, so that hooks do not pay for it.
    pub fn usage(&self) -> WrittenUsage {
        let transcript = Some(Path::new(self.facts.transcript())).filter(|path| path.is_absolute());
        self.written_usage.clone().or_else(|| Some(self.owner.agent.usage(transcript?))).unwrap_or_default()
    }

    /// Where the session runs, if that is not here.
    pub fn remote_place(&self) -> Option<&str> {
        let told = self.facts.remote.as_ref().map(|remote| remote.place.as_str());
        self.owner.agent.is_remote().then(|| told.filter(|place| !place.is_empty()).unwrap_or("wrap"))
    }

    /// Behind a `wrap`, this is the agent that last reported.
    pub fn agent(&self) -> &'static dyn Agent {
        self.facts.remote.as_ref().and_then(|remote| agents::named(&remote.agent)).unwrap_or(self.owner.agent)
    }

    pub(crate) fn is(&self, agent: &str, session_id: &str) -> bool {
        self.owner.agent.name() == agent && self.facts.session_id() == session_id
    }

    /// Whether `status` was called for this session, as opposed to the supervisor finding it.
    pub fn has_called(&self) -> bool {
        self.record.as_ref().is_some_and(Record::was_called)
    }

    /// The hash of what was last written to its tab.
    pub(crate) fn last_paint(&self) -> Option<u32> {
        self.record.as_ref()?.dotbar.as_ref()?.painted
    }

    /// Whether only the user can put its status right, so that nothing automatic may overwrite it.
    pub fn is_ambiguous(&self) -> bool {
        matches!(self.source, RecordSource::Invalid | RecordSource::LegacyConflict)
    }

    /// The agent's own command, for a POSIX shell, with every word quoted.
    pub fn resume_command(&self) -> Result<String> {
        let (agent, id) = (self.owner.agent, self.facts.session_id());
        if let Some(place) = self.remote_place() {
            return Err(refusal!("this session runs in {place}"; "resume it there"));
        }
        if id.is_empty() || id.starts_with('-') {
            return Err(refusal!("this session has not told its id yet"; "`status doctor` says whether its hooks run"));
        }
        agents::resume_line(agent, id, self.facts.first_folder())
    }

    /// The id by which it can be resumed, once the agent or its arguments have told it.
    pub fn id(&self) -> Option<&str> {
        let told = Some(self.facts.session_id()).filter(|id| !id.is_empty());
        told.or_else(|| self.owner.resumed_id()).filter(|id| agents::is_session_id(id))
    }

    /// Whether the agent was started to resume this very session.
    pub fn is_resumed(&self) -> bool {
        self.id().is_some_and(|id| self.owner.resumed_id() == Some(id))
    }

    /// Where it was started, which is where it can be resumed.
    pub fn folder(&self) -> PathBuf {
        match self.facts.first_folder() {
            "" => process::cwd(self.owner.process.id.pid).unwrap_or_default(),
            known => known.into(),
        }
    }
}

/// Every live session: those in tabs by tty, then those that no tab shows, then the suspended ones.
pub fn all(engine: &Engine) -> Vec<Session> {
    let mut sessions = with_closed(engine);
    sessions.retain(|session| !session.facts.is_closed());
    sessions
}

fn with_closed(engine: &Engine) -> Vec<Session> {
    // Each session is read while the kernel still lists processes, which takes as long.
    let mut sessions = Vec::new();
    let tabs = engine.owners().tabs_among(process::on_terminals_as_they_come(), |running| {
        if let Some(tty) = running.process.tty.clone().filter(|_| running.role == Role::Interactive) {
            sessions.push(of_tab(engine, &Tab::new(tty, running.clone())));
        }
    });
    // The list is filtered in place, since a session is kilobytes to move.
    let suspended: Vec<_> = sessions.extract_if(.., |session| session.owner.process.suspended).collect();
    let owners: BTreeSet<_> = tabs.iter().map(|tab| tab.owner.process.id).collect();
    sessions.retain(|session| owners.contains(&session.owner.process.id));
    sessions.sort_by_cached_key(|session| session.tty.clone());
    tell_apart(engine, &mut sessions);
    sessions.extend(tabless(engine, sessions.iter()));
    let is_launcher =
        |parent: &&Session| suspended.iter().any(|child| engine.owners().launches(&parent.owner, &child.owner));
    sessions.extend(suspended.iter().filter(|session| !is_launcher(session)).cloned());
    sessions
}

/// The sessions that have a dot: all but the suspended ones.
pub fn awake(engine: &Engine) -> Vec<Session> {
    let mut sessions = all(engine);
    sessions.retain(|session| session.tty.is_none() || !session.owner.process.suspended);
    sessions
}

/// The sessions of this machine. What a remote one says of itself must never become a path or a command here.
pub fn local(engine: &Engine) -> Vec<Session> {
    local_and_wraps(engine).0
}

/// [`local`], and each tab's `wrap`, also while no agent runs behind it.
pub fn local_and_wraps(engine: &Engine) -> (Vec<Session>, Vec<Session>) {
    let mut local = with_closed(engine);
    let is_open = |wrap: &Session| wrap.tab().is_some() && wrap.facts.remote.as_ref().is_some_and(|its| !its.has_ended);
    let wraps = local.extract_if(.., |session| session.owner.agent.is_remote()).filter(is_open).collect();
    local.retain(|session| !session.facts.is_closed());
    (local, wraps)
}
