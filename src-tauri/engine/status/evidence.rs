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
    /// It started with our hooks in place and has sent nothing, so it is at its first prompt.
    Silence,
    #[default]
    Nothing,
}

impl Evidence {
    pub fn name(self) -> &'static str {
        self.into()
    }
}
