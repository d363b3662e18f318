//! What the panel's Settings page reads and changes.

use anyhow::{Result, bail};
use dotbar_engine::agents::Agent;
use dotbar_engine::config::{self, Config, Draft};
use dotbar_engine::doctor::{self, Check};
use dotbar_engine::terminals::{self, Feature};
use dotbar_engine::{Engine, attention, install};
use dotbar_pages::toolbelt;
use serde::{Deserialize, Serialize};
use tauri::{AppHandle, Manager};

use crate::events::BoundShortcuts;
use crate::shell::{bar, login, shortcuts};
use crate::state::shared;

#[derive(Serialize, ts_rs::TS)]
pub struct Settings {
    #[ts(type = r#"import("./logic/settings.js").Config"#)]
    config: Config,
    config_file: String,
    /// These are the agents that were found on this machine.
    agents: Vec<AgentHealth>,
    /// These are the display names of the agents that the Inbox may answer.
    answered: Vec<&'static str>,
    /// These are the complaints of `status doctor` about anything but an agent's settings.
    troubles: Vec<Check>,
    shows_bar: bool,
    starts_at_login: bool,
    /// Each terminal that can open tabs has its name and its display name here.
    launch_terminals: Vec<(&'static str, &'static str)>,
    /// This names the terminal that needs consent to be asked what is in front, on a system where it runs.
    consent_terminal: Option<String>,
}

#[derive(Serialize, ts_rs::TS)]
struct AgentHealth {
    name: &'static str,
    display_name: &'static str,
    is_connected: bool,
    can_skip_permissions: bool,
    checks: Vec<Check>,
}

#[derive(Deserialize, ts_rs::TS)]
#[ts(type = "string | number | boolean")]
pub struct SettingValue(serde_json::Value);

/// The engine's type holds free-form JSON, so this wrapper gives the pages its shape.
#[derive(Deserialize, ts_rs::TS)]
#[ts(type = "{ [Kind in 'proxy' | 'server' | 'router']?: object | null }")]
pub struct NetworkEdit(config::NetworkEdit);

pub fn settings(app: &AppHandle, engine: &Engine) -> Result<Settings> {
    let (mut checks, board) = (doctor::examine(engine), &shared(app).board);
    for Check { subject, finding, .. } in &mut checks {
        (*subject, *finding) = (board.with_names(subject), board.with_names(finding));
    }
    let health = |agent: &'static dyn Agent| AgentHealth {
        name: agent.name(),
        display_name: agent.display_name(),
        is_connected: engine.manifest.connections_of(agent.name()).next().is_some(),
        can_skip_permissions: agent.spec().skip_permissions_flag.is_some(),
        checks: checks.extract_if(.., |check| check.subject == agent.display_name()).collect(),
    };
    let agents = install::found(engine, &engine.owners().agents()).into_iter().map(health).collect();
    checks.extend(dotbar_bridge::broker::examine(engine));
    checks.retain(|check| check.remedy.is_some());
    Ok(Settings {
        config_file: engine.paths.abbreviate(&engine.paths.config_file()),
        config: engine.config.clone(),
        agents,
        answered: install::answers::answered(&engine.manifest).iter().map(|agent| agent.display_name()).collect(),
        troubles: checks,
        shows_bar: app.state::<bar::Bar>().is_visible(),
        starts_at_login: login::is_on(),
        launch_terminals: terminals::launch_choices(),
        consent_terminal: cfg!(target_os = "macos").then(|| terminals::names_with(Feature::FrontConsent)),
    })
}

/// A page may not name a program to run, so commands, flags and variables are for the file alone.
fn is_for_the_page(table: &str, key: &str) -> bool {
    match table {
        "bar" | "paint" | "front" | "shortcuts" | "launch" | "snapshots" | "git" | "network.apis" => true,
        "notifications" => key != "command",
        _ => table.starts_with("agents.") && ["skip_permissions", "proxy"].contains(&key),
    }
}

/// `name` is `table.key` in the config file. The table `app` stands for the app's own switches.
pub fn save_setting(app: &AppHandle, engine: &Engine, name: String, SettingValue(value): SettingValue) -> Result<()> {
    match name.rsplit_once('.') {
        Some(("app", "shows_bar")) => bar::set_visible(app, value == true),
        Some(("app", "starts_at_login")) => login::set(app, value == true),
        Some(("toolbelt", "enabled")) if value == true => toolbelt::turn_on(engine).map(drop),
        Some(("toolbelt", "enabled")) => toolbelt::turn_off(engine),
        Some((table, key)) if is_for_the_page(table, key) => {
            config::save_setting(&engine.paths.config_file(), table, key, &value)?;
            if name == "front.ask_iterm" && value == "yes" {
                attention::ask_for_consent(engine)?;
            }
            Ok(())
        }
        _ => bail!("{name} is set in the config file"),
    }
}

pub fn edit_network(_: &AppHandle, engine: &Engine, NetworkEdit(edit): NetworkEdit) -> Result<()> {
    Ok(Draft::edit(&engine.paths.config_file(), |draft| edit.apply(draft))?)
}

pub fn record_shortcut(app: &AppHandle, engine: &Engine, is_recording: bool) -> Result<()> {
    shortcuts::set_recording(app, is_recording, &engine.config.shortcuts);
    Ok(())
}

pub fn shortcuts(app: &AppHandle) -> BoundShortcuts {
    app.state::<shortcuts::Keys>().bound.lock().clone()
}
