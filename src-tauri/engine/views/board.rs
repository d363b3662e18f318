//! All sessions as a bar shows them.

use std::sync::Arc;

use serde::Serialize;

use super::incident::{self, Incident};
use super::usage::{self, Account};
use crate::Engine;
use crate::sessions::{self, Session};
use crate::status::{
    Accounts, Activity, Color, ContextUse, Evidence, Group, ReminderKind, Shown, StopCause, Variant, WrittenUsage,
};
use crate::store::RecordSource;
use crate::{clock, text};

const NOT_RUNNING: &str = "Not running";

/// The shape of a dot, so that no two states differ by colour alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Attention,
    Error,
    Paste,
    Gated,
    Question,
    Done,
    Seen,
    Working,
    Background,
    Snoozed,
    Parked,
    Idle,
    Cleared,
    #[default]
    NotConnected,
}

/// A dot's place on the bar.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, ts_rs::TS)]
pub struct Slot {
    /// Which project's dots it stands with, and where among them.
    pub cluster: usize,
    pub seat: usize,
}

// With `Eq`, two boards compare the tiles that they share by address.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, ts_rs::TS)]
pub struct Tile {
    /// The key stays the same for as long as the session lives.
    pub key: String,
    pub slot: Slot,
    #[serde(skip)]
    pub urgency: (u8, i64),
    pub tty: Option<String>,
    pub name: String,
    /// It is empty if the name says it already.
    pub project: String,
    /// Where it runs, if its text comes from a container or another machine.
    pub remote: Option<String>,
    /// Its tab shows another window of a multiplexer there.
    #[serde(skip)]
    pub is_out_of_sight: bool,
    pub ticket: String,
    pub ticket_url: Option<String>,
    /// The state in a word or two.
    pub state: String,
    pub reason: String,
    pub since_ms: i64,
    pub group: Group,
    pub mark: Mark,
    /// It is written `#rrggbb`, and is `None` for a dot with no colour.
    pub color: Option<String>,
    /// The colour for a mark drawn on the dot.
    pub ink: Option<String>,
    pub emoji: String,
    pub stopped: bool,
    pub urgent: bool,
    /// Its reason leads to the Network page.
    pub cut_off: bool,
    pub folder: String,
    pub branch: String,
    /// This is the agent's display name.
    pub agent: String,
    pub context: Option<ContextUse>,
    /// When the usage limit that stopped it ends, in RFC 3339.
    pub resets_at: Option<String>,
    /// The key of the limit or outage that stopped it. Others that it stopped have the same.
    pub cause: Option<String>,
    pub reminder: Option<ReminderKind>,
}

impl Tile {
    /// A board's tiles are in this order, and no two have the same.
    pub fn order(&self) -> impl Ord + use<> {
        (self.urgency, self.slot)
    }

    /// Its dot and its state, with nothing that is one session's own.
    pub(super) fn look_alone(&self) -> Self {
        let Self { state, since_ms, group, mark, color, ink, emoji, urgent, cut_off, .. } = self.clone();
        Self { state, since_ms, group, mark, color, ink, emoji, urgent, cut_off, ..Self::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, ts_rs::TS)]
pub struct Board {
    /// The most urgent comes first. Boards share the tiles that have not changed between them.
    pub tiles: Vec<Arc<Tile>>,
    pub incidents: Vec<Incident>,
    /// An example is "4 need you · 1 finished".
    pub summary: String,
    pub offer: Option<Offer>,
    /// The key of the session whose tab was last in front, for a host that asked.
    pub front: Option<String>,
    /// The user is still in that tab.
    pub is_in_front: bool,
    pub pulses: bool,
    /// What the user should know, such as a mistake in the config.
    pub problem: Option<String>,
    /// The accounts of which a limit is known.
    pub usage: Vec<Account>,
}

/// Something that the bar asks the user.
#[derive(Clone, Debug, PartialEq, Serialize, ts_rs::TS)]
pub struct Offer {
    pub kind: OfferKind,
    pub agents: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum OfferKind {
    /// These agents were found, and none is connected.
    Connect,
    /// These have lost our hooks.
    Repair,
    /// These have what an earlier release installed, which this one would change.
    Update,
    /// The user has not said whether the terminal may be asked which tab is in front.
    Consent,
}

impl Board {
    /// It has no tiles, since old dots would be a lie.
    pub fn not_running(why: impl ToString) -> Self {
        Self { summary: NOT_RUNNING.to_owned(), problem: Some(why.to_string()), ..Self::default() }
    }

    pub fn is_running(&self) -> bool {
        self.summary != NOT_RUNNING
    }

    pub fn count(&self, group: Group) -> usize {
        self.tiles.iter().filter(|tile| tile.group == group).count()
    }

    /// The tiles as a list has them: an incident stands where its first member would, and for all the others.
    pub fn rows(&self) -> impl Iterator<Item = &Tile> {
        self.tiles.iter().filter_map(|tile| match self.incidents.iter().find(|its| its.row.cause == tile.cause) {
            Some(incident) => (incident.members[0] == tile.key).then_some(&incident.row),
            None => Some(&**tile),
        })
    }

    pub fn count_rows(&self, group: Group) -> usize {
        self.rows().filter(|row| row.group == group).count()
    }

    fn summarise(&self) -> String {
        let part = |group, words: &str| {
            Some(self.count_rows(group))
                .filter(|&count| count > 0)
                .map_or(String::new(), |count| format!("{count} {words}"))
        };
        let needs = part(Group::Needs, if self.count_rows(Group::Needs) == 1 { "needs you" } else { "need you" });
        let choices = [text::dotted(&[&needs, &part(Group::Finished, "finished")]), part(Group::Working, "working")];
        let quiet =
            if self.tiles.is_empty() { "No sessions".to_owned() } else { text::count(self.tiles.len(), "session") };
        choices.into_iter().find(|summary| !summary.is_empty()).unwrap_or(quiet)
    }
}

fn mark_and_state(shown: &Shown) -> (Mark, &'static str) {
    match shown.reminder.as_ref().map(|reminder| reminder.kind).filter(|_| shown.group <= Group::Finished) {
        Some(kind @ ReminderKind::Permission) => return (Mark::Attention, kind.words()),
        Some(kind @ ReminderKind::Error) => return (Mark::Error, kind.words()),
        Some(kind @ (ReminderKind::Question | ReminderKind::CutOff)) => return (Mark::Question, kind.words()),
        Some(kind @ ReminderKind::Unread) => return (Mark::Done, kind.words()),
        None => {}
    }
    match (shown.face.color, shown.group) {
        (_, Group::NotConnected) if shown.observed.is_loading() => (Mark::NotConnected, "Starting"),
        (_, Group::NotConnected) if shown.observed.evidence == Evidence::Link => (Mark::NotConnected, "Link lost"),
        (_, Group::NotConnected) => (Mark::NotConnected, "Not connected"),
        (_, Group::Snoozed) => (Mark::Snoozed, "Snoozed"),
        (Color::None, _) => (Mark::Cleared, "Cleared"),
        (Color::Lightblue, _) if shown.observed.activity == Activity::Error => (Mark::Error, "Error"),
        (Color::Lightblue, _) if shown.observed.activity == Activity::Permission => (Mark::Attention, "Permission"),
        (Color::Orange, _) => (Mark::Paste, "Paste or run"),
        (Color::Purple, _) => (Mark::Gated, "Gated"),
        (Color::Yellow, _) => (Mark::Question, "Question"),
        (_, Group::Needs) => (Mark::Attention, "Needs you"),
        (_, Group::Finished) => (Mark::Done, "Finished"),
        (_, Group::Parked) => (Mark::Parked, "Parked"),
        (_, Group::Idle) if shown.seen => (Mark::Seen, "Seen"),
        (_, Group::Idle) => (Mark::Idle, "Idle"),
        _ if shown.face.variant == Variant::Monitoring => (Mark::Background, "Background"),
        _ => (Mark::Working, "Working"),
    }
}

/// The state in a word or two.
pub fn state_name(shown: &Shown) -> &'static str {
    mark_and_state(shown).1
}

/// The board for a caller that has no supervisor. A status line asks every few seconds, so usage is read only where it
/// may say when a limit resets.
pub fn current_board(engine: &Engine) -> Board {
    let (mut sessions, now_ms) = (sessions::awake(engine), clock::now().ms);
    for session in &mut sessions {
        let has_stopped = session.facts.observed(now_ms).activity == Activity::Error;
        session.written_usage = Some(if has_stopped { session.usage() } else { WrittenUsage::default() });
    }
    let seated = sessions
        .iter()
        .flat_map(Session::listed)
        .enumerate()
        .map(|(seat, session)| (tile(engine, Slot { cluster: 0, seat }, session, now_ms), session));
    board(engine, seated.collect(), &Accounts::default(), now_ms)
}

pub(crate) fn board(engine: &Engine, mut all: Vec<(Arc<Tile>, &Session)>, accounts: &Accounts, now_ms: i64) -> Board {
    all.sort_by_cached_key(|(tile, _)| tile.order());
    let (incidents, problem) = (incident::incidents(engine, &all, now_ms), engine.config_warning());
    let tiles = all.into_iter().map(|(tile, _)| tile).collect();
    let board = Board { tiles, incidents, problem, pulses: engine.config.bar.pulse, ..Board::default() };
    Board { summary: board.summarise(), usage: usage::accounts(accounts, now_ms), ..board }
}

pub(crate) fn tile(engine: &Engine, slot: Slot, session: &Session, now_ms: i64) -> Arc<Tile> {
    let shown = &session.shown(engine, now_ms);
    let (face, usage) = (&shown.face, session.usage());
    let (mark, state) = mark_and_state(shown);
    let color = engine.config.colors.of(face.color, face.variant).filter(|_| mark != Mark::NotConnected);
    let stopped = face.variant == Variant::Stopped && mark != Mark::Snoozed;
    let remark = match session.source {
        _ if session.tty.is_none() => "No tab",
        RecordSource::Invalid => RecordSource::Invalid.explanation(),
        _ => "",
    };
    Arc::new(Tile {
        key: session.key(),
        slot,
        urgency: shown.urgency(),
        tty: session.tty.as_ref().map(ToString::to_string),
        name: session.facts.name(),
        project: text::unless_said(&session.facts.project(), &session.facts.name()).to_owned(),
        ticket: face.ticket.clone(),
        ticket_url: engine.config.tickets.link(&face.ticket).filter(|_| session.remote_place().is_none()),
        remote: session.remote_label(),
        is_out_of_sight: !session.facts.is_in_sight(),
        state: if stopped { format!("{state}, stopped") } else { state.to_owned() },
        reason: text::dotted(&[remark, &shown.reason]),
        since_ms: shown.since_ms,
        group: shown.group,
        mark,
        color: color.map(String::from),
        ink: color.map(|color| color.ink().into()),
        emoji: if color.is_some() { face.color } else { Color::None }.dot().to_owned()
            + if stopped { Variant::STOP_MARK } else { "" },
        stopped,
        urgent: shown.is_urgent(),
        cut_off: shown.observed.stop_cause() == Some(StopCause::Network),
        folder: engine.paths.abbreviate(std::path::Path::new(session.facts.cwd())),
        branch: session.facts.branch.clone(),
        agent: session.agent().display_name().to_owned(),
        context: session.facts.context(&usage),
        resets_at: usage.resets_ms(shown.observed.activity).map(clock::iso),
        cause: incident::cause_key(engine, session, shown),
        reminder: shown.reminder.as_ref().map(|reminder| reminder.kind),
    })
}
