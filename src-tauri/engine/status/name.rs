//! What a session is called.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::facts::FirstValue;
use super::{Event, Facts, Stamp};
use crate::text;

const NAME_CHARS: usize = 60;

/// What a session's name is made from, apart from the user's own name and the agent's title.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Naming {
    first_prompt: Option<FirstValue>,
    /// What tells this session from another of the same name.
    pub suffix: String,
}

impl Naming {
    pub(super) fn apply_event(&mut self, _event: &Event, _at: Stamp) {}

    /// Takes the session that runs in another process.
    pub(super) fn take_session(&mut self, other: &Self) {
        self.first_prompt.clone_from(&other.first_prompt);
    }

    /// Adds what a lost record held.
    pub(super) fn recall(&mut self, lost: &Self) {
        if let Some(first) = &lost.first_prompt {
            FirstValue::offer(&mut self.first_prompt, &first.session_id, first.at, &first.value);
        }
    }

    /// What is left for the next agent behind the same `wrap`.
    pub(super) fn start_over(self) -> Self {
        Self { first_prompt: None, ..self }
    }
}

impl Facts {
    /// The user's name for the session, else the agent's title, else its folder.
    pub fn plain_name(&self) -> String {
        let folder = self.first_folder();
        let folder = Path::new(folder).file_name().and_then(|name| name.to_str()).unwrap_or(folder);
        let (far_folder, place) = self.remote.as_ref().map_or(("", ""), |remote| (&remote.folder, &remote.place));
        let names = [&self.renamed, &self.found.title, self.about(|about| &about.title), folder, far_folder, place];
        text::shorten(
            &text::printable(names.into_iter().find(|name| !name.is_empty()).unwrap_or("session")),
            NAME_CHARS,
        )
    }

    pub fn name(&self) -> String {
        self.plain_name() + &self.naming.suffix
    }
}
