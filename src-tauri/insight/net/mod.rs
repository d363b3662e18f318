//! Whether proxies, servers and the router work. Nothing here runs until it is called.

mod curl;
mod in_use;
mod rci;
mod router;
mod routes;
mod servers;
mod variables;
mod verdict;

pub use in_use::{AgentRoute, in_use};
pub use router::{RouteGroup, RouterHealth, Tunnel, router};
pub use routes::{Probe, ProbeState, Route, best, routes};
pub use servers::{ServerHealth, ServerState, servers};
pub use variables::{export_line, masked_export_line, variables};

use crate::parallel::in_parallel;

/// The name of the route through no proxy.
pub const DIRECT: &str = "direct";

/// Whether a mistake may be why `table.name` has its default, which is not the place that the user meant to be asked.
fn may_be_lost(engine: &dotbar_engine::Engine, table: &str, name: &str) -> bool {
    engine.mistakes.iter().any(|mistake| {
        // A line that is not TOML has no table before its key, and perhaps no key.
        let last = mistake.key.rsplit('.').next().unwrap_or_default();
        let (wrong, table) = (format!("{}.", mistake.key), format!("{table}."));
        ["", name].contains(&last) || wrong.starts_with(&table) || table.starts_with(&wrong)
    })
}

/// A host as it stands before a port: an IPv6 address in brackets.
fn bracketed(host: &str) -> String {
    if host.parse::<std::net::Ipv6Addr>().is_ok() { format!("[{host}]") } else { host.to_owned() }
}
