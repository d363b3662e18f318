//! The sources from which an activity is known.

use serde::{Deserialize, Serialize};

/// Which source decided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Evidence {
    Hook,
    AgentFile,
    /// An approved command was seen to start.
    ProcessTable,
    /// The agent has stopped drawing in mid-turn.
    Screen,
    /// It has reached its first prompt with our hooks in place, and has sent nothing since.
    Silence,
    /// Its files and its process show that it has not reached its first prompt.
    Launch,
    /// A flag or a setting keeps our hooks from running.
    Settings,
    /// The link to the far side does not answer.
    Link,
    #[default]
    Nothing,
}

impl Evidence {
    pub fn name(self) -> &'static str {
        self.into()
    }
}
