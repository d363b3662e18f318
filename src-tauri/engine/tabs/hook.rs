//! What a hook call does.

use super::{Engine, Patience, Write};
use crate::Result;
use crate::agents::{Agent, Payload};
use crate::process::{Pid, Seat, Tab};
use crate::status::{Event, Facts, Happening, Stamp};

impl Engine {
    /// `at` is when the hook's process started. Returns the tab that the event was for; a call from an
    /// agent that owns none does nothing.
    pub fn hook(&self, agent: &dyn Agent, payload: &Payload, at: Stamp) -> Result<Option<Tab>> {
        let event = agent.decode(payload);
        if event.happening.is_none() {
            return Ok(None);
        }
        match self.survey().seat(std::os::unix::process::parent_id() as Pid) {
            Seat::Tab(tab) if tab.owner.agent.name() == agent.name() => {
                self.observe(&tab, Patience::HOOK, at, |session| {
                    session.host = None;
                    self.hear(&mut session.facts, &event, at);
                })?;
                Ok(Some(tab))
            }
            Seat::Hosted(host) if host.agent.name() == agent.name() => self.hear_guest(&host, &event, at),
            _ => Ok(None),
        }
    }

    pub(crate) fn observe(
        &self,
        tab: &Tab,
        patience: Patience,
        at: Stamp,
        change: impl FnOnce(&mut super::Session),
    ) -> Result<()> {
        let mut open = self.open(tab, patience)?;
        let places = |facts: &Facts| [facts.cwd(), facts.transcript()].map(str::to_owned);
        let known = places(&open.session.facts);
        change(&mut open.session);
        if places(&open.session.facts) != known {
            self.look_around(&mut open.session);
        }
        open.commit(Write::Observation, at).map(drop)
    }

    pub(super) fn hear(&self, facts: &mut Facts, event: &Event, at: Stamp) {
        facts.hear(event, at);
        if let Some(Happening::Prompted { by_user: true, text } | Happening::Typed { text }) = &event.happening
            && event.thread.is_empty()
            && let Some(id) = self.config.tickets.find(text)
        {
            facts.mention_ticket(&event.about.session_id, &id, at);
        }
    }
}
