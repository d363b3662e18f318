//! What was said of a session by hand, which its agent does not bring back.

use dotbar_engine::attention::{self, Action};
use dotbar_engine::owners::Tab;
use dotbar_engine::status::{Color, Facts, Variant};
use dotbar_engine::tabs::{self, DeclareRequest, Set, Timeouts};
use dotbar_engine::{Engine, Result, clock, text};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DeclaredState {
    /// This is `None` if nothing was declared.
    pub color: Option<Color>,
    pub label: String,
    pub variant: Variant,
    pub ticket: String,
    pub name: String,
}

impl DeclaredState {
    pub fn of(facts: &Facts) -> Self {
        let declared = facts.declared();
        // A branch gives its ticket again by itself, and must be free to give another.
        let ticket = Some(facts.ticket()).filter(|ticket| ticket.source != "branch").unwrap_or_default().id;
        let color = declared.as_ref().map(|declared| declared.color);
        let (label, variant) = declared.map(|declared| (declared.label, declared.variant)).unwrap_or_default();
        Self { color, label, variant, ticket, name: facts.own_name().to_owned() }
    }

    /// Declares each part on its own, so that one which is refused costs no other.
    pub(super) fn apply(&self, engine: &Engine, tab: &Tab) -> Result<()> {
        let set =
            self.color.map(|color| Set { color, label: self.label.clone(), variant: self.variant, ..Set::default() });
        let ticket = Some(text::shorten(&text::printable(&self.ticket), 100)).filter(|ticket| !ticket.is_empty());
        let orders = set.map(DeclareRequest::Set).into_iter().chain(ticket.map(DeclareRequest::Ticket));
        let renamed =
            if self.name.is_empty() { Ok(()) } else { attention::act(engine, tab, &Action::Rename(self.name.clone())) };
        let declared =
            orders.map(|order| tabs::declare(engine, tab, &order, clock::now(), Timeouts::other_tab()).map(drop));
        declared.fold(renamed, Result::and)
    }
}
