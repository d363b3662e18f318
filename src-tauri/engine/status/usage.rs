//! How full a session's context is, and how much of its account's limits is spent.

use serde::{Deserialize, Serialize};

/// How full a session's context is, in tokens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ts_rs::TS)]
pub struct ContextUse {
    pub used: u64,
    pub window: u64,
    /// This is the agent's own figure where that can be had, so it need not be `used` over `window`.
    pub percent: u8,
}
