//! What a hook call does.

use super::{Engine, Patience, Write};
use crate::Result;
use crate::agents::{Agent, Payload};
use crate::process::{self, Seat};
use crate::status::{Event, Facts, Happening, Stamp};

impl Engine {
    /// `at` is when the hook's process started. A call from an agent that owns no tab does nothing.
    pub fn hook(&self, agent: &dyn Agent, payload: &Payload, at: Stamp) -> Result<()> {
        let event = agent.decode(payload);
        if event.happening.is_none() {
            return Ok(());
        }
        match self.survey().seat(process::own_pid()) {
            Seat::Tab(tab) if tab.owner.agent.name() == agent.name() => {
                let mut open = self.open(&tab, Patience::HOOK)?;
                let known_cwd = open.session.facts.cwd().to_owned();
                self.hear(&mut open.session.facts, &event, at);
                if open.session.facts.cwd() != known_cwd {
                    self.look_around(&mut open.session);
                }
                open.commit(Write::Observation, at).map(drop)
            }
            _ => Ok(()),
        }
    }

    fn hear(&self, facts: &mut Facts, event: &Event, at: Stamp) {
        facts.hear(event, at);
        if let Some(Happening::Prompted { by_user: true, text }) = &event.happening
            && event.thread.is_empty()
            && let Some(id) = self.config.tickets.find(text)
        {
            facts.mention_ticket(&event.about.session_id, &id, at);
        }
    }
}
