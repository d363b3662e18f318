//! The far sessions behind a `wrap`, as sessions of their own.

use super::Session;
use crate::owners::Tab;
use crate::status::{FAR_SESSION_LIMIT, Facts};
use crate::store::Record;
use crate::{Engine, text};

/// How a session stands to the far sessions of its tab.
#[derive(Clone, Default)]
pub(crate) struct Kin {
    /// It is the far session with this id.
    pub id: Option<u32>,
    /// The facts of its `wrap` without its own, to which those go back before they are saved.
    wrap: Option<Box<Facts>>,
    /// It is the `wrap`, and these stand for it in lists.
    listed: Vec<Session>,
}

impl Session {
    /// The sessions that a list shows for this tab.
    pub fn listed(&self) -> &[Self] {
        if self.kin.listed.is_empty() { std::slice::from_ref(self) } else { &self.kin.listed }
    }

    /// The most urgent of those, which the tab itself shows.
    pub fn leading(&self, engine: &Engine, now_ms: i64) -> &Self {
        self.kin.listed.iter().min_by_key(|session| session.shown(engine, now_ms).urgency()).unwrap_or(self)
    }

    /// The one of those that the user sees when they look at the tab.
    pub fn in_sight(&self) -> &Self {
        self.listed().iter().find(|session| session.facts.is_in_sight()).unwrap_or(&self.listed()[0])
    }

    /// Its place with its window there, as in "ssh build-box · 2:api".
    pub fn remote_label(&self) -> Option<String> {
        Some(text::dotted(&[self.remote_place()?, self.facts.remote.as_ref().map_or("", |remote| &remote.window)]))
    }

    /// Brings [`Session::listed`] up to the facts.
    pub(crate) fn list_far(&mut self) {
        self.kin.listed.clear();
        if self.facts.far().next().is_none() {
            return;
        }
        let record = self.record.clone().map(|record| Record { dotbar: None, ..record });
        let mut own = Self { record, other_owners_record: None, ..self.clone() };
        let far = own.facts.take_far();
        let as_session = |(id, facts)| Self { facts, kin: Kin { id: Some(id), ..Kin::default() }, ..own.clone() };
        self.kin.listed = far.into_iter().map(as_session).collect();
        self.kin.listed.extend(own.facts.has_own_status().then_some(own));
        self.kin.listed.truncate(FAR_SESSION_LIMIT);
    }

    /// Becomes the far session that `tab` means, if there is one.
    pub(crate) fn enter_far(&mut self, tab: &Tab) {
        let far = tab.far.and_then(|id| self.facts.remote.as_mut()?.sessions.remove_entry(&id));
        if let Some((id, facts)) = far {
            let wrap = Box::new(std::mem::replace(&mut self.facts, facts));
            self.kin = Kin { id: Some(id), wrap: Some(wrap), listed: Vec::new() };
        }
    }

    /// Becomes the whole tab's session again.
    pub(crate) fn leave_far(&mut self) {
        if let (Some(id), Some(wrap)) = (self.kin.id.take(), self.kin.wrap.take()) {
            let far = std::mem::replace(&mut self.facts, *wrap);
            self.facts.remote.get_or_insert_default().sessions.insert(id, far);
        }
    }
}
