//! What `set`, `clear`, `set-variant`, `ticket` and `repaint` do to a tab.

use super::commit::{LockedTab, Timeouts, Write};
use crate::Engine;
use crate::owners::Tab;
use crate::status::{Color, Declaration, Declared, Facts, LABEL_LIMIT, Latest, Stamp, Ticket, Variant, fit_label};
use crate::store::{Record, RecordSource};
use crate::{Result, refusal};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Set {
    /// [`Color::None`] clears the tab.
    pub color: Color,
    /// It is as the caller gave it, so it may start with a ticket.
    pub label: String,
    pub variant: Variant,
    pub deferential: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DeclareRequest {
    Set(Set),
    /// With `if_blocked`, it applies only where a declared colour gives a reason.
    Variant {
        variant: Variant,
        if_blocked: bool,
    },
    /// An empty id unbinds.
    Ticket(String),
}

fn bind(facts: &mut Facts, id: &str, at: Stamp) {
    Latest::offer(&mut facts.bound_ticket, at, Ticket::new(id, "explicit"));
}

impl Set {
    pub fn check(&self) -> Result<()> {
        if self.label.len() > LABEL_LIMIT {
            return Err(refusal!(
                "the label has {} bytes and the limit is {LABEL_LIMIT}", self.label.len();
                "shorten it"
            )
            .declined());
        }
        if self.label.contains(|letter: char| letter.is_ascii_control()) {
            return Err(refusal!(
                "the label holds a control character such as a newline or a tab";
                "give one line of text"
            )
            .declined());
        }
        Ok(())
    }
}

/// `at` is when the command started. `None` if there was nothing to do.
pub fn declare(
    engine: &Engine,
    tab: &Tab,
    request: &DeclareRequest,
    at: Stamp,
    timeouts: Timeouts,
) -> Result<Option<Record>> {
    let mut locked = LockedTab::open(engine, tab, timeouts)?;
    let facts = &mut locked.session.facts;
    match request {
        DeclareRequest::Set(set) => return declare_color(engine, &mut locked, set, at).map(Some),
        DeclareRequest::Ticket(id) => bind(facts, id, at),
        DeclareRequest::Variant { if_blocked: true, .. }
            if !facts.declared().is_some_and(|declared| declared.color.gives_reason()) =>
        {
            return Ok(None);
        }
        DeclareRequest::Variant { variant, .. } => {
            facts.declarations.add(at, Declaration::Variant(*variant));
            if !locked.session.source.has_status() {
                require_record(&locked)?;
            }
        }
    }
    locked.commit(Write::Declaration, at).map(Some)
}

fn declare_color(engine: &Engine, locked: &mut LockedTab, set: &Set, at: Stamp) -> Result<Record> {
    set.check()?;
    let facts = &mut locked.session.facts;
    if facts.declarations.overrule(at) {
        return Err(
            refusal!("a newer status was set for {} while this one waited, and it stands", locked.tab.tty).declined()
        );
    }
    let label = fit_label(&set.label);
    let (label, ticket) = engine.config.tickets.split_label(&label);
    let declaration = match set.color {
        Color::Green if set.deferential && facts.declared().is_some_and(|declared| declared.color.needs_user()) => {
            // The need stands whether or not its repaint gets through.
            return locked.commit(Write::Repaint, at).or_else(|error| {
                locked.session.record.clone().filter(|_| locked.session.source == RecordSource::Canonical).ok_or(error)
            });
        }
        Color::Green if set.deferential => {
            Declaration::DeferentialGreen { label: label.to_owned(), variant: set.variant }
        }
        Color::Lightblue if label.is_empty() && ticket.is_none() => Declaration::Call { variant: set.variant },
        color => Declaration::Set(Declared::new(color, label, set.variant, at)),
    };
    facts.declarations.add(at, declaration);
    ticket.inspect(|id| bind(facts, id, at));
    locked.commit(Write::Declaration, at)
}

pub fn repaint(engine: &Engine, tab: &Tab, at: Stamp) -> Result<Record> {
    let mut locked = LockedTab::open(engine, tab, Timeouts::own_tab())?;
    require_record(&locked)?;
    locked.commit(Write::Repaint, at)
}

fn require_record(locked: &LockedTab) -> Result<()> {
    let why = match locked.session.source {
        RecordSource::Canonical => return Ok(()),
        RecordSource::Invalid => "its record is damaged",
        RecordSource::OwnerChanged => "its record is an earlier agent's",
        _ => "it has no record",
    };
    Err(refusal!("{} has no status yet: {why}", locked.tab.tty; "run `status set` or `status start` first").declined())
}
