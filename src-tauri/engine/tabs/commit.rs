//! The one way in which a tab changes: lock, check the owner, change the facts, save, paint.

use std::time::Duration;

use super::look::{blank_look, look};
use super::title;
use crate::Engine;
use crate::clock::{self, seconds_from_env};
use crate::files::Lock;
use crate::owners::Tab;
use crate::sessions::{self, Session};
use crate::status::{Change, Event, EventKind, Facts, Shown, Stamp};
use crate::store::{APPLIED, DotbarFields, Owner, PENDING, Record, RecordSource};
use crate::terminals::{self, Identity};
use crate::{Error, Result, process, refusal, text};

/// How long to wait for the tab's lock, and for a terminal that takes no output.
#[derive(Clone, Copy, Debug)]
pub struct Timeouts {
    pub lock: Duration,
    pub terminal: Duration,
}

impl Timeouts {
    pub const HOOK: Self = Self { lock: Duration::from_millis(500), terminal: Duration::from_millis(30) };
    /// A hook has little time left for what it does on top of its event.
    pub const RELAY: Self = Self { lock: Duration::from_millis(40), terminal: Duration::ZERO };
    /// No agent waits for this, and no file of the agent's would make up for a lost event.
    pub const BROKER: Self = Self { lock: Duration::from_secs(30), ..Self::HOOK };
    /// The supervisor has other tabs to see to, and comes back.
    pub const SUPERVISOR: Self = Self { lock: Duration::from_millis(30), terminal: Duration::from_millis(5) };
    const COMMAND_TERMINAL: Duration = Duration::from_millis(500);

    pub fn own_tab() -> Self {
        Self { lock: seconds_from_env("TERMINAL_STATUS_LOCK_WAIT", 65.0), terminal: Self::COMMAND_TERMINAL }
    }

    /// A sweep over many tabs skips a busy one.
    pub fn other_tab() -> Self {
        Self { lock: seconds_from_env("TERMINAL_STATUS_TTY_LOCK_WAIT", 2.5), terminal: Self::COMMAND_TERMINAL }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Write {
    /// It always makes a new revision, and always paints.
    Declaration,
    /// It always paints, so that a tab heals after something else overwrote it.
    Repaint,
    /// It paints only if what is shown changed, or the last paint did not get through.
    Observation,
}

/// A tab whose lock we hold.
pub(crate) struct LockedTab<'a> {
    engine: &'a Engine,
    pub tab: &'a Tab,
    lock: Lock,
    timeouts: Timeouts,
    pub session: Session,
    /// It is false for the supervisor, which finds tabs that never called us.
    pub is_call: bool,
}

/// Changes the tab's facts under its lock, and paints it if that changes what it shows.
pub(crate) fn observe(
    engine: &Engine,
    tab: &Tab,
    timeouts: Timeouts,
    at: Stamp,
    change: impl FnOnce(&mut Session),
) -> Result<()> {
    let mut locked = LockedTab::open(engine, tab, timeouts)?;
    let places = |facts: &Facts| [facts.cwd(), facts.transcript()].map(str::to_owned);
    let known = places(&locked.session.facts);
    let (heard_at, revision) =
        (locked.session.facts.last_heard(), locked.session.record.as_ref().map(|record| record.revision));
    change(&mut locked.session);
    if places(&locked.session.facts) != known || !locked.session.facts.is_told_apart() {
        sessions::refresh_evidence(engine, &mut locked.session);
    }
    let record = locked.commit(Write::Observation, at)?;
    if locked.session.facts.last_heard() != heard_at
        && Some(record.revision) != revision
        && let Err(error) = title::keep_if_unsupervised(engine, &record)
    {
        engine.store.log(&format!("keep-title: {error}"));
    }
    Ok(())
}

/// Adds an event to the facts, with the ticket that the user's prompt names.
pub(super) fn apply_event(engine: &Engine, facts: &mut Facts, event: &Event, at: Stamp) {
    facts.apply_event(event, at);
    if let Some(EventKind::Prompted { by_user: true, text } | EventKind::Typed { text }) = &event.kind
        && event.thread.is_empty()
        && let Some(id) = engine.config.tickets.find(text)
    {
        facts.mention_ticket(&event.about.session_id, &id, at);
    }
}

impl<'a> LockedTab<'a> {
    pub fn open(engine: &'a Engine, tab: &'a Tab, timeouts: Timeouts) -> Result<Self> {
        let lock = engine.store.lock(&tab.tty, timeouts.lock)?;
        if !tab.is_still_owned() {
            return Err(refusal!("the agent on {} has ended or is suspended", tab.tty; "`status scan` lists the tabs")
                .declined());
        }
        let session = sessions::of_tab(engine, tab);
        if session.kin.id != tab.far {
            return Err(refusal!("that session has ended, or {} no longer shows it", tab.tty).declined());
        }
        Ok(Self { engine, tab, lock, timeouts, session, is_call: true })
    }

    /// Saves the session's record and paints its tab. The status is kept even if the terminal takes none of it, and the
    /// error then says so.
    pub fn commit(&mut self, write: Write, at: Stamp) -> Result<Record> {
        self.session.leave_far();
        let record = self.commit_whole_tab(write, at);
        self.session.enter_far(self.tab);
        record
    }

    /// Returns what the tab shows, and drops each snooze that is over.
    fn settle(&mut self) -> Shown {
        let (engine, now_ms) = (self.engine, clock::now().ms);
        let settle = |facts: &mut Facts| {
            let shown = Shown::of(facts, &engine.config, now_ms);
            facts.snooze.take_if(|_| shown.snoozed_until_ms.is_none());
            shown
        };
        let own = settle(&mut self.session.facts);
        self.session.facts.far_mut().for_each(|far| drop(settle(far)));
        self.session.list_far();
        match self.session.facts.far().next() {
            Some(_) => self.session.leading(engine, now_ms).shown(engine, now_ms),
            None => own,
        }
    }

    fn commit_whole_tab(&mut self, write: Write, at: Stamp) -> Result<Record> {
        let engine = self.engine;
        engine.keep_config();
        // Scripts that were written for terminal_status.py take a tab that has a record to have a colour.
        self.session.facts.floor |= &*engine.config.profile == "terminal-status";
        let shown = self.settle();
        let before = self.session.record.take();
        let is_revision =
            write == Write::Declaration || before.as_ref().is_none_or(|before| before.face() != shown.face.stored());
        if before.as_ref().is_none_or(|before| before.dotbar.is_none()) {
            self.session.facts.begun_ns = clock::now().ns;
        }
        let mut record = before.clone().unwrap_or_else(|| Record::new(Owner::of(self.tab)));
        if is_revision {
            self.revise(&mut record, &shown, write, at);
        }

        let on_tab =
            self.session.other_owners_record.as_deref().or(before.as_ref()).and_then(|record| record.dotbar.as_ref());
        let (was_painted, was_tint) = (on_tab.and_then(|ours| ours.painted), on_tab.and_then(|ours| ours.tint));
        let tab = self.tab;
        let (mut look, tint) = match self.session.facts.is_closed() {
            true => (blank_look(&engine.config, was_tint.is_some()), None),
            false => look(engine, tab, &shown, record.revision, was_tint.is_some()),
        };
        look.indicator.take_if(|_| self.session.facts.remote.as_ref().is_some_and(|its| its.is_shared_with_terminal));
        let identity = Identity::of(&tab.owner.environment);
        let codes = identity.terminal().codes(&look);
        let painted = Some(text::hash(codes.bytes()));
        let must_paint = write != Write::Observation || painted != was_painted || record.render_status != APPLIED;
        // A record that is still pending has lost its writer, who may not have got as far as the tint.
        let is_tint_changed = tint != was_tint || (tint.is_some() && record.render_status == PENDING);
        let heal = write != Write::Observation && tint.or(was_tint).is_some();
        record.dotbar = Some(DotbarFields {
            boot: process::boot_id().to_owned(),
            process: tab.owner.process.id,
            session: tab.owner.process.session,
            terminal: identity.clone(),
            called: self.is_call || record.dotbar.as_ref().is_some_and(|ours| ours.called),
            painted,
            tint,
            issued_ns: record.issued_ns,
            daemon: self.session.daemon,
            changes: Change::log(record.dotbar.take().map(|ours| ours.changes).unwrap_or_default(), &shown, at.ms),
            facts: self.session.facts.clone(),
        });

        let outcome = self.save_and_paint(&mut record, before.as_ref(), must_paint.then_some(&codes), is_revision);
        // A change may be saved though its paint failed, so the tint follows whatever the outcome.
        engine.tinter.request(&engine.store, &identity, is_tint_changed, heal);
        self.session.record = Some(record.clone());
        outcome.map(|()| record)
    }

    fn revise(&self, record: &mut Record, shown: &Shown, write: Write, at: Stamp) {
        let facts = &self.session.leading(self.engine, at.ms).facts;
        let bound_seconds = facts.bound_ticket.as_ref().map(|bound| bound.at.ms as f64 / 1000.0);
        let face = shown.face.stored();
        record.title = face.title();
        (record.state, record.variant, record.label, record.ticket) =
            (face.color, face.variant, face.label, face.ticket);
        record.ticket_at = bound_seconds.and_then(serde_json::Number::from_f64).unwrap_or(0.into());
        record.ticket_source = facts.ticket().source;
        record.revision = record.revision.saturating_add(1);
        record.event_id = format!("{:016x}{:016x}", at.ns, (u64::from(std::process::id()) << 32) ^ record.revision);
        record.updated_at = clock::iso(clock::now().ms);
        if write == Write::Declaration || shown.declared.is_none() {
            record.issued_ns = record.issued_ns.max(at.ns);
        }
    }

    fn save_and_paint(
        &mut self,
        record: &mut Record,
        before: Option<&Record>,
        codes: Option<&String>,
        is_revision: bool,
    ) -> Result<()> {
        let (engine, tty) = (self.engine, &self.tab.tty);
        let is_on_file = self.session.other_owners_record.is_none() && engine.store.record_path(tty).exists();
        let mut saved = None;
        if before != Some(record) || !is_on_file {
            self.make_room()?;
            if codes.is_some() {
                (record.render_status, record.render_error) = (PENDING.to_owned(), None);
            }
            saved = Some(engine.store.save(record, &self.lock)?);
            self.session.source = RecordSource::Canonical;
            // Until the save, the record that was set aside was the only copy.
            if before.is_some() && !is_on_file {
                engine.store.remove_aside(self.tab.owner.process.id)?;
            }
        }

        let on_file = (record.render_status.clone(), record.render_error.clone(), record.mirror_errors.clone());
        let paint = codes.map_or(Ok(()), |codes| terminals::write(tty, codes, self.timeouts.terminal));
        match &paint {
            Ok(()) => (record.render_status, record.render_error) = (APPLIED.to_owned(), None),
            // A failed repaint takes nothing away from the paint that is there.
            Err(_) if record.render_status == APPLIED => {}
            Err(error) => (record.render_status, record.render_error) = ("failed".to_owned(), Some(error.to_string())),
        }
        if is_revision {
            let errors = engine.mirror.map(|mirror| mirror.write(&engine.paths.home, tty, &record.title));
            record.mirror_errors = errors.unwrap_or_default();
        }
        // Most saves need only `pending` turned into `applied`, which is one small write.
        let only_status_differs = (&on_file.1, &on_file.2) == (&record.render_error, &record.mirror_errors);
        if !(only_status_differs
            && (on_file.0 == record.render_status || saved.is_some_and(|saved| saved.mark_applied())))
        {
            engine.store.save(record, &self.lock)?;
        }
        paint.map_err(|error| Error {
            problem: format!("the status is saved but not painted: {}", error.problem),
            ..error
        })?;
        match record.mirror_errors.first().filter(|_| is_revision) {
            Some(error) => Err(refusal!("the status is saved and painted, but not mirrored: {error}")),
            None => Ok(()),
        }
    }

    /// Sees that replacing the tab's file loses nothing.
    fn make_room(&mut self) -> Result<()> {
        let (store, tab) = (&self.engine.store, self.tab);
        if self.session.source == RecordSource::Invalid {
            store.keep_invalid(&tab.tty);
        }
        if let Some(other) = self.session.other_owners_record.take()
            && let Some(suspended) = other.living_owner()
        {
            store.set_aside(&other, suspended.id)?;
        }
        Ok(())
    }
}
