//! The variables by which the far side finds the broker.

/// The sealed envelope. Without it nothing is forwarded.
pub const SESSION: &str = "DOTBAR_SESSION";
pub const TOKEN: &str = "DOTBAR_BROKER_TOKEN";
/// Tried first; if it is missing or refuses, the host and the port are.
pub const SOCKET: &str = "DOTBAR_BROKER_SOCK";
pub const HOST: &str = "DOTBAR_BROKER_HOST";
pub const PORT: &str = "DOTBAR_BROKER_PORT";
