//! What an agent can tell us, in words that fit every agent.

use serde::{Deserialize, Serialize};

use super::{Fingerprint, ToldUsage};

/// One decoded hook call.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Event {
    /// The subagent's id; empty for the main agent.
    pub thread: String,
    pub kind: Option<EventKind>,
    pub about: About,
    pub place: SessionPlace,
    pub usage: ToldUsage,
    /// The user has quit the agent, as opposed to a signal or a closed tab ending it.
    pub is_quit: bool,
}

/// Where an event's session stands if it is not the one that the tab has shown so far.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum SessionPlace {
    /// It replaces that one, which is over.
    #[default]
    Alone,
    /// The user has turned to it, and the other may run on.
    InFront,
    /// It runs on behind the one that the user is in.
    Behind,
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
pub enum EventKind {
    /// A session is at its first prompt, or a subagent was started.
    Opened,
    /// `by_user` is false for a task notification. `text` is searched for a ticket, and may name the session.
    Prompted {
        by_user: bool,
        text: String,
    },
    /// The user typed a prompt, which may or may not start a turn.
    Typed {
        text: String,
    },
    /// Only the session's title has changed.
    Retitled,
    /// Only its usage has changed.
    Measured,
    /// Work that no prompt announced, such as compaction.
    Busy {
        detail: String,
    },
    /// Says again that work goes on, perhaps beside an open dialog.
    StillBusy,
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
    /// How the turn ends if no more work follows, for an agent that may yet retry.
    Ending(Ending),
    /// The turn is over: as its last `Ending` said, or else finished with this detail.
    Settled {
        detail: String,
    },
    /// The agent is exiting, or the subagent has ended.
    Closed,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Finished(String),
    Interrupted,
    Failed(String),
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
    /// It is empty if the tool call that raised the dialog described it better.
    pub detail: String,
    #[serde(default)]
    pub queue: Queue,
}

/// What an agent does with a dialog that is raised while another is on the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Queue {
    /// It starts nothing while it asks, so a later dialog or call shows that this one is over.
    #[default]
    Never,
    OldestNext,
    NewestNext,
}

/// What a thread's own file tells that no hook reports, in milliseconds since 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub turn_ended_ms: Option<i64>,
    pub calls_ended_ms: Option<i64>,
    /// A plan was proposed, about which the agent asks once the turn is over.
    pub planned_ms: Option<i64>,
    /// A goal began a turn, and will begin another after it.
    pub goal_turn_ms: Option<i64>,
    /// A goal was met, paused or given up.
    pub goal_ended_ms: Option<i64>,
}

impl Trace {
    pub fn times(&mut self) -> [&mut Option<i64>; 5] {
        let Self { turn_ended_ms, calls_ended_ms, planned_ms, goal_turn_ms, goal_ended_ms } = self;
        [turn_ended_ms, calls_ended_ms, planned_ms, goal_turn_ms, goal_ended_ms]
    }
}

/// What goes on after a turn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tasks {
    pub subagents: Vec<String>,
    pub shells: usize,
    /// Teammates stay listed while they are idle, and under other ids than their hooks have.
    #[serde(default)]
    pub has_teammates: bool,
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
    /// A dialog is open. Between turns it is a menu that the user opened.
    Dialog,
    /// Nothing runs, subagents included. It does not say how the turn ended.
    Idle,
    /// Nothing runs but a background shell.
    Shell,
    /// This and the next two speak of the main agent's turn only.
    Finished(String),
    Interrupted,
    Failed(String),
}

/// A ticket is named near the start of a prompt, not in the log that is pasted below it.
fn opening(prompt: &str) -> String {
    crate::text::first_chars(prompt, 1000).to_owned()
}

impl Event {
    pub fn with_queue(mut self, queue: Queue) -> Self {
        if let Some(EventKind::Asked(dialog)) = &mut self.kind {
            dialog.queue = queue;
        }
        self
    }
}

/// An event of the main agent that says nothing about its session.
impl From<EventKind> for Event {
    fn from(kind: EventKind) -> Self {
        Self { kind: Some(kind), ..Self::default() }
    }
}

impl EventKind {
    pub fn prompted(prompt: &str, by_user: bool) -> Self {
        Self::Prompted { by_user, text: opening(prompt) }
    }

    pub fn typed(prompt: &str) -> Self {
        Self::Typed { text: opening(prompt) }
    }
}
