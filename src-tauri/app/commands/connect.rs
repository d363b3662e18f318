//! What the Connect window and the Settings page do to agents' settings.
//!
//! A page hands back the preview that the user agreed to, and a plan that has come out differently since is refused.

use anyhow::{Context, Result, ensure};
use dotbar_engine::Engine;
use dotbar_engine::agents::{self, Agent};
use dotbar_engine::install::{Connection, Disconnection, Options, Outcome, Preview, answers, to_reconnect};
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
    answers: bool,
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
        answers: connection.parts().answers,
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

fn connect_again(
    engine: &Engine,
    named: &[&'static dyn Agent],
    answers: Option<bool>,
    shown: Option<Preview>,
) -> Result<Preview> {
    let plan = Connection::plan(engine, named, &Options { answers, link: Some(false), ..Options::default() })?;
    let Some(shown) = shown else { return Ok(plan.preview()) };
    apply(plan, &shown)?.check()?;
    Ok(shown)
}

/// Turns answers on or off for the agents that are connected. Without `shown` it only previews.
pub fn set_answers(_: &AppHandle, engine: &Engine, on: bool, shown: Option<Preview>) -> Result<Preview> {
    let connected = answers::agents_of(&engine.manifest.connections);
    ensure!(!connected.is_empty(), "connect an agent first");
    connect_again(engine, &connected, Some(on), shown)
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
        return connect_again(engine, &named, None, shown);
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
