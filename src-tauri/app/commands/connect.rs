//! What the Connect window and the Settings page do to agents' settings.
//!
//! A page hands back the preview that the user agreed to, and a plan that has come out differently since is refused.

use anyhow::{Context, Result};
use dotbar_engine::install::{Connection, Disconnection, Options, Outcome, Preview, to_reconnect};
use dotbar_engine::{Engine, agents};
use serde::Serialize;
use tauri::AppHandle;

use crate::shell::login;

#[derive(Serialize, ts_rs::TS)]
pub struct Proposal {
    preview: Preview,
    ticks: Ticks,
}

/// Each box stands like this until the user touches it.
#[derive(Serialize, ts_rs::TS)]
struct Ticks {
    login: bool,
    link: bool,
    skill: bool,
    permission: bool,
    profile: bool,
}

fn apply(connection: Connection, shown: &Preview) -> Result<Outcome> {
    connection.preview().check_same_as(shown)?;
    Ok(connection.apply()?)
}

pub fn preview(_: &AppHandle, engine: &Engine, options: Options) -> Result<Proposal> {
    let connection = Connection::plan(engine, &to_reconnect(engine), &options)?;
    let ticks = Ticks {
        login: engine.manifest.is_blank() || login::is_on(),
        link: connection.is_linked(),
        skill: connection.parts().skill,
        permission: connection.parts().permission,
        profile: connection.takes_profile(),
    };
    Ok(Proposal { preview: connection.preview(), ticks })
}

pub fn connect(app: &AppHandle, engine: &Engine, options: Options, login: bool, shown: Preview) -> Result<()> {
    let outcome = apply(Connection::plan(engine, &to_reconnect(engine), &options)?, &shown)?;
    login::set(app, login).context("the agents are connected, but Start at login failed")?;
    Ok(outcome.check()?)
}

/// Connects or disconnects one agent. With no agent it uninstalls and quits, and without `shown` it only previews.
pub fn rewire(
    app: &AppHandle,
    engine: &Engine,
    agent: Option<String>,
    connect: bool,
    shown: Option<Preview>,
) -> Result<Preview> {
    let named = Vec::from_iter(agent.map(|name| agents::named(&name).context("there is no such agent")).transpose()?);
    if connect {
        let plan = Connection::plan(engine, &named, &Options { link: Some(false), ..Options::default() })?;
        let Some(shown) = shown else { return Ok(plan.preview()) };
        apply(plan, &shown)?.check()?;
        return Ok(shown);
    }
    let plan = Disconnection::plan(engine, &named)?;
    let Some(shown) = shown else { return Ok(plan.preview()) };
    plan.preview().check_same_as(&shown)?;
    plan.apply()?;
    if named.is_empty() {
        app.exit(0);
    }
    Ok(shown)
}
