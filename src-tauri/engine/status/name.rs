//! What a session is called. A tab outlives its sessions, so each source of a name says which session it speaks of.

mod namesakes;
mod prompt;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use namesakes::Namesakes;
pub use prompt::name_of_prompt;
use serde::{Deserialize, Serialize};

use super::facts::FirstValue;
use super::{Event, EventKind, Facts, Stamp};
use crate::text;

const NAME_CHARS: usize = 60;

/// What a session's name is made from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Naming {
    /// The session that last sent its own hooks here, as opposed to one that is copied from a daemon.
    hooked_session: String,
    /// The session that the user named. While this is empty, their name is for whichever session the tab comes to show.
    renamed_session: String,
    /// The last title that was seen, with the session that had it first. An agent may leave it on its next session.
    title: Option<SessionTitle>,
    /// The first prompt that hooks told of, in a few words.
    first_prompt: Option<FirstValue>,
    opening: Opening,
    /// What tells this session from others, for as long as its plain name is `suffixed_name`.
    #[serde(rename = "name_suffix")]
    suffix: String,
    suffixed_name: String,
    /// The repository that the session works in.
    pub repository: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SessionTitle {
    session_id: String,
    text: String,
}

/// What a session's transcript tells of how it began, which may be long before any hook.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Opening {
    pub session_id: String,
    /// The first prompt, in a few words.
    pub prompt: String,
    pub title: String,
    /// How many bytes were searched for the prompt.
    pub searched: u64,
}

impl Naming {
    pub(super) fn apply_event(&mut self, event: &Event, at: Stamp) {
        let session_id = &event.about.session_id;
        if event.thread.is_empty() && !session_id.is_empty() {
            self.hooked_session.clone_from(session_id);
        }
        let is_settled = |first: &FirstValue| first.session_id == *session_id && first.at < at;
        if let Some(EventKind::Prompted { by_user: true, text } | EventKind::Typed { text }) = &event.kind
            && event.thread.is_empty()
            && !self.first_prompt.as_ref().is_some_and(is_settled)
        {
            FirstValue::offer(&mut self.first_prompt, session_id, at, &name_of_prompt(text));
        }
    }

    /// Takes the session that runs in another process. If the tab ran one itself, that has moved there under a new id.
    pub(super) fn take_session(&mut self, other: &Self) {
        let former_id = std::mem::take(&mut self.hooked_session);
        if !former_id.is_empty() && !other.hooked_session.is_empty() {
            let mut opening = Some(self.opening.clone()).filter(|its| its.session_id == former_id).unwrap_or_default();
            if let Some(first) =
                self.first_prompt.take_if(|its| its.session_id == former_id && opening.prompt.is_empty())
            {
                opening.prompt = first.value;
            }
            if let Some(title) = self.title.as_ref().filter(|its| its.session_id == former_id) {
                opening.title.clone_from(&title.text);
            }
            self.opening = Opening { session_id: other.hooked_session.clone(), ..opening };
            self.hand_over(&former_id, &other.hooked_session);
        }
        self.first_prompt.clone_from(&other.first_prompt);
    }

    /// Lets a conversation keep the user's name and the agent's title under its new id.
    fn hand_over(&mut self, former_id: &str, new_id: &str) {
        let titled = self.title.as_mut().map(|title| &mut title.session_id);
        let owners = [&mut self.renamed_session].into_iter().chain(titled);
        owners.filter(|owner| *owner == former_id).for_each(|owner| new_id.clone_into(owner));
    }

    /// Adds what a lost record held.
    pub(super) fn recall(&mut self, lost: &Self) {
        if let Some(first) = &lost.first_prompt {
            FirstValue::offer(&mut self.first_prompt, &first.session_id, first.at, &first.value);
        }
        if self.renamed_session.is_empty() {
            self.renamed_session.clone_from(&lost.renamed_session);
        }
        self.title = lost.title.clone().or(self.title.take());
    }

    /// What is left for the next agent behind the same `wrap`.
    pub(super) fn start_over(self) -> Self {
        Self::default()
    }
}

fn last_part(folder: &str) -> &str {
    Path::new(folder).file_name().and_then(|name| name.to_str()).unwrap_or(folder)
}

fn first_fit<const N: usize>(names: [&str; N]) -> String {
    text::shorten(&text::printable(names.into_iter().find(|name| !name.is_empty()).unwrap_or_default()), NAME_CHARS)
}

impl Facts {
    /// The user's name for the session, else the agent's title, else its first prompt, else its folder.
    pub fn plain_name(&self) -> String {
        let place = self.remote.as_ref().map_or("", |remote| &remote.place);
        let told = self.told().map_or("", |held| &held.state.name);
        first_fit([self.own_name(), told, self.title(), self.task(), self.folder_name(), place, "session"])
    }

    pub fn name(&self) -> String {
        let plain = self.plain_name();
        // Earlier releases stored a suffix alone.
        let is_its_own = plain == self.naming.suffixed_name || self.naming.suffixed_name.is_empty();
        if is_its_own { plain + &self.naming.suffix } else { plain }
    }

    /// The session's repository, else its folder.
    pub fn project(&self) -> String {
        first_fit([&self.naming.repository, self.folder_name()])
    }

    /// The name that the user gave this session, and not one that the tab showed before it.
    pub fn own_name(&self) -> &str {
        let named = &self.naming.renamed_session;
        if named.is_empty() || named == self.session_id() { &self.renamed } else { "" }
    }

    /// An empty name takes the user's own away.
    pub fn rename(&mut self, name: &str) {
        self.renamed = text::masked_line(name);
        self.naming.renamed_session.clear();
        self.settle_names();
    }

    /// Notes whose the user's name and the agent's title are, so that neither passes to the tab's next session.
    pub fn settle_names(&mut self) {
        let session_id = self.session_id().to_owned();
        // An agent that is still starting may yet change its id for that of the session which it resumes.
        let has_begun = self.hooks.heard_at.is_some() || !self.first_prompt().is_empty();
        if has_begun && !self.renamed.is_empty() && self.naming.renamed_session.is_empty() {
            self.naming.renamed_session.clone_from(&session_id);
        }
        if !session_id.is_empty() && !self.title().is_empty() {
            self.naming.title = Some(SessionTitle { session_id, text: self.title().to_owned() });
        }
    }

    /// Where to go on searching this session's transcript, or `None` if it has no more to tell.
    pub fn unsearched_from(&self, session_id: &str) -> Option<u64> {
        let opening = &self.naming.opening;
        if opening.session_id == session_id {
            self.first_prompt().is_empty().then_some(opening.searched)
        } else {
            Some(0)
        }
    }

    pub fn apply_opening(&mut self, opening: Opening) {
        self.naming.opening = opening;
    }

    /// Whether the present name has been told from those of other sessions.
    pub fn is_told_apart(&self) -> bool {
        self.plain_name() == self.naming.suffixed_name
    }

    /// Whether its suffix is a branch that it has left.
    pub fn names_another_branch(&self) -> bool {
        let named = self.naming.suffix.strip_prefix(" (").and_then(|rest| rest.strip_suffix(')'));
        named.is_some_and(|branch| branch != self.branch)
    }

    pub fn set_suffix(&mut self, suffix: &str) {
        (self.naming.suffixed_name, self.naming.suffix) = (self.plain_name(), suffix.to_owned());
    }

    pub fn take_suffix(&mut self, other: &Self) {
        if other.is_told_apart() && other.plain_name() == self.plain_name() {
            self.set_suffix(&other.naming.suffix);
        }
    }

    /// The agent's title for this session.
    pub fn title(&self) -> &str {
        let (id, last) = (self.session_id(), self.naming.title.as_ref());
        let found = match last {
            _ if self.found.session_id.is_empty() || self.found.session_id == id => &self.found.title,
            // The agent's file has gone on to the next session before its hooks have.
            Some(last) if last.session_id == id => &last.text,
            _ => "",
        };
        // `about` falls back on what was found, which may speak of another session.
        let said = Some(self.about(|about| &about.title)).filter(|said| *said != self.found.title).unwrap_or_default();
        let written = self.opening().map_or("", |opening| &opening.title);
        let is_left_over = |title: &str| last.is_some_and(|last| last.text == title && last.session_id != id);
        // With hooks a transcript is read only for what came before them, so a title in it was not carried over.
        let from_before = if self.hooks.heard_at.is_some() { written } else { "" };
        let mut titles = [found, said, written].into_iter();
        titles.find(|title| !title.is_empty() && !is_left_over(title)).unwrap_or(from_before)
    }

    /// Until an agent tells its id, the transcript is that of the session which its arguments resume.
    fn opening(&self) -> Option<&Opening> {
        let is_untold = self.session_id().is_empty() && self.hooks.prompt_at.is_none();
        Some(&self.naming.opening).filter(|opening| is_untold || opening.session_id == self.session_id())
    }

    fn first_prompt(&self) -> &str {
        let written = self.opening().map(|opening| &opening.prompt).filter(|prompt| !prompt.is_empty());
        let heard = self.naming.first_prompt.as_ref().filter(|first| first.session_id == self.session_id());
        written.or(heard.map(|first| &first.value)).map_or("", String::as_str)
    }

    /// The first prompt, without a ticket at its start, since that is shown beside the name.
    fn task(&self) -> &str {
        let (prompt, ticket) = (self.first_prompt(), self.ticket().id);
        let rest = prompt.strip_prefix(&ticket).filter(|rest| !rest.starts_with(char::is_alphanumeric));
        rest.filter(|_| !ticket.is_empty()).map_or(prompt, |rest| rest.trim_start_matches([' ', ':', ',', '-']))
    }

    fn folder_name(&self) -> &str {
        let far = self.remote.as_ref().map_or("", |remote| &remote.folder);
        Some(last_part(self.first_folder())).filter(|name| !name.is_empty()).unwrap_or(far)
    }
}
