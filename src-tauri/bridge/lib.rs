//! Sessions in containers and over SSH. `docs/remote.md` states the trust boundary.

pub mod broker;
pub mod envelope;
pub mod inside;
pub mod route;
pub mod setup;
pub mod wrap;
