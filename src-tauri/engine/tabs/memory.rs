//! The supervisor's copy of each record, from which a deleted or damaged one comes back.

use std::collections::BTreeMap;

use super::{Engine, Session, Source};
use crate::process::{Process, ProcessId};
use crate::status::Facts;
use crate::store::{PENDING, Record};
use crate::{clock, install};

#[derive(Default)]
pub struct Memory(BTreeMap<ProcessId, (Record, Facts)>);

impl Memory {
    pub fn keep(&mut self, session: &Session) {
        let Some(mut record) = session.record.clone() else { return };
        // Deleting the record is the remedy when others' keys have made it too large.
        record.unknown.clear();
        record.own.iter_mut().for_each(|own| own.facts = Facts::default());
        self.0.insert(session.tab.owner.process.id, (record, session.facts.clone()));
    }

    pub fn forget_all_but(&mut self, living: &[Process]) {
        self.0.retain(|id, _| living.iter().any(|process| process.id == *id));
    }

    /// Puts back into `session` what its record has lost. The next commit saves it.
    pub fn restore(&self, engine: &Engine, session: &mut Session) {
        let Some((record, facts)) = self.0.get(&session.tab.owner.process.id) else { return };
        let is_intact = session.record.is_some() && session.facts.begun_ns <= facts.begun_ns;
        if is_intact || install::was_uninstalled(engine) {
            return;
        }
        let mut facts = facts.clone();
        facts.follow_clock(clock::now());
        if let Some(successor) = &mut session.record {
            session.facts.recall(&facts);
            let had_called = record.own.as_ref().is_none_or(|own| own.called);
            successor.own.iter_mut().for_each(|own| own.called |= had_called);
            return;
        }
        (session.facts, session.host) = (facts, record.own.as_ref().and_then(|own| own.host));
        // An unreadable record may be a later release's, so it stays until a hook or a command replaces it.
        if session.source != Source::Invalid {
            session.record = Some(Record { render_status: PENDING.to_owned(), ..record.clone() });
            session.source = Source::Canonical;
        }
        engine.look_around(session);
    }
}
