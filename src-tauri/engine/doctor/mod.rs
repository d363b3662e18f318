//! Checks each link from an agent's settings to its tab, and gives the remedy for each that is broken.

mod answers;
pub mod app;
mod terminal;

use std::cmp::Ordering;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use serde::Serialize;

use crate::agents::{Agent, Launched};
use crate::files::{self, Lock};
use crate::owners::Tab;
use crate::sessions::{self, Session};
use crate::status::Evidence;
use crate::tabs::remote::UNSEEN_FROM_OUTSIDE;
use crate::terminals::{Feature, Identity, names_with};
use crate::{Engine, attention, clock, install, paths, supervisor};

const RECENT_MS: i64 = 3_600_000;
const START: &str = "start Dotbar, or run `status watch`";
const INSTALL: &str = "run `status install`";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok,
    /// It works, but not as well as it could.
    Warning,
    Broken,
}

#[derive(Debug, Serialize, ts_rs::TS)]
pub struct Check {
    pub subject: String,
    pub level: Level,
    pub finding: String,
    pub remedy: Option<String>,
}

#[derive(Default)]
struct Checks(Vec<Check>);

impl Checks {
    fn add(&mut self, level: Level, subject: &str, finding: impl ToString, remedy: Option<&str>) {
        let (subject, finding, remedy) = (subject.to_owned(), finding.to_string(), remedy.map(str::to_owned));
        self.0.push(Check { subject, level, finding, remedy });
    }

    fn ok(&mut self, subject: &str, finding: impl ToString) {
        self.add(Level::Ok, subject, finding, None);
    }

    fn flag(&mut self, level: Level, subject: &str, finding: impl ToString, remedy: &str) {
        self.add(level, subject, finding, Some(remedy));
    }
}

pub fn examine(engine: &Engine) -> Vec<Check> {
    let mut report = Checks::default();
    let running = engine.owners().agents();
    own_files(engine, &mut report);
    conflicting_folders(engine, &mut report);
    let found = install::found(engine, &running);
    if found.is_empty() {
        report.flag(Level::Warning, "agents", "no coding agent was found", "install one, then run `status install`");
    }
    found.into_iter().for_each(|agent| wiring(engine, agent, &mut report));
    if !engine.manifest.connections.is_empty() {
        program(engine, &mut report);
        answers::check(engine, &mut report);
        install::asylum::fault(engine)
            .into_iter()
            .for_each(|fault| report.flag(Level::Broken, "Asylum", fault, INSTALL));
    }
    let needs_consent =
        |running: &crate::agents::Running| Identity::of(&running.environment).terminal().needs_consent();
    if let Some((finding, remedy)) = attention::front_obstacle(engine).filter(|_| running.iter().any(needs_consent)) {
        report.flag(Level::Warning, &names_with(Feature::FrontConsent), finding, remedy);
    }
    for tab in engine.owners().settle(running) {
        let session = sessions::of_tab(engine, &tab);
        events(engine, &tab, session.leading(engine, clock::now().ms), &mut report);
        answers::check_session(engine, &tab, &session, &mut report);
        terminal::check(&tab, &session, &mut report);
    }
    recent_errors(engine, &mut report);
    report.0
}

fn own_files(engine: &Engine, report: &mut Checks) {
    let config = engine.paths.config_file();
    if let Some(mistake) = &engine.mistake {
        report.flag(Level::Broken, "config", mistake, &format!("mend it in {}", engine.paths.abbreviate(&config)));
    }
    if config.metadata().is_ok_and(|about| about.mode() & 0o044 != 0)
        && crate::config::to_toml(&engine.config).contains(crate::secrets::MASK)
    {
        let remedy = format!("run `chmod 600 {}`", engine.paths.abbreviate(&config));
        report.flag(Level::Warning, "config", "it holds secrets, and others can read it", &remedy);
    }
    let (folder, probe) = (engine.paths.abbreviate(&engine.store.folder), engine.store.lock_path("doctor"));
    let is_writable = |path: &Path| files::replace_quickly(path, b"x").and_then(|()| files::remove(path));
    match is_writable(&probe).and_then(|()| is_writable(&engine.store.folder.join(".doctor"))) {
        Ok(()) => report.ok("store", format!("{folder} can be written")),
        Err(error) => report.flag(Level::Broken, "store", error, &format!("make {folder} writable, or free some disk")),
    }
    if is_supervised(engine) {
        report.ok("supervisor", "the app or `status watch` is running");
    } else {
        report.flag(Level::Warning, "supervisor", "none is running, so approvals and exits reach the tabs late", START);
    }
}

pub fn is_supervised(engine: &Engine) -> bool {
    matches!(Lock::take(&engine.store.lock_path(supervisor::LOCK_NAME), Duration::ZERO), Ok(None))
}

fn conflicting_folders(engine: &Engine, report: &mut Checks) {
    let (paths, config) = (&engine.paths, engine.paths.config_file());
    let is_same = |one: &Path, other: &Path| files::real_path(one) == files::real_path(other);
    let in_use = paths.abbreviate(&config);
    if let Some(given) = paths::variable("XDG_STATE_HOME").filter(|given| !is_same(given, &paths.state_home)) {
        let [given, store] = [&given, &engine.store.folder].map(|path| paths.abbreviate(path));
        let finding = format!("XDG_STATE_HOME is {given} here, but every tab shares the store in {store}");
        report.flag(Level::Warning, "store", finding, "to move the store, set `store.folder` in the config");
    }
    if let Some(given) = paths::variable("XDG_CONFIG_HOME").filter(|given| !is_same(given, &paths.config_home)) {
        let finding = format!("XDG_CONFIG_HOME is {} here, but the config is {in_use}", paths.abbreviate(&given));
        let remedy = "to use that folder, move the config there and run `status install`";
        report.flag(Level::Warning, "config", finding, remedy);
    }
    if let Some(conflict) = paths.config_conflict() {
        report.flag(Level::Broken, "config", conflict, paths::KEEP_ONE_CONFIG);
    }
    let is_known = paths.config_home == paths.home.join(paths::CONFIG_UNDER_HOME)
        || engine.manifest.config_home.as_ref() == Some(&paths.config_home);
    if config.exists() && !is_known && !engine.manifest.connections.is_empty() {
        report.flag(Level::Warning, "config", format!("only programs with XDG_CONFIG_HOME set find {in_use}"), INSTALL);
    }
}

fn wiring(engine: &Engine, agent: &dyn Agent, report: &mut Checks) {
    let name = agent.display_name();
    let connections: Vec<_> = engine.manifest.connections_of(agent.name()).collect();
    if connections.is_empty() {
        // One agent left out is a choice; none at all is why nothing works.
        let level = if engine.manifest.connections.is_empty() { Level::Broken } else { Level::Warning };
        report.flag(level, name, "it is not connected", &format!("run `status install {}`", agent.name()));
    }
    for connected in connections {
        let (faults, obstacles) = (install::faults(engine, connected, true), agent.obstacles(&connected.folder));
        faults.iter().for_each(|(_, fault)| report.flag(Level::Broken, name, fault, INSTALL));
        obstacles.iter().for_each(|obstacle| report.flag(Level::Broken, name, &obstacle.finding, obstacle.remedy));
        if faults.is_empty() && obstacles.is_empty() {
            report.ok(name, format!("the hooks are in place in {}", engine.paths.abbreviate(&connected.folder)));
        }
    }
}

fn program(engine: &Engine, report: &mut Checks) {
    let (subject, name) = ("hook program", engine.paths.abbreviate(&engine.paths.program()));
    match install::program::release_of_copy(&engine.paths) {
        Ok(Some((_, Ordering::Equal))) => report.ok(subject, format!("{name} runs")),
        Ok(Some((release, order))) => {
            let remedy = if order.is_lt() { INSTALL } else { "upgrade the `status` that you ran" };
            report.flag(Level::Warning, subject, format!("{name} is another release, {release}"), remedy)
        }
        Ok(None) => report.flag(Level::Broken, subject, format!("{name} is not Dotbar's"), INSTALL),
        Err(error) => report.flag(Level::Broken, subject, error, INSTALL),
    }
}

fn events(engine: &Engine, tab: &Tab, session: &Session, report: &mut Checks) {
    let (owner, facts, now_ms) = (&tab.owner, &session.facts, clock::now().ms);
    let (subject, name) = (tab.tty.as_str(), format!("{} in {}", owner.agent.display_name(), facts.name()));
    let (folder, observed) = (owner.folder(&engine.paths.home), facts.observed(now_ms));
    let last_event = facts.hooks.heard_at.map(|at| format!("sent its last event {} ago", clock::age(now_ms - at.ms)));
    match (last_event, session.remote_place()) {
        _ if session.is_ambiguous() => {
            let remedy = format!("run `status set green --tty {subject}`");
            report.flag(Level::Broken, subject, session.source.explanation(), &remedy);
        }
        _ if observed.evidence == Evidence::Launch && observed.activity.is_dialog() => {
            report.flag(Level::Warning, subject, format!("{name}: {}", observed.detail), "answer it in that tab");
        }
        (_, Some(place)) if facts.remote.as_ref().is_some_and(|remote| remote.lost_ms.is_some()) => {
            report.flag(Level::Warning, subject, format!("the link to {place} is lost"), "connect again");
        }
        (Some(sent), Some(place)) if facts.is_followed_afar() => report.ok(subject, format!("{place} {sent}")),
        (Some(sent), Some(place)) => report.ok(subject, format!("{place} {sent}; {UNSEEN_FROM_OUTSIDE}")),
        (Some(sent), None) => report.ok(subject, format!("{name} {sent}")),
        (None, Some(place)) => {
            let remedy = "run `status doctor` there, or set it up with `status setup`";
            report.flag(Level::Warning, subject, format!("nothing has come from {place}"), remedy);
        }
        _ if engine.manifest.connected_ms(owner.agent.name(), &folder).is_none() => {
            let finding = format!("{name} uses {}, which is not connected", engine.paths.abbreviate(&folder));
            report.flag(Level::Warning, subject, finding, INSTALL);
        }
        _ if observed.is_loading() => report.ok(subject, format!("{name} is starting")),
        _ if facts.start.is_blocked => {
            for obstacle in (Launched { home: &engine.paths.home, folder: &folder, running: owner, facts }).obstacles()
            {
                report.flag(Level::Warning, subject, format!("{name}: {}", obstacle.finding), obstacle.remedy);
            }
        }
        _ if observed.evidence == Evidence::Nothing && facts.start.connected => {
            let finding = format!("{name} has given no sign that it is at its prompt");
            let remedy = "if it is, start it again without any flag that turns hooks or extensions off";
            report.flag(Level::Warning, subject, finding, remedy);
        }
        _ if observed.evidence == Evidence::Nothing && !owner.agent.spec().reloads_hooks => {
            report.flag(Level::Warning, subject, format!("{name} runs without Dotbar's hooks"), "restart it");
        }
        _ => report.ok(subject, format!("{name} has sent no event yet")),
    }
}

fn recent_errors(engine: &Engine, report: &mut Checks) {
    let path = engine.store.log_path();
    let log = files::read_text(&path, files::MIB).ok().flatten().unwrap_or_default();
    let is_recent =
        |(time, _): &(&str, &str)| clock::parse_iso(time).is_some_and(|ms| clock::now().ms - ms < RECENT_MS);
    let recent: Vec<_> = log.lines().filter_map(|line| line.split_once(' ')).filter(is_recent).collect();
    if let Some((_, last)) = recent.last() {
        let finding = format!("{} in the last hour, the last: {last}", crate::text::count(recent.len(), "failure"));
        report.flag(Level::Warning, "log", finding, &format!("read {}", engine.paths.abbreviate(&path)));
    }
}
