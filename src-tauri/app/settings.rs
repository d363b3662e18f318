//! What the panel's Settings page reads and changes.

use anyhow::Result;
use dotbar_engine::agents::Agent;
use dotbar_engine::config::{self, Config};
use dotbar_engine::doctor::{self, Check};
use dotbar_engine::install;
use serde::Serialize;
use tauri::{AppHandle, Manager};

use crate::commands::{blocking, engine};
use crate::{bar, login};

#[derive(Serialize)]
pub struct Settings {
    config: Config,
    config_file: String,
    agents: Vec<Health>,
    /// What `status doctor` has against anything but an agent's settings.
    troubles: Vec<Check>,
    shows_bar: bool,
    starts_at_login: bool,
    is_mac: bool,
}

#[derive(Serialize)]
struct Health {
    name: &'static str,
    display_name: &'static str,
    is_connected: bool,
    checks: Vec<Check>,
}

#[tauri::command]
pub async fn settings(app: AppHandle) -> Result<Settings, String> {
    blocking(move || {
        let engine = engine()?;
        let mut checks = doctor::examine(&engine);
        let health = |agent: &'static dyn Agent| Health {
            name: agent.name(),
            display_name: agent.display_name(),
            is_connected: engine.manifest.connections.iter().any(|connected| connected.agent == agent.name()),
            checks: checks.extract_if(.., |check| check.subject == agent.display_name()).collect(),
        };
        let agents = install::found(&engine, &engine.owners().agents()).into_iter().map(health).collect();
        checks.extend(dotbar_bridge::broker::examine(&engine));
        checks.retain(|check| check.remedy.is_some());
        Ok(Settings {
            config_file: engine.paths.abbreviate(&engine.paths.config_file()),
            config: engine.config,
            agents,
            troubles: checks,
            shows_bar: app.state::<bar::Bar>().is_visible(),
            starts_at_login: login::is_on(),
            is_mac: cfg!(target_os = "macos"),
        })
    })
    .await
}

/// A page may not name a program to run, so commands, flags and variables are for the file alone.
fn is_for_the_page(table: &str, key: &str) -> bool {
    match table {
        "bar" | "paint" | "front" | "shortcuts" | "launch" | "snapshots" | "git" | "network.apis" => true,
        "notifications" => key != "command",
        _ => table.starts_with("agents.") && ["skip_permissions", "proxy"].contains(&key),
    }
}

/// `name` is `table.key`.
#[tauri::command]
pub async fn save_setting(app: AppHandle, name: String, value: serde_json::Value) -> Result<(), String> {
    blocking(move || match name.rsplit_once('.') {
        Some(("app", "shows_bar")) => bar::set_visible(&app, value == true),
        Some(("app", "starts_at_login")) => login::set(&app, value == true),
        Some((table, key)) if is_for_the_page(table, key) => {
            Ok(config::save_setting(&engine()?.paths.config_file(), table, key, &value)?)
        }
        _ => anyhow::bail!("{name} is set in the config file"),
    })
    .await
}
