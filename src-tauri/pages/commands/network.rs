//! The Network page. No answer holds a password.

use anyhow::Result;
use dotbar_engine::agents::{self, Agent};
use dotbar_engine::config;
use dotbar_engine::{Engine, clipboard};
use dotbar_insight::net::{self, AgentRoute, Route, RouterHealth, ServerHealth};
use serde::Serialize;

use crate::state::Shared;

#[derive(Serialize, ts_rs::TS)]
pub struct RoutesInUse {
    agents: Vec<AgentRoute>,
    has_proxies: bool,
    config_warning: Option<String>,
}

/// Until something is, the pages keep Network out of sight.
pub fn network_is_set_up(_: &Shared, engine: &Engine) -> Result<bool> {
    let has_route =
        |agent: &&dyn Agent| engine.config.agents.of(agent.name()).is_some_and(|launch| !launch.proxy.is_empty());
    Ok(engine.config.network != config::Network::default() || agents::ALL.iter().any(has_route))
}

/// This sends nothing over the network.
pub fn routes_in_use(_: &Shared, engine: &Engine) -> Result<RoutesInUse> {
    let has_proxies = !engine.config.network.proxies.is_empty();
    Ok(RoutesInUse { agents: net::in_use(engine), has_proxies, config_warning: engine.config_warning() })
}

pub fn routes(_: &Shared, engine: &Engine) -> Result<Vec<Route>> {
    Ok(net::routes(engine)?)
}

pub fn servers(_: &Shared, engine: &Engine) -> Result<Vec<ServerHealth>> {
    Ok(net::servers(engine))
}

pub fn router(_: &Shared, engine: &Engine) -> Result<Option<RouterHealth>> {
    Ok(net::router(engine))
}

/// The line has the password, so it goes to the clipboard from here and not through the page.
pub fn copy_export(_: &Shared, engine: &Engine, name: String) -> Result<()> {
    Ok(clipboard::copy(&net::export_line(engine, &name)?)?)
}
