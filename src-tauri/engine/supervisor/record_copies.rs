//! The supervisor's copy of each record, from which a deleted or damaged one comes back.

use std::collections::BTreeMap;

use crate::process::{Process, ProcessId};
use crate::sessions::{self, Session};
use crate::status::Facts;
use crate::store::{PENDING, Record, RecordSource};
use crate::{Engine, clock};

#[derive(Default)]
pub struct RecordCopies(BTreeMap<ProcessId, (Record, Facts)>);

impl RecordCopies {
    pub fn keep(&mut self, session: &Session) {
        let Some(mut record) = session.record.clone() else { return };
        // Deleting the record is the remedy when others' keys have made it too large.
        record.unknown.clear();
        record.dotbar.iter_mut().for_each(|ours| ours.facts = Facts::default());
        self.0.insert(session.owner.process.id, (record, session.facts.clone()));
    }

    pub fn forget_all_but(&mut self, living: &[Process]) {
        self.0.retain(|id, _| living.iter().any(|process| process.id == *id));
    }

    /// Puts back into `session` what its record has lost. The next commit saves it.
    pub fn restore(&self, engine: &Engine, session: &mut Session) {
        let Some((record, facts)) = self.0.get(&session.owner.process.id) else { return };
        let is_intact = session.record.is_some() && session.facts.begun_ns <= facts.begun_ns;
        if is_intact || engine.store.was_uninstalled() {
            return;
        }
        let mut facts = facts.clone();
        facts.follow_clock(clock::now());
        if let Some(successor) = &mut session.record {
            session.facts.recall(&facts);
            successor.dotbar.iter_mut().for_each(|ours| ours.called |= record.was_called());
            return;
        }
        (session.facts, session.daemon) = (facts, record.dotbar.as_ref().and_then(|ours| ours.daemon));
        // An unreadable record may be a later release's, so it stays until a hook or a command replaces it.
        if session.source != RecordSource::Invalid {
            session.record = Some(Record { render_status: PENDING.to_owned(), ..record.clone() });
            session.source = RecordSource::Canonical;
        }
        sessions::refresh_evidence(engine, session);
    }
}
