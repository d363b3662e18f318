//! What `set`, `clear`, `set-variant`, `ticket`, `start`, `repaint` and `headers` do to a tab.

use super::commit::Open;
use super::{Engine, Source, Timeouts, Write};
use crate::owners::Tab;
use crate::status::{Color, Declaration, Declared, Facts, LABEL_LIMIT, Latest, Stamp, Ticket, Variant, fit_label};
use crate::store::Record;
use crate::terminals::{self, Identity};
use crate::{Result, clock, refusal};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Set {
    /// [`Color::None`] clears the tab.
    pub color: Color,
    /// As given, so perhaps starting with a ticket.
    pub label: String,
    pub variant: Variant,
    pub deferential: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DeclareRequest {
    Set(Set),
    /// With `if_blocked`, only where a declared colour gives a reason.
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
            ));
        }
        if self.label.contains(|letter: char| letter.is_ascii_control()) {
            return Err(refusal!(
                "the label holds a control character such as a newline or a tab";
                "give one line of text"
            ));
        }
        Ok(())
    }
}

impl Engine {
    /// `at` is when the command started. `None` if there was nothing to do.
    pub fn declare(&self, tab: &Tab, order: &DeclareRequest, at: Stamp, timeouts: Timeouts) -> Result<Option<Record>> {
        let mut open = self.open(tab, timeouts)?;
        let facts = &mut open.session.facts;
        match order {
            DeclareRequest::Set(set) => return self.set(&mut open, set, at).map(Some),
            DeclareRequest::Ticket(id) => bind(facts, id, at),
            DeclareRequest::Variant { if_blocked: true, .. }
                if !facts.declared().is_some_and(|declared| declared.color.gives_reason()) =>
            {
                return Ok(None);
            }
            DeclareRequest::Variant { variant, .. } => {
                facts.declarations.add(at, Declaration::Variant(*variant));
                if open.session.source != Source::Legacy {
                    require_record(&open)?;
                }
            }
        }
        open.commit(Write::Declaration, at).map(Some)
    }

    fn set(&self, open: &mut Open, set: &Set, at: Stamp) -> Result<Record> {
        set.check()?;
        let facts = &mut open.session.facts;
        if facts.declarations.overrule(at) {
            return Err(refusal!(
                "a newer status was set for {} while this one waited, and it stands",
                open.session.tab.tty
            ));
        }
        let label = fit_label(&set.label);
        let (label, ticket) = self.config.tickets.split_label(&label);
        let declaration = match set.color {
            Color::Green if set.deferential && facts.declared().is_some_and(|declared| declared.color.needs_user()) => {
                // The need stands whether or not its repaint gets through.
                return open.commit(Write::Repaint, at).or_else(|error| {
                    open.session.record.clone().filter(|_| open.session.source == Source::Canonical).ok_or(error)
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
        open.commit(Write::Declaration, at)
    }

    pub fn repaint(&self, tab: &Tab, at: Stamp) -> Result<Record> {
        let mut open = self.open(tab, Timeouts::own_tab())?;
        require_record(&open)?;
        open.commit(Write::Repaint, at)
    }

    /// Repaints what the tab has, from its record or a `.dot` file, or else gives it the floor.
    pub fn start(&self, tab: &Tab, at: Stamp, timeouts: Timeouts) -> Result<(Source, Record)> {
        let titles = (self.session(tab, "").source == Source::Legacy)
            .then(|| self.live_titles())
            .filter(|titles| titles.api != "stale");
        let mut open = self.open_with_title(tab, timeouts, titles.as_ref().map_or("", |titles| titles.of(&tab.tty)))?;
        let source = open.session.source;
        if open.session.is_ambiguous() {
            return Err(refusal!(
                "the stored status of {} is damaged or contradicts its title", tab.tty;
                "replace it with `status set`"
            ));
        }
        Ok((source, open.commit(Write::Repaint, at)?))
    }

    /// Writes the row's label and the agent's uptime as the title, until the next paint.
    pub fn header(&self, tab: &Tab) -> Result<String> {
        let open = self.open(tab, Timeouts::own_tab())?;
        let now_ms = clock::now().ms;
        let row = self.row(open.session.view(), None, now_ms);
        let minutes = (now_ms - open.session.facts.started_ms).max(0) / 60_000;
        let title = format!("{} · up {}h {}m", row.label, minutes / 60, minutes % 60);
        let look = self.title_look(&title, row.shown.is_urgent());
        terminals::write(
            &tab.tty,
            &Identity::of(&tab.owner.environment).terminal().codes(&look),
            Timeouts::own_tab().terminal,
        )?;
        Ok(title)
    }
}

fn require_record(open: &Open) -> Result<()> {
    let why = match open.session.source {
        Source::Canonical => return Ok(()),
        Source::Invalid => "its record is damaged",
        Source::OwnerChanged => "its record is an earlier agent's",
        _ => "it has no record",
    };
    Err(refusal!("{} has no status yet: {why}", open.session.tab.tty; "run `status set` or `status start` first"))
}
