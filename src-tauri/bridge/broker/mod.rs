//! Takes requests from outside, each for its own tab. `docs/broker.md` has the wire format.

mod connection;
mod ensure;
mod hosting;
mod limit;
mod queue;
mod request;
mod server;

use dotbar_engine::Engine;
use dotbar_engine::agents::WRAP;
use dotbar_engine::tabs::{DeclareRequest, Guard};

pub use ensure::{Address, detach, ensure, examine};
pub use hosting::{host, serve, serve_until_idle};

/// Reads the words after `status` as a declaration for the caller's own tab, or says in a line why they are none. The
/// command line's crate supplies this, since it owns the verbs.
pub type DeclarationParser = fn(&[String], &Engine) -> Result<(DeclareRequest, Guard), String>;

fn is_wrap_running(engine: &Engine) -> bool {
    engine
        .owners()
        .agents()
        .iter()
        .any(|running| running.agent.is_remote() && running.arguments.first().is_some_and(|verb| verb == WRAP))
}
