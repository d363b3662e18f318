//! What is shown: a pure function of the declared and the observed.

use serde::Serialize;

use super::last_words::asks;
use super::{Activity, Color, Declared, Evidence, Facts, LABEL_LIMIT, Observed, Reminder, ReminderKind, Variant};
use crate::text;

/// The settings that decide a label.
pub trait Wording {
    fn default_label(&self, color: Color) -> &str;
    /// Whether a tab with no declared label carries its session's name, or the default label.
    fn names_sessions(&self) -> bool;
}

/// What a title is made of.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Face {
    pub color: Color,
    pub variant: Variant,
    pub ticket: String,
    pub label: String,
}

impl Face {
    /// The face as a record holds it, where no colour means no label.
    pub fn stored(&self) -> Self {
        Self { label: if self.color == Color::None { String::new() } else { self.label.clone() }, ..self.clone() }
    }

    /// The title with no mark; empty for a cleared tab.
    pub fn title(&self) -> String {
        self.title_with("")
    }

    /// The title with `mark` after its dot.
    pub fn title_with(&self, mark: &str) -> String {
        if self.color == Color::None && self.label.is_empty() {
            return String::new();
        }
        let stop = if self.variant == Variant::Stopped { Variant::STOP_MARK } else { "" };
        format!("{}{stop}{mark} {}", self.color.dot(), text::dotted(&[&self.ticket, &self.label]))
    }
}

/// The sections of a list by urgency.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Group {
    Needs,
    Finished,
    Working,
    Snoozed,
    Parked,
    Idle,
    #[default]
    NotConnected,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shown {
    pub face: Face,
    pub observed: Observed,
    /// The declaration that holds, if any.
    pub declared: Option<Declared>,
    /// One line on why the tab is as it is.
    pub reason: String,
    pub since_ms: i64,
    pub seen: bool,
    pub group: Group,
    pub snoozed_until_ms: Option<i64>,
    /// What has put it in the queue, if its activity has not.
    pub reminder: Option<Reminder>,
}

impl Shown {
    pub fn of(facts: &Facts, wording: &impl Wording, now_ms: i64) -> Self {
        let mut shown = Self::before_parking(facts, wording, now_ms);
        if facts.is_parked(&shown.observed) {
            shown.recolor(facts, wording, Color::Pink, wording.default_label(Color::Pink));
            shown.group = Group::Parked;
        }
        if let Some(snooze) = facts.snooze.filter(|snooze| now_ms < snooze.until_ms && snooze.cause == shown.cause()) {
            (shown.group, shown.snoozed_until_ms) = (Group::Snoozed, Some(snooze.until_ms));
        }
        match facts.remote.as_ref().and_then(|remote| remote.lost_ms) {
            Some(since_ms) => shown.without_link(facts, since_ms),
            None => shown,
        }
    }

    /// What was last heard may no longer be true, so only a need is still mentioned.
    fn without_link(self, facts: &Facts, since_ms: i64) -> Self {
        let label = text::dotted(&[&facts.name(), "link lost"]);
        let was = if self.group == Group::Needs { format!("Was waiting: {}", self.reason) } else { String::new() };
        Self {
            face: Face { color: Color::None, variant: Variant::Plain, label, ticket: self.face.ticket },
            observed: Observed::new(Activity::Unknown, "", since_ms, Evidence::Link),
            declared: None,
            reason: text::dotted(&["The link is lost", &was]),
            since_ms,
            seen: false,
            group: Group::NotConnected,
            snoozed_until_ms: self.snoozed_until_ms,
            reminder: None,
        }
    }

    /// What would show if the user had neither parked nor snoozed it.
    pub fn before_parking(facts: &Facts, wording: &impl Wording, now_ms: i64) -> Self {
        let mut shown = Self::declared_over_observed(facts, wording, now_ms);
        let is_overruled = shown.declared.as_ref().is_some_and(|its| !matches!(its.color, Color::Green | Color::None));
        let Some(held) = facts.standing_reminder(&shown.observed).filter(|_| !is_overruled) else { return shown };
        let Reminder { kind, line, since_ms } = &held.reminder;
        let color = match kind {
            ReminderKind::Permission | ReminderKind::Error => Color::Lightblue,
            ReminderKind::Question | ReminderKind::CutOff => Color::Yellow,
            ReminderKind::Unread => Color::Green,
        };
        if color.needs_user() {
            shown.recolor(facts, wording, color, kind.words());
            (shown.seen, shown.group, shown.reason) = (false, Group::Needs, text::dotted(&[kind.words(), line]));
        } else {
            shown.recolor(facts, wording, color, "");
            shown.seen = facts.visited_at > Some(held.at);
            shown.group = if shown.seen { Group::Idle } else { Group::Finished };
            (shown.face.variant, shown.reason) = (Variant::Waiting, line.clone());
        }
        Self { since_ms: since_ms.unwrap_or(held.at.ms), reminder: Some(held.reminder.clone()), ..shown }
    }

    fn recolor(&mut self, facts: &Facts, wording: &impl Wording, color: Color, brief: &str) {
        let named = Some(text::dotted(&[&facts.name(), brief])).filter(|label| label.len() <= LABEL_LIMIT);
        let label = named.filter(|_| wording.names_sessions()).unwrap_or_else(|| wording.default_label(color).into());
        self.face = Face { color, variant: Variant::Plain, label, ticket: std::mem::take(&mut self.face.ticket) };
    }

    fn declared_over_observed(facts: &Facts, wording: &impl Wording, now_ms: i64) -> Self {
        let observed = facts.observed(now_ms);
        let in_dialog = observed.activity.is_dialog();
        let declared = facts.declared().filter(|declared| !(in_dialog && declared.color > Color::Green));
        // A declared green only gives its label; any other colour is shown as declared.
        let ruling = declared.as_ref().filter(|declared| declared.color != Color::Green);
        let (color, variant) = color_and_variant(declared.as_ref(), &observed, facts.floor);
        let said = declared.as_ref().map_or("", |declared| &declared.label);
        let default_label = match color {
            Color::None if declared.is_none() && observed.is_loading() => "starting",
            Color::None if declared.is_none() => "not connected",
            _ => wording.default_label(color),
        };

        let (label, reason) = match ruling {
            Some(_) if color == Color::None => (String::new(), ""),
            None if color == Color::None => (text::dotted(&[&facts.name(), default_label]), ""),
            Some(_) if !said.is_empty() => (said.to_owned(), said),
            Some(_) => (text::dotted(&[&facts.name(), default_label]), default_label),
            None if said.is_empty() => (text::dotted(&[&facts.name(), &observed.brief]), ""),
            None => (text::dotted(&[said, &observed.brief]), said),
        };
        let plain = if said.is_empty() { default_label } else { said };
        let label = if wording.names_sessions() && label.len() <= LABEL_LIMIT { label } else { plain.to_owned() };
        let reason = match (ruling, observed.brief.is_empty()) {
            (Some(_), true) => reason.to_owned(),
            (None, false) => observed.detail.clone(),
            _ => text::dotted(&[reason, &observed.detail]),
        };

        let seen = match ruling {
            Some(need) if need.color.needs_user() => {
                !in_dialog && facts.hooks.prompt_at > facts.hooks.asked_at.max(Some(need.at))
            }
            _ => observed.activity == Activity::Done && facts.visited_since(observed.since_ms),
        };
        let face = Face { color, variant, ticket: facts.ticket().id, label };
        let group = group(&face, observed.activity, declared.is_some(), seen);
        let since_ms = ruling.map_or(observed.since_ms, |declared| declared.at.ms);
        Self { face, observed, declared, reason, since_ms, seen, group, snoozed_until_ms: None, reminder: None }
    }

    /// What would put the session back in the queue if its agent ended now. A declared need does that by itself.
    pub fn to_remember(&self) -> Option<Reminder> {
        let Observed { activity, detail, since_ms, evidence, .. } = &self.observed;
        let kind = match activity {
            _ if self.reminder.is_some() => return self.reminder.clone().filter(|_| !self.seen),
            // The agent asks this again whenever it starts.
            _ if *evidence == Evidence::Launch => return None,
            // What it does changes with every call, which must not cost a save each time.
            Activity::Working => {
                return Some(Reminder { kind: ReminderKind::CutOff, line: String::new(), since_ms: None });
            }
            Activity::Permission => ReminderKind::Permission,
            Activity::Question => ReminderKind::Question,
            Activity::Error => ReminderKind::Error,
            Activity::Done if self.group == Group::Finished => ReminderKind::Unread,
            _ => return None,
        };
        Some(Reminder { kind, line: detail.clone(), since_ms: Some(*since_ms) })
    }

    /// A hash of why the tab is as it is, which tells one wait from the next.
    pub fn cause(&self) -> u32 {
        text::hash([self.face.color as u8].into_iter().chain(self.reason.bytes()))
    }

    /// When the same facts will show something else.
    pub fn recheck_ms(&self) -> Option<i64> {
        self.observed.recheck_ms.into_iter().chain(self.snoozed_until_ms).min()
    }

    /// Whether the colour is a declared one, whatever the activity.
    pub fn is_ruled_by_declaration(&self) -> bool {
        self.declared
            .as_ref()
            .is_some_and(|declared| declared.color != Color::Green || self.observed.activity == Activity::Unknown)
    }

    pub fn is_urgent(&self) -> bool {
        self.group == Group::Needs && !self.seen
    }

    /// What stands after the dot in a painted title. A tab cannot blink, so the star changes with each revision.
    pub fn mark(&self, revision: u64, wording: &impl Wording) -> &'static str {
        if self.face.color.needs_user() && self.is_urgent() {
            if wording.names_sessions() || revision % 2 == 1 { "✦" } else { "✧" }
        } else if self.group == Group::Finished && wording.names_sessions() {
            "✓"
        } else {
            ""
        }
    }

    /// The one order of urgency, in which smaller is more urgent: by group, then unseen before seen, then those that have
    /// stopped or finished with a question, and by colour; among equals the longest wait. The four are packed into a byte,
    /// since a record holds the rank.
    pub fn urgency(&self) -> (u8, i64) {
        let last_words = self.reminder.as_ref().map_or(&self.observed.detail, |reminder| &reminder.line);
        let is_asking = self.group == Group::Finished && asks(last_words);
        let can_wait = self.face.variant != Variant::Stopped && !is_asking;
        let rank = (self.group as u8) << 5 | u8::from(self.seen) << 4 | u8::from(can_wait) << 3 | self.face.color as u8;
        (rank, self.since_ms)
    }
}

fn color_and_variant(declared: Option<&Declared>, observed: &Observed, floor: bool) -> (Color, Variant) {
    let witnessed = observed.activity != Activity::Unknown && observed.evidence != Evidence::Silence;
    let by_activity = match observed.activity {
        Activity::Working => (Color::Green, Variant::Plain),
        Activity::Idle | Activity::Done => (Color::Green, Variant::Waiting),
        Activity::Background => (Color::Green, Variant::Monitoring),
        Activity::Permission | Activity::Error => (Color::Lightblue, Variant::Plain),
        Activity::Question => (Color::Yellow, Variant::Plain),
        Activity::Unknown if floor || declared.is_some() => (Color::Green, Variant::Plain),
        Activity::Unknown => (Color::None, Variant::Plain),
    };
    let Some(declared) = declared else { return by_activity };
    // A declared variant describes the moment, so it gives way when the activity next changes.
    let variant =
        if witnessed && observed.since_ms > declared.variant_at.ms { Variant::Plain } else { declared.variant };
    match declared.color {
        Color::Green if by_activity.0.needs_user() || variant == Variant::Plain => by_activity,
        need if need.needs_user() && witnessed && observed.activity != Activity::Working => (need, Variant::Stopped),
        color => (color, variant),
    }
}

fn group(face: &Face, activity: Activity, is_declared: bool, seen: bool) -> Group {
    match (face.color, face.variant, activity) {
        (Color::None, ..) if is_declared => Group::Idle,
        (color, variant, _) if color.needs_user() || variant == Variant::Stopped => Group::Needs,
        (Color::Pink, ..) => Group::Parked,
        (.., Activity::Unknown) if !is_declared => Group::NotConnected,
        (.., Activity::Done) if !seen => Group::Finished,
        (_, Variant::Waiting, _) => Group::Idle,
        _ => Group::Working,
    }
}
