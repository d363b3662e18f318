//! Takes requests from outside, each for its own tab. `docs/broker.md` has the wire format.

mod connection;
mod crowd;
mod ensure;
mod hosting;
pub(crate) mod http;
mod job;
mod lane;
pub(crate) mod secrets;
mod server;
pub(crate) mod site;

use dotbar_engine::Engine;
use dotbar_engine::tabs::{DeclareRequest, Guard};

pub use ensure::{Address, detach, ensure, examine};
pub use hosting::{host, serve, serve_until_idle};

/// Reads the words after `status` as an order for the caller's own tab, or says in a line why they are none.
pub type Parser = fn(&[String], &Engine) -> Result<(DeclareRequest, Guard), String>;

fn is_wrap_running(engine: &Engine) -> bool {
    engine.owners().agents().iter().any(|running| running.agent.is_remote())
}
