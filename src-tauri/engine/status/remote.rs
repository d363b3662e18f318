//! Sessions behind `status wrap`.
//!
//! The facts of the `wrap` itself take the events that are forwarded to it. A session that the far side tells apart, by
//! its process or its pane, has facts of its own inside those, and is called a far session.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::far_state::HeldState;
use super::{Color, Destination, EventKind, Facts, Stamp};

/// The far sessions that one tab may have.
pub const FAR_SESSION_LIMIT: usize = 32;
const DEPARTED_KEPT: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Remote {
    /// An example is "ssh build-box".
    pub place: String,
    pub destination: Option<Destination>,
    pub agent: String,
    /// The last part of its folder's name, which the session is called by.
    pub folder: String,
    pub has_ended: bool,
    /// Its window in a multiplexer there.
    pub window: String,
    /// The tab shows another window.
    pub is_out_of_sight: bool,
    /// Since when the link has not answered.
    pub lost_ms: Option<i64>,
    /// The terminal's own hook gets the same events, and writes the terminal's own dot.
    pub is_shared_with_terminal: bool,
    pub(super) told: Option<HeldState>,
    /// The far sessions, by their ids.
    pub sessions: BTreeMap<u32, Facts>,
    /// Those that the tab showed lately and the user has dealt with, in case they come back. The latest is last.
    departed: Vec<(u32, Facts)>,
}

impl Facts {
    pub fn far(&self) -> impl Iterator<Item = &Self> {
        self.remote.iter().flat_map(|remote| remote.sessions.values())
    }

    pub fn far_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        self.remote.iter_mut().flat_map(|remote| remote.sessions.values_mut())
    }

    /// Leaves the `wrap`'s own facts alone.
    pub fn take_far(&mut self) -> BTreeMap<u32, Self> {
        let remote = self.remote.get_or_insert_default();
        remote.departed.clear();
        std::mem::take(&mut remote.sessions)
    }

    /// Returns the far session, which is made if there is room for it.
    pub fn far_or_new(&mut self, id: u32, at: Stamp) -> Option<&mut Self> {
        let Remote { place, sessions, departed, lost_ms, .. } = self.remote.get_or_insert_default();
        if sessions.len() >= FAR_SESSION_LIMIT && !sessions.contains_key(&id) {
            return None;
        }
        sessions.extend(departed.extract_if(.., |(its, _)| *its == id));
        let far = sessions.entry(id).or_insert_with(|| {
            let mut facts = Self::default();
            (facts.started_ms, facts.remote) = (at.ms, Some(Remote { place: place.clone(), ..Remote::default() }));
            facts
        });
        far.set_link_lost(*lost_ms);
        Some(far)
    }

    /// Forgets the other far sessions. With the last of them the tab is given back, as it is when its one agent quits.
    pub fn keep_far(&mut self, stays: impl Fn(u32, &Self) -> bool, at: Stamp) {
        let Remote { sessions, departed, .. } = self.remote.get_or_insert_default();
        let gone: Vec<_> = sessions.extract_if(.., |id, facts| !stays(*id, facts)).collect();
        let has_lost_any = !gone.is_empty();
        // The id of a pane, unlike that of a process, passes to its next agent.
        let is_worth_keeping = |far: &Self| far.is_followed_afar() && far.handling() != Self::default().handling();
        departed.extend(gone.into_iter().filter(|(_, far)| is_worth_keeping(far)));
        departed.drain(..departed.len().saturating_sub(DEPARTED_KEPT));
        if has_lost_any && sessions.is_empty() && !self.has_own_status() {
            self.apply_event(&EventKind::Closed.into(), at);
        }
    }

    /// Whether a `wrap` has something to show apart from its far sessions.
    pub fn has_own_status(&self) -> bool {
        let has_color = self.declared().is_some_and(|declared| declared.color != Color::None);
        !self.has_quit() && (has_color || (self.hooks.heard_at.is_some() && !self.hooks.closed()))
    }

    /// When a hook last spoke for this tab.
    pub fn last_heard(&self) -> Option<Stamp> {
        self.far().map(|far| far.hooks.heard_at).fold(self.hooks.heard_at, Option::max)
    }

    pub fn is_in_sight(&self) -> bool {
        self.remote.as_ref().is_none_or(|remote| !remote.is_out_of_sight)
    }

    /// Whether the engine on the far side follows it, which sees all that ours would.
    pub fn is_followed_afar(&self) -> bool {
        self.remote.as_ref().is_some_and(|remote| remote.told.is_some())
    }

    pub fn set_link_lost(&mut self, since_ms: Option<i64>) {
        self.remote.get_or_insert_default().lost_ms = since_ms;
        self.far_mut().for_each(|far| far.set_link_lost(since_ms));
    }
}
