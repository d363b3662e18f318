//! The Network page, and its settings. No answer holds a password.

use anyhow::Result;
use dotbar_engine::agents::{self, Agent};
use dotbar_engine::config::{self, Draft};
use dotbar_engine::{Engine, clipboard};
use dotbar_insight::net::{self, AgentRoute, Route, RouterHealth, ServerHealth};
use serde::{Deserialize, Serialize};
use tauri::AppHandle;

#[derive(Serialize, ts_rs::TS)]
pub struct RoutesInUse {
    agents: Vec<AgentRoute>,
    has_proxies: bool,
    config_warning: Option<String>,
}

/// The engine's type holds free-form JSON, so this wrapper gives the pages its shape.
#[derive(Deserialize, ts_rs::TS)]
#[ts(type = "{ [Kind in 'proxy' | 'server' | 'router']?: object | null }")]
pub struct NetworkEdit(config::NetworkEdit);

/// Until something is, the pages keep Network out of sight.
pub fn network_is_set_up(_: &AppHandle, engine: &Engine) -> Result<bool> {
    let has_route =
        |agent: &&dyn Agent| engine.config.agents.of(agent.name()).is_some_and(|launch| !launch.proxy.is_empty());
    Ok(engine.config.network != config::Network::default() || agents::ALL.iter().any(has_route))
}

/// This sends nothing over the network.
pub fn routes_in_use(_: &AppHandle, engine: &Engine) -> Result<RoutesInUse> {
    let has_proxies = !engine.config.network.proxies.is_empty();
    Ok(RoutesInUse { agents: net::in_use(engine), has_proxies, config_warning: engine.config_warning() })
}

pub fn routes(_: &AppHandle, engine: &Engine) -> Result<Vec<Route>> {
    Ok(net::routes(engine)?)
}

pub fn servers(_: &AppHandle, engine: &Engine) -> Result<Vec<ServerHealth>> {
    Ok(net::servers(engine))
}

pub fn router(_: &AppHandle, engine: &Engine) -> Result<Option<RouterHealth>> {
    Ok(net::router(engine))
}

/// The line has the password, so it goes to the clipboard from here and not through the page.
pub fn copy_export(_: &AppHandle, engine: &Engine, name: String) -> Result<()> {
    Ok(clipboard::copy(&net::export_line(engine, &name)?)?)
}

pub fn edit_network(_: &AppHandle, engine: &Engine, NetworkEdit(edit): NetworkEdit) -> Result<()> {
    Ok(Draft::edit(&engine.paths.config_file(), |draft| edit.apply(draft))?)
}
