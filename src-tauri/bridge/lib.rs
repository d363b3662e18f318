//! Sessions in containers and over SSH. `docs/remote.md` states the trust boundary.

pub mod broker;
mod client;
pub mod envelope;
pub mod inside;
pub mod route;
pub mod setup;
mod trim;
pub mod wrap;
