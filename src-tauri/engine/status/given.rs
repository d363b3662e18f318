//! The note that the user answered or replied from the Inbox. It never has the text.

use serde::{Deserialize, Serialize};

use super::{Facts, Latest, Stamp};

const NOTES_KEPT: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Given {
    Allowed,
    Denied,
    Picked,
    Replied,
}

impl Given {
    pub fn words(self) -> &'static str {
        match self {
            Self::Allowed => "you allowed a request",
            Self::Denied => "you denied a request",
            Self::Picked => "you answered a question",
            Self::Replied => "you replied",
        }
    }
}

impl Facts {
    /// `closed` has the stamps of the dialogs that the agent is known to have closed for it.
    pub fn note_answer(&mut self, given: Given, closed: &[Stamp], at: Stamp) {
        Latest::insert(&mut self.given, at, given, NOTES_KEPT);
        closed.iter().for_each(|&asked_at| self.approve(asked_at, at.ms));
    }
}
