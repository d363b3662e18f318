//! Which conversation is the tab's own, for an agent that keeps several running in one tab.

use std::borrow::Cow;

use super::{Event, EventKind, Facts, SessionPlace, Stamp};

impl Facts {
    /// A session that the user left in mid-turn counts as a subagent of the one that they are in, until they return.
    pub(super) fn sort_by_session<'a>(&mut self, event: &'a Event, at: Stamp) -> Cow<'a, Event> {
        let id = &event.about.session_id;
        let shown = self.session.as_ref().filter(|shown| shown.at < at).map_or("", |shown| &shown.value.session_id);
        if !event.thread.is_empty() || id.is_empty() || shown.is_empty() || shown == id {
            return Cow::Borrowed(event);
        }
        match event.place {
            SessionPlace::Alone => {}
            SessionPlace::Behind => return Cow::Owned(Event { thread: id.clone(), ..event.clone() }),
            SessionPlace::InFront => {
                let (shown, runs_on) = (shown.to_owned(), self.turn_is_open(at.ms));
                let mut left =
                    std::mem::replace(&mut self.hooks.main, self.hooks.subagents.remove(id).unwrap_or_default());
                if runs_on {
                    left.is_session = true;
                    self.hooks.subagents.insert(shown.clone(), left);
                    self.hooks.apply_event(&shown, &EventKind::StillBusy, at);
                }
            }
        }
        Cow::Borrowed(event)
    }
}
