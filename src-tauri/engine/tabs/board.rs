//! All sessions as a bar shows them.

use serde::Serialize;

use super::{Engine, Session, Source, Tabless, View};
use crate::status::{Activity, Color, Group, Shown, Variant};
use crate::terminal_status::iterm_titles::Titles;
use crate::text;

/// The shape of a dot, so that no two states differ by colour alone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Attention,
    Error,
    Paste,
    Gated,
    Question,
    Done,
    Working,
    Background,
    Snoozed,
    Parked,
    Idle,
    Cleared,
    NotConnected,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Tile {
    /// The same for as long as the session lives.
    pub key: String,
    /// The dot's place on the bar.
    pub slot: usize,
    pub tty: Option<String>,
    pub name: String,
    /// Where it runs, if its text comes from a container or another machine.
    pub remote: Option<String>,
    pub ticket: String,
    pub ticket_url: Option<String>,
    /// The state in a word or two.
    pub state: String,
    pub reason: String,
    #[cfg_attr(feature = "ts", ts(type = "number"))]
    pub since_ms: i64,
    pub group: Group,
    pub mark: Mark,
    /// As `#rrggbb`; `None` for a dot with no colour.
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
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Board {
    /// By urgency.
    pub tiles: Vec<Tile>,
    /// Such as "4 need you · 1 finished".
    pub summary: String,
    pub offer: Option<Offer>,
    /// The key of the session whose tab was last in front, for a host that asked.
    pub front: Option<String>,
    pub pulses: bool,
    /// What the user should know, such as a mistake in the config.
    pub problem: Option<String>,
}

/// Something that the bar asks the user.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Offer {
    pub kind: OfferKind,
    pub agents: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum OfferKind {
    /// These agents were found, and none is connected.
    Connect,
    /// These have lost our hooks.
    Repair,
    /// May iTerm2 be asked which tab is in front?
    AskIterm,
}

impl Board {
    /// Old dots would be a lie.
    pub fn not_running(why: impl ToString) -> Self {
        Self { summary: "Not running".to_owned(), problem: Some(why.to_string()), ..Self::default() }
    }

    pub fn count(&self, group: Group) -> usize {
        self.tiles.iter().filter(|tile| tile.group == group).count()
    }

    fn summarise(&self) -> String {
        let part = |group, words: &str| {
            Some(self.count(group)).filter(|&count| count > 0).map_or(String::new(), |count| format!("{count} {words}"))
        };
        let needs = part(Group::Needs, if self.count(Group::Needs) == 1 { "needs you" } else { "need you" });
        let choices = [text::dotted(&[&needs, &part(Group::Finished, "finished")]), part(Group::Working, "working")];
        let quiet =
            if self.tiles.is_empty() { "No sessions".to_owned() } else { text::count(self.tiles.len(), "session") };
        choices.into_iter().find(|summary| !summary.is_empty()).unwrap_or(quiet)
    }
}

fn mark_and_state(shown: &Shown) -> (Mark, &'static str) {
    match (shown.face.color, shown.group) {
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
        (_, Group::Idle) => (Mark::Idle, "Idle"),
        _ if shown.face.variant == Variant::Monitoring => (Mark::Background, "Background"),
        _ => (Mark::Working, "Working"),
    }
}

impl Shown {
    /// The state in a word or two.
    pub fn state(&self) -> &'static str {
        mark_and_state(self).1
    }
}

impl Engine {
    /// For a caller with no supervisor.
    pub fn current_board(&self) -> Board {
        let sessions = self.sessions(&Titles::default());
        let tabless = self.tabless(sessions.iter());
        let views = sessions.iter().map(Session::view).chain(tabless.iter().map(Tabless::view));
        self.board(views.filter(|view| !view.facts.is_closed()).enumerate(), crate::clock::now().ms)
    }

    /// `sessions` come with their slots.
    pub fn board<'a>(&self, sessions: impl IntoIterator<Item = (usize, View<'a>)>, now_ms: i64) -> Board {
        let mut shown: Vec<_> = sessions
            .into_iter()
            .map(|(slot, view)| (slot, view, Shown::of(view.facts, &self.config, now_ms)))
            .collect();
        shown.sort_by_key(|(slot, _, shown)| (shown.urgency(), *slot));
        let tiles = shown.iter().map(|(slot, view, shown)| self.tile(*slot, *view, shown)).collect();
        let board = Board { tiles, problem: self.config_warning(), pulses: self.config.bar.pulse, ..Board::default() };
        Board { summary: board.summarise(), ..board }
    }

    fn tile(&self, slot: usize, view: View, shown: &Shown) -> Tile {
        let face = &shown.face;
        let (mark, state) = mark_and_state(shown);
        let color = self.config.colors.of(face.color, face.variant).filter(|_| mark != Mark::NotConnected);
        let stopped = face.variant == Variant::Stopped && mark != Mark::Snoozed;
        let remark = match view.source() {
            _ if view.in_tab.is_none() => "No tab",
            Source::Invalid => Source::Invalid.explanation(),
            _ => "",
        };
        Tile {
            key: view.key(),
            slot,
            tty: view.in_tab.map(|session| session.tab.tty.to_string()),
            name: view.facts.name(),
            ticket: face.ticket.clone(),
            ticket_url: self.config.tickets.link(&face.ticket).filter(|_| view.place().is_none()),
            remote: view.place().map(str::to_owned),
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
            cut_off: shown.is_cut_off(),
            folder: self.paths.abbreviate(std::path::Path::new(view.facts.cwd())),
            branch: view.facts.branch.clone(),
        }
    }
}
