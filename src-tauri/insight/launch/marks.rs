//! What Dotbar knows of a session, which its agent does not bring back.

use dotbar_engine::attention::{self, Action};
use dotbar_engine::owners::Tab;
use dotbar_engine::status::{Color, Facts, Group, Reminder, Shown, Variant};
use dotbar_engine::tabs::{self, DeclareRequest, Set, Timeouts};
use dotbar_engine::{Engine, Result, clock, text};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Marks {
    /// This is `None` if nothing was declared.
    pub color: Option<Color>,
    pub label: String,
    pub variant: Variant,
    pub ticket: String,
    pub name: String,
    pub reminder: Option<Reminder>,
    pub is_parked: bool,
}

impl Marks {
    pub fn of(engine: &Engine, facts: &Facts) -> Self {
        let (declared, now_ms) = (facts.declared(), clock::now().ms);
        // A branch gives its ticket again by itself, and must be free to give another.
        let ticket = Some(facts.ticket()).filter(|ticket| ticket.source != "branch").unwrap_or_default().id;
        let color = declared.as_ref().map(|declared| declared.color);
        let (label, variant) = declared.map(|declared| (declared.label, declared.variant)).unwrap_or_default();
        let is_parked = facts.parking.is_some() && Shown::of(facts, &engine.config, now_ms).face.color == Color::Pink;
        let shown = Shown::before_parking(facts, &engine.config, now_ms);
        // A tab that the user has cleared is in no queue.
        let reminder = shown.to_remember().filter(|_| shown.group != Group::Idle);
        Self { color, label, variant, ticket, name: facts.own_name().to_owned(), reminder, is_parked }
    }

    /// Gives each part on its own, so that one which is refused costs no other.
    pub(super) fn apply(&self, engine: &Engine, tab: &Tab, session_id: Option<&str>) -> Result<()> {
        let set =
            self.color.map(|color| Set { color, label: self.label.clone(), variant: self.variant, ..Set::default() });
        let ticket = Some(text::shorten(&text::printable(&self.ticket), 100)).filter(|ticket| !ticket.is_empty());
        let orders = set.map(DeclareRequest::Set).into_iter().chain(ticket.map(DeclareRequest::Ticket));
        let declared =
            orders.map(|order| tabs::declare(engine, tab, &order, clock::now(), Timeouts::other_tab()).map(drop));
        // These come second, since a declaration would end them.
        let actions = [
            (!self.name.is_empty()).then(|| Action::Rename(self.name.clone())),
            self.reminder.clone().zip(session_id).map(|(reminder, id)| Action::Remind(reminder, id.to_owned())),
            self.is_parked.then_some(Action::Park),
        ];
        let acted = actions.iter().flatten().map(|action| attention::act(engine, tab, action).map(drop));
        declared.chain(acted).fold(Ok(()), Result::and)
    }
}
