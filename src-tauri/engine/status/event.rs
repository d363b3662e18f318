//! What an agent can tell us, in words that fit every agent.

use serde::{Deserialize, Serialize};

use super::Fingerprint;

/// One decoded hook call.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Event {
    /// The subagent's id; empty for the main agent.
    pub thread: String,
    pub happening: Option<Happening>,
    pub about: About,
}

/// What an event says about its session. Empty means that it did not say.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    pub session_id: String,
    pub cwd: String,
    pub transcript: String,
    pub title: String,
}

/// Ties together the start, the dialog and the end of one tool call.
pub type CallId = u32;

#[derive(Clone, Debug, PartialEq)]
pub enum Happening {
    /// A session is at its first prompt, or a subagent was started.
    Opened,
    /// `by_user` is false for a task notification. `text` is searched for a ticket, never stored.
    Prompted {
        by_user: bool,
        text: String,
    },
    /// Work that no prompt announced, such as compaction.
    Busy {
        detail: String,
    },
    ToolStarted {
        call: CallId,
        detail: String,
        command: Option<Fingerprint>,
    },
    ToolEnded {
        call: CallId,
    },
    /// Every tool call of this thread is over, and so is its dialog.
    ToolsSettled,
    Asked(Dialog),
    /// `tasks` is `None` for an agent that does not list them.
    Finished {
        detail: String,
        tasks: Option<Tasks>,
    },
    Interrupted,
    Failed {
        detail: String,
    },
    /// The agent is exiting, or the subagent has ended.
    Closed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Need {
    Permission,
    Question,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dialog {
    pub need: Need,
    /// With `None`, the end of any call closes the dialog.
    pub call: Option<CallId>,
    /// A few words for the tab's title.
    pub brief: String,
    pub detail: String,
    /// The command that will run once approved.
    pub command: Option<Fingerprint>,
}

/// What goes on after a turn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tasks {
    pub subagents: Vec<String>,
    pub shells: usize,
    /// Scheduled tasks, and kinds that we do not know.
    pub others: usize,
}

/// What the agent's own file says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub state: Reported,
    /// When the agent says that it changed, in milliseconds since 1970.
    pub ms: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reported {
    Busy,
    Waiting(Need),
    /// Nothing runs, subagents included. It does not say how the turn ended.
    Idle,
    /// As `Idle`, but for a background shell.
    Shell,
    /// This and the next two speak of the main agent's turn only.
    Finished(String),
    Interrupted,
    Failed(String),
}

impl Happening {
    /// A ticket is named near the start of a prompt, not in the log that is pasted below it.
    pub fn prompted(prompt: &str, by_user: bool) -> Self {
        Self::Prompted { by_user, text: crate::text::first_chars(prompt, 1000).to_owned() }
    }
}
