//! The one way in which a tab changes: lock, check the owner, change the facts, save, paint.

use std::time::Duration;

use super::{Engine, Session, Source};
use crate::clock::{self, seconds_from_env};
use crate::files::Lock;
use crate::owners::Tab;
use crate::process;
use crate::status::{Change, Shown, Stamp};
use crate::store::{APPLIED, DotbarFields, Owner, PENDING, Record, legacy};
use crate::terminals::{self, Identity};
use crate::{Result, refusal, text};

/// How long to wait for the tab's lock, and for a terminal that takes no output.
#[derive(Clone, Copy, Debug)]
pub struct Timeouts {
    pub lock: Duration,
    pub terminal: Duration,
}

impl Timeouts {
    pub const HOOK: Self = Self { lock: Duration::from_millis(500), terminal: Duration::from_millis(30) };
    /// For what a hook does on top of its event.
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
    /// Always a new revision, and always painted.
    Declaration,
    /// Always painted, so that a tab heals after something else overwrote it.
    Repaint,
    /// Painted only if what is shown changed, or the last paint did not get through.
    Observation,
}

/// A tab whose lock we hold.
pub(crate) struct Open<'a> {
    engine: &'a Engine,
    lock: Lock,
    timeouts: Timeouts,
    pub session: Session,
    /// False for the supervisor, which finds tabs that never called us.
    pub is_call: bool,
}

impl Tab {
    /// Whether the owner is still this process, awake, and on this tty.
    pub fn is_still_owned(&self) -> bool {
        self.owner.process.id.alive().is_some_and(|now| !now.suspended && now.tty.as_ref() == Some(&self.tty))
    }
}

impl Engine {
    /// They go by tty, so a container leaves them to its host.
    pub(super) fn keeps_mirrors(&self) -> bool {
        self.config.store.mirrors && !self.store.is_in_container()
    }

    pub(crate) fn open(&self, tab: &Tab, timeouts: Timeouts) -> Result<Open<'_>> {
        self.open_with_title(tab, timeouts, "")
    }

    pub(super) fn open_with_title(&self, tab: &Tab, timeouts: Timeouts, live_title: &str) -> Result<Open<'_>> {
        let lock = self.store.lock(&tab.tty, timeouts.lock)?;
        if !tab.is_still_owned() {
            return Err(refusal!("the agent on {} has ended or is suspended", tab.tty; "`status scan` lists the tabs"));
        }
        Ok(Open { engine: self, lock, timeouts, session: self.session(tab, live_title), is_call: true })
    }
}

impl Open<'_> {
    /// An error after the save says so: the status is kept even if the terminal took none of it.
    pub fn commit(&mut self, write: Write, at: Stamp) -> Result<Record> {
        let engine = self.engine;
        engine.keep_config();
        self.session.facts.floor = true;
        let shown = self.session.shown(engine, clock::now().ms);
        self.session.facts.snooze.take_if(|_| shown.snoozed_until_ms.is_none());
        let before = self.session.record.take();
        let is_revision =
            write == Write::Declaration || before.as_ref().is_none_or(|before| before.face() != shown.face);
        if before.as_ref().is_none_or(|before| before.own.is_none()) {
            self.session.facts.begun_ns = clock::now().ns;
        }
        let mut record = before.clone().unwrap_or_else(|| Record::new(Owner::of(&self.session.tab)));
        if is_revision {
            self.revise(&mut record, &shown, write, at);
        }

        let on_tab = self.session.usurper.as_deref().or(before.as_ref()).and_then(|record| record.own.as_ref());
        let (was_painted, was_tint) = (on_tab.and_then(|own| own.painted), on_tab.and_then(|own| own.tint));
        let tab = &self.session.tab;
        let (look, tint) = match self.session.facts.is_closed() {
            true => (engine.blank_look(was_tint.is_some()), None),
            false => engine.look(tab, &shown, record.revision, was_tint.is_some()),
        };
        let identity = Identity::of(&tab.owner.environment);
        let codes = identity.terminal().codes(&look);
        let painted = Some(text::hash(codes.bytes()));
        let must_paint = write != Write::Observation || painted != was_painted || record.render_status != APPLIED;
        if tint != was_tint || (tint.is_some() && (write != Write::Observation || record.render_status == PENDING)) {
            engine.ask_for_tint(&identity);
        }
        record.own = Some(DotbarFields {
            boot: process::boot_id().to_owned(),
            process: tab.owner.process.id,
            session: tab.owner.process.session,
            terminal: identity,
            called: self.is_call || record.own.as_ref().is_some_and(|own| own.called),
            painted,
            tint,
            issued_ns: record.issued_ns,
            host: self.session.host,
            changes: Change::log(record.own.take().map(|own| own.changes).unwrap_or_default(), &shown, at.ms),
            facts: self.session.facts.clone(),
        });

        let outcome = self.save_and_paint(&mut record, before.as_ref(), must_paint.then_some(&codes), is_revision);
        self.session.record = Some(record.clone());
        outcome.map(|()| record)
    }

    fn revise(&self, record: &mut Record, shown: &Shown, write: Write, at: Stamp) {
        let facts = &self.session.facts;
        let bound_seconds = facts.bound_ticket.as_ref().map(|bound| bound.at.ms as f64 / 1000.0);
        record.state = shown.face.color;
        record.variant = shown.face.variant;
        record.label = shown.face.label.clone();
        record.title = shown.face.title();
        record.ticket = shown.face.ticket.clone();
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
        let (engine, tty) = (self.engine, self.session.tab.tty.clone());
        let is_on_file = self.session.usurper.is_none() && engine.store.record_path(&tty).exists();
        let mut saved = None;
        if before != Some(record) || !is_on_file {
            self.make_room()?;
            if codes.is_some() {
                (record.render_status, record.render_error) = (PENDING.to_owned(), None);
            }
            saved = Some(engine.store.save(record, &self.lock)?);
            self.session.source = Source::Canonical;
            // Only now, since until the save it was the only copy.
            if before.is_some() && !is_on_file {
                engine.store.remove_aside(self.session.tab.owner.process.id)?;
            }
        }

        let on_file = (record.render_status.clone(), record.render_error.clone(), record.mirror_errors.clone());
        let paint = codes.map_or(Ok(()), |codes| terminals::write(&tty, codes, self.timeouts.terminal));
        match &paint {
            Ok(()) => (record.render_status, record.render_error) = (APPLIED.to_owned(), None),
            // A failed repaint takes nothing away from the paint that is there.
            Err(_) if record.render_status == APPLIED => {}
            Err(error) => (record.render_status, record.render_error) = ("failed".to_owned(), Some(error.to_string())),
        }
        if is_revision {
            let mirrors =
                engine.keeps_mirrors().then(|| legacy::write_mirrors(&engine.paths.home, &tty, &record.title));
            record.mirror_errors = mirrors.unwrap_or_default();
        }
        let only_status_differs = (&on_file.1, &on_file.2) == (&record.render_error, &record.mirror_errors);
        if !(only_status_differs
            && (on_file.0 == record.render_status || saved.is_some_and(|saved| saved.mark_applied())))
        {
            engine.store.save(record, &self.lock)?;
        }
        paint.map_err(|error| refusal!("the status is saved but not painted: {error}"))?;
        match record.mirror_errors.first().filter(|_| is_revision) {
            Some(error) => Err(refusal!("the status is saved and painted, but not mirrored: {error}")),
            None => Ok(()),
        }
    }

    /// Sees that replacing the tab's file loses nothing.
    fn make_room(&mut self) -> Result<()> {
        let (store, tab) = (&self.engine.store, &self.session.tab);
        if self.session.source == Source::Invalid {
            store.keep_invalid(&tab.tty);
        }
        if let Some((usurper, living)) =
            self.session.usurper.take().and_then(|usurper| usurper.living_owner().map(|living| (usurper, living)))
        {
            store.set_aside(&usurper, living.id)?;
        }
        Ok(())
    }
}
