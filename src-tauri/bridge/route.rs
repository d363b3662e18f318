//! The variables by which the far side finds the broker.

use dotbar_engine::process;
pub use dotbar_engine::process::far_side::{ORIGIN, SESSION};

pub const TOKEN: &str = "DOTBAR_BROKER_TOKEN";
/// The socket is tried first. If it is missing or refuses, the host and the port are.
pub const SOCKET: &str = "DOTBAR_BROKER_SOCK";
pub const HOST: &str = "DOTBAR_BROKER_HOST";
pub const PORT: &str = "DOTBAR_BROKER_PORT";

/// A `run` also leaves its envelope here, where an `exec` that inherits both shows that nobody wrapped it.
pub const RUN_SESSION: &str = "DOTBAR_RUN_SESSION";

pub const ALL: [&str; 7] = [SESSION, RUN_SESSION, TOKEN, SOCKET, HOST, PORT, ORIGIN];

/// The value of [`ORIGIN`], which is the same for two processes that see the same process table. It tells variables that
/// have leaked on the host from those that went into a sandbox.
pub fn origin() -> String {
    format!("{}.{}", process::boot_id(), process::pid_namespace())
}

/// Returns the user's name for our loopback, as a container sees it.
pub fn named_host() -> Option<String> {
    process::own_variable(HOST)
}
