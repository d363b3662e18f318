//! What is shown of an agent that has said nothing yet.

use serde::{Deserialize, Serialize};

use super::{Activity, Evidence, Facts, Observed};

/// What is known of how the agent started.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Start {
    pub connected: bool,
}

impl Start {
    /// An agent that started with our hooks in place, and is at its first prompt.
    pub fn at_prompt() -> Self {
        Self { connected: true }
    }

    /// Whether the agent started with our hooks in place.
    pub fn has_hooks(&self) -> bool {
        self.connected
    }
}

impl Facts {
    /// Gives `None` once the hooks or the agent's own file can tell what it does.
    pub(super) fn observed_at_start(&self, _now_ms: i64) -> Option<Observed> {
        if self.hooks.has_told_activity() || self.report.is_some() {
            return None;
        }
        Some(match self.start.connected {
            true => Observed::new(Activity::Idle, "", self.started_ms, Evidence::Silence),
            false => Observed::new(Activity::Unknown, "", self.started_ms, Evidence::Nothing),
        })
    }
}
