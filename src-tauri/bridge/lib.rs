//! Sessions in containers and over SSH. `docs/remote.md` states the trust boundary.

pub mod asylum;
pub mod broker;
mod client;
pub mod envelope;
mod http;
pub mod inside;
mod logins;
mod paths;
pub mod route;
mod secrets;
pub mod setup;
mod trim;
pub mod uplink;
pub mod wrap;
