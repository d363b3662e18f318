//! Whether a process runs on the far side of `status wrap`, as its variables tell.

use super::Environment;

/// The sealed envelope that names a tab on the host.
pub const SESSION: &str = "DOTBAR_SESSION";
/// Only a command that `wrap` runs on the host gets this. It is not passed through ssh or into a container.
pub const ORIGIN: &str = "DOTBAR_ORIGIN";

pub fn has(variables: &Environment) -> bool {
    variables.get(SESSION).is_some() && variables.get(ORIGIN).is_none()
}

pub fn is_here() -> bool {
    std::env::var_os(SESSION).is_some() && has(&Environment::own())
}
