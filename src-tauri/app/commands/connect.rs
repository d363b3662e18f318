//! What the Connect window and the Settings page do to agents' settings.
//!
//! A page hands back the preview that the user agreed to, and a plan that has come out differently since is refused.

use anyhow::{Context, Result, ensure};
use dotbar_engine::Engine;
use dotbar_engine::agents::{self, Agent};
use dotbar_engine::config::{ColoredTabs, Colors};
use dotbar_engine::install::{self, Connection, Disconnection, Options, Outcome, Preview, answers, to_reconnect};
use dotbar_engine::views::Mark;
use serde::Serialize;
use tauri::AppHandle;

use crate::shell::login;

#[derive(Serialize, ts_rs::TS)]
pub struct Proposal {
    preview: Preview,
    ticks: Ticks,
    /// Which tabs get a colour now, or `None` for titles only.
    colored_tabs: Option<ColoredTabs>,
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
    quiet: bool,
}

/// What the window says once it has worked.
#[derive(Serialize, ts_rs::TS)]
pub struct Welcome {
    agents: Vec<String>,
    /// How many of their sessions run now.
    sessions: usize,
    to_restart: Vec<String>,
    /// What else keeps their hooks from running.
    to_do: Vec<String>,
    /// Each mark has its colour, and that of the sign on it.
    legend: Vec<(Mark, String, String)>,
}

/// The app notifies, so its agents are quiet unless the user has said otherwise.
fn plan<'a>(engine: &'a Engine, options: &Options) -> Result<Connection<'a>> {
    let was_asked = engine.manifest.parts.values().any(|parts| parts.quiet.is_some());
    let options = Options { quiet: options.quiet.or((!was_asked).then_some(true)), ..options.clone() };
    Ok(Connection::plan(engine, &to_reconnect(engine), &options)?)
}

fn welcome(agents: Vec<String>) -> Result<Welcome> {
    let engine = &crate::state::engine()?;
    let (connected, running) = (answers::agents_of(&engine.manifest.connections), engine.owners().agents());
    let folders = engine.manifest.connections.iter();
    let obstacles = folders.filter_map(|its| Some(agents::named(&its.agent)?.obstacles(&its.folder))).flatten();
    let Colors { lightblue, yellow, waiting, green, .. } = engine.config.colors;
    let legend = [
        (Mark::Attention, lightblue),
        (Mark::Question, yellow),
        (Mark::Done, waiting),
        (Mark::Working, green),
        (Mark::Idle, waiting),
    ];
    Ok(Welcome {
        agents,
        sessions: engine.owners().settle(running.clone()).len(),
        to_restart: install::tabs_to_restart(engine, &connected, running),
        to_do: obstacles.map(|obstacle| format!("{}: {}.", obstacle.finding, obstacle.remedy)).collect(),
        legend: legend.map(|(mark, color)| (mark, color.into(), color.ink().into())).into(),
    })
}

fn apply(connection: Connection, shown: &Preview) -> Result<Outcome> {
    connection.preview().check_same_as(shown)?;
    Ok(connection.apply()?)
}

pub fn preview(_: &AppHandle, engine: &Engine, options: Options) -> Result<Proposal> {
    let connection = plan(engine, &options)?;
    let ticks = Ticks {
        answers: connection.parts().answers,
        login: engine.manifest.is_blank() || login::is_on(),
        link: connection.is_linked(),
        skill: connection.parts().skill,
        permission: connection.parts().permission,
        profile: connection.takes_profile(),
        quiet: connection.parts().quiet == Some(true),
    };
    let colored_tabs = Some(engine.config.paint.tabs).filter(|_| !engine.config.paint.titles_only);
    Ok(Proposal { preview: connection.preview(), ticks, colored_tabs })
}

pub fn connect(app: &AppHandle, engine: &Engine, options: Options, login: bool, shown: Preview) -> Result<Welcome> {
    let outcome = apply(plan(engine, &options)?, &shown)?;
    login::set(app, login).context("the agents are connected, but Start at login failed")?;
    outcome.check()?;
    welcome(outcome.connected)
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
    let preview = plan.preview(&dotbar_cli::other_data(engine));
    let Some(shown) = shown else { return Ok(preview) };
    preview.check_same_as(&shown)?;
    plan.apply()?;
    if named.is_empty() {
        app.exit(0);
    }
    Ok(shown)
}
