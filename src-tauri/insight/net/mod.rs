//! Whether proxies, servers and the router work. Nothing here runs until it is called.

mod curl;
mod effective;
mod in_use;
mod rci;
mod router;
mod routes;
mod servers;
mod variables;
mod verdict;

pub(crate) use effective::{EffectiveVariables, FoundVariable};
pub use in_use::{AgentRoute, in_use};
pub(crate) use in_use::{excepts_an_api, name_of};
pub use router::{RouteGroup, RouterHealth, Tunnel, router};
pub use routes::{Probe, ProbeState, Route, best, routes};
pub use servers::{ServerHealth, ServerState, servers};
pub(crate) use variables::{EXCEPTIONS, hosts, proxy_named, route_names, variables};
pub use variables::{export_line, masked_export_line};

use crate::parallel::in_parallel;

/// The name of the route through no proxy.
const DIRECT: &str = "direct";

/// A host as it stands before a port: an IPv6 address in brackets.
fn bracketed(host: &str) -> String {
    if host.parse::<std::net::Ipv6Addr>().is_ok() { format!("[{host}]") } else { host.to_owned() }
}
