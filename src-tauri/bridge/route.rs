//! The variables by which the far side finds the broker.

use dotbar_engine::process;

/// The sealed envelope. Without it nothing is forwarded.
pub const SESSION: &str = "DOTBAR_SESSION";
pub const TOKEN: &str = "DOTBAR_BROKER_TOKEN";
/// The socket is tried first. If it is missing or refuses, the host and the port are.
pub const SOCKET: &str = "DOTBAR_BROKER_SOCK";
pub const HOST: &str = "DOTBAR_BROKER_HOST";
pub const PORT: &str = "DOTBAR_BROKER_PORT";
/// Where `wrap` ran, as [`origin`] gives it. It tells variables that have leaked on the host from those that crossed over.
pub const ORIGIN: &str = "DOTBAR_ORIGIN";

pub const ALL: [&str; 6] = [SESSION, TOKEN, SOCKET, HOST, PORT, ORIGIN];

/// The value is the same for two processes that see the same process table.
pub fn origin() -> String {
    format!("{}.{}", process::boot_id(), process::pid_namespace())
}

/// Returns the user's name for our loopback, as a container sees it.
pub fn named_host() -> Option<String> {
    std::env::var(HOST).ok().filter(|host| !host.is_empty())
}
