//! What a hook call does.

use super::{Engine, Timeouts, Write};
use crate::Result;
use crate::agents::{Agent, Payload};
use crate::owners::{CallerPlace, Tab};
use crate::process::Pid;
use crate::status::{Event, EventKind, Facts, Stamp};

impl Engine {
    /// `at` is when the hook's process started. Returns the tab that the event was for; a call from an
    /// agent that owns none does nothing.
    pub fn hook(&self, agent: &dyn Agent, payload: &Payload, at: Stamp) -> Result<Option<Tab>> {
        let event = agent.decode(payload);
        if event.kind.is_none() {
            return Ok(None);
        }
        match self.owners().place_of(std::os::unix::process::parent_id() as Pid) {
            CallerPlace::Tab(tab) if tab.owner.agent.name() == agent.name() => {
                self.observe(&tab, Timeouts::HOOK, at, |session| {
                    session.host = None;
                    self.apply_event(&mut session.facts, &event, at);
                })?;
                Ok(Some(tab))
            }
            CallerPlace::UnderDaemon(host) if host.agent.name() == agent.name() => self.hear_guest(&host, &event, at),
            _ => Ok(None),
        }
    }

    pub(crate) fn observe(
        &self,
        tab: &Tab,
        timeouts: Timeouts,
        at: Stamp,
        change: impl FnOnce(&mut super::Session),
    ) -> Result<()> {
        let mut open = self.open(tab, timeouts)?;
        let places = |facts: &Facts| [facts.cwd(), facts.transcript()].map(str::to_owned);
        let known = places(&open.session.facts);
        change(&mut open.session);
        if places(&open.session.facts) != known {
            self.look_around(&mut open.session);
        }
        open.commit(Write::Observation, at).map(drop)
    }

    pub(super) fn apply_event(&self, facts: &mut Facts, event: &Event, at: Stamp) {
        facts.apply_event(event, at);
        if let Some(EventKind::Prompted { by_user: true, text } | EventKind::Typed { text }) = &event.kind
            && event.thread.is_empty()
            && let Some(id) = self.config.tickets.find(text)
        {
            facts.mention_ticket(&event.about.session_id, &id, at);
        }
    }
}
