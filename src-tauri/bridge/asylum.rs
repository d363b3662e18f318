//! The names that Asylum's wire format fixes, which is why this file names a terminal and an agent.

pub const EVENT_PATH: &str = "/iterm-status";
pub const SESSION_HEADER: &str = "X-Asylum-Session";
/// An event that names no agent is this one's.
pub const DEFAULT_AGENT: &str = "claude";
