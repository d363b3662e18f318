//! `status install`, and the app's Connect.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::PathBuf;

use super::asylum::Relink;
use super::choices::{chosen_parts, common_parts};
use super::health::lost_hooks;
use super::ledger::take_turn_if_unchanged;
use super::plan::Plan;
use super::{Options, Preview, PreviewedFile, answers, default_folder, every_wire, found, known_folders, program};
use crate::agents::wiring::{Obstacle, WiringTarget};
use crate::agents::{self, Agent, Running};
use crate::config::{self, ColoredTabs, PROFILES, Paint};
use crate::manifest::{Connected, Manifest, Parts};
use crate::owners::Tab;
use crate::paths::{CONFIG_LIMIT, STATE_UNDER_HOME};
use crate::{Engine, Result, child, clock, files, refusal, sessions};

/// Everything that connecting will do.
pub struct Connection<'a> {
    engine: &'a Engine,
    plan: Plan,
    /// This lacks the connections of `targets`, which depend on what can be written.
    manifest: Manifest,
    targets: Vec<Connected>,
    /// The `status` to copy, unless the copy is already the same.
    program: Option<PathBuf>,
    links: bool,
    relink: Option<Relink>,
    /// The settings for painting as they will be.
    paint: Paint,
}

/// What connecting has done. One agent's trouble does not keep the others from being connected.
pub struct Outcome {
    pub connected: Vec<String>,
    failures: Vec<String>,
}

impl Outcome {
    /// Fails if any part of the job was left undone.
    pub fn check(&self) -> Result<()> {
        if self.failures.is_empty() { Ok(()) } else { Err(refusal!("{}", self.failures.join("; "))) }
    }
}

/// A profile whose state folder is on this machine, if none is in force.
fn offered_profile(engine: &Engine) -> Option<&'static str> {
    let has_state = |name: &&str| {
        let choice = config::ProfileChoice { chosen: Some(name), recorded: None };
        let Ok(config) = config::load(&engine.paths.config_file(), choice) else { return false };
        let folder = config.store.folder;
        folder != engine.config.store.folder && engine.paths.expand(&folder, &engine.paths.state_home).is_dir()
    };
    PROFILES.into_iter().map(|(name, _)| name).find(has_state).filter(|_| engine.config.profile.is_empty())
}

impl<'a> Connection<'a> {
    /// With no agent named, connects all that are found and were not disconnected. Nothing is written yet.
    pub fn plan(engine: &'a Engine, named: &[&'static dyn Agent], options: &Options) -> Result<Self> {
        let (paths, running, mut plan) = (&engine.paths, engine.owners().agents(), Plan::new(engine)?);
        let agents = if named.is_empty() { wanted_agents(engine, &running, &mut plan)? } else { named.to_vec() };
        let mut manifest = Manifest { profile: plan_profile(engine, options, &mut plan), ..engine.manifest.clone() };
        paths.record_in(&mut manifest);
        let program = program::to_install(paths)?;
        let mut connection = Self {
            engine,
            plan,
            manifest,
            targets: Vec::new(),
            program,
            links: false,
            relink: None,
            paint: engine.config.paint.clone(),
        };
        agents.iter().for_each(|&agent| connection.plan_agent(agent, &running, options));
        if connection.targets.is_empty() {
            return Err(refusal!("{} (nothing was changed)", connection.plan.failures.join("; ")));
        }
        connection.plan.notes.splice(..0, answers::notes(&engine.manifest, &connection.manifest, &connection.targets));
        let to_restart = tabs_to_restart(engine, &agents, running);
        let advice = "These tabs need a restart to take up the hooks, and are \"not connected\" until then";
        connection.plan.notes.extend((!to_restart.is_empty()).then(|| format!("{advice}: {}.", to_restart.join(", "))));
        connection.links = plan_link(engine, options, &mut connection.plan);
        match Relink::plan(paths, &mut connection.manifest, options.asylum) {
            Ok(relink) => connection.relink = relink,
            Err(why) => connection.plan.failures.push(why),
        }
        match (options.titles_only, options.colored_tabs) {
            (true, _) => connection.with_titles_only(),
            (false, Some(tabs)) => {
                connection.with_paint(Paint { titles_only: false, tabs, ..engine.config.paint.clone() })
            }
            (false, None) => Ok(connection),
        }
    }

    fn plan_agent(&mut self, agent: &'static dyn Agent, running: &[Running], options: &Options) {
        let (engine, name, plan) = (self.engine, agent.name(), &mut self.plan);
        let parts = chosen_parts(engine, &plan.recorded, agent, options);
        self.manifest.parts.insert(name.to_owned(), parts);
        self.manifest.disconnected.remove(name);
        self.manifest.connections.retain(|connected| connected.agent != name || connected.folder.is_dir());
        let choices = [("skill", parts.skill, options.skill), ("permission", parts.permission, options.permission)];
        for (flag, is_in, asked) in choices {
            let note = format!("The {flag} is left out where you turned it down before; `--{flag}` adds it.");
            if !is_in && asked.is_none() && !plan.notes.contains(&note) {
                plan.notes.push(note);
            }
        }
        let mut no_longer_wanted = plan.files_of(name);
        for folder in folders_to_connect(engine, agent, running) {
            let (home, release) = (&engine.paths.home, OnceCell::new());
            let target = WiringTarget { agent, home, folder: &folder, parts, may_move_hooks: true, release };
            let wires = agent.wiring(&target);
            no_longer_wanted.retain(|(path, _)| wires.iter().all(|wire| wire.path() != path));
            let wire = |plan: &mut Plan| {
                plan.adopt(name, &every_wire(engine, agent, &folder));
                plan.wire_all(name, &wires)
            };
            if plan.attempt(wire) {
                let obstacles = agent.obstacles(&folder).into_iter();
                plan.notes.extend(obstacles.map(|Obstacle { finding, remedy }| format!("{finding}: {remedy}.")));
                let release = target.release.into_inner().flatten();
                self.targets.push(Connected { agent: name.to_owned(), folder, since_ms: 0, release });
            }
        }
        for (path, is_settings) in no_longer_wanted {
            plan.attempt(|plan| plan.unwire(&path, is_settings));
        }
    }

    pub fn with_titles_only(self) -> Result<Self> {
        let paint = Paint { titles_only: true, ..self.engine.config.paint.clone() };
        self.with_paint(paint)
    }

    /// Adds one change, to Dotbar's own config, and leaves the others as they were shown.
    fn with_paint(mut self, paint: Paint) -> Result<Self> {
        let (path, now) = (self.engine.paths.config_file(), &self.engine.config.paint);
        let mut changes = Vec::new();
        changes.extend((paint.titles_only != now.titles_only).then(|| ("titles_only", paint.titles_only.into())));
        changes.extend((paint.tabs != now.tabs).then(|| ("tabs", paint.tabs.name().into())));
        let Some((key, value)): Option<(_, toml_edit::Value)> = changes.first().cloned() else { return Ok(self) };
        let before = files::read_text(&path, CONFIG_LIMIT)?;
        let with = |text: String, (key, value)| config::with_setting(&text, "paint", key, value);
        let after = changes.into_iter().try_fold(before.clone().unwrap_or_default(), with)?;
        self.plan.edit_settings(path.clone(), before, Some(after), "Choose which tabs get a colour.");
        if self.plan.leaves(&path) {
            return Err(refusal!("{} is read-only", path.display(); "set `paint.{key} = {value}` there first"));
        }
        Ok(Self { paint, ..self })
    }

    /// The parts that all of its agents get. Answers count if any does, so that they never look off while they are on.
    pub fn parts(&self) -> Parts {
        let each = || self.targets.iter().map(|target| self.manifest.parts[&target.agent]);
        Parts { answers: each().any(|parts| parts.answers), ..common_parts(each()) }
    }

    pub fn is_linked(&self) -> bool {
        self.links || program::linked(&self.engine.paths).is_some()
    }

    pub fn takes_profile(&self) -> bool {
        self.manifest.profile != self.engine.manifest.profile
    }

    /// Whether a file that lacks this folder's hooks is read-only.
    fn is_hindered(&self, target: &Connected) -> bool {
        lost_hooks(self.engine, target).iter().any(|(path, _)| self.plan.leaves(path))
    }

    fn manifest_with(&self, targets: &[&Connected], now_ms: i64) -> Manifest {
        let mut manifest = self.manifest.clone();
        for &target in targets {
            let is_it = |known: &&mut Connected| known.agent == target.agent && known.folder == target.folder;
            match manifest.connections.iter_mut().find(is_it) {
                Some(known) => known.release = target.release,
                None => manifest.connections.push(Connected { since_ms: now_ms, ..target.clone() }),
            }
        }
        manifest
    }

    pub fn preview(&self) -> Preview {
        let (engine, paths) = (self.engine, &self.engine.paths);
        let mut preview = self.plan.preview(paths);
        preview.files.extend(self.relink.iter().map(|relink| relink.preview(paths)));
        let mut add = |path: PathBuf, why: &str| preview.files.push(PreviewedFile::without_diff(paths, &path, why));
        if self.program.is_some() {
            add(paths.program(), "Copy `status` here, where the hooks find it however Dotbar is moved or upgraded.");
        }
        if self.links {
            add(program::link_path(paths), "Link `status` here, to put it on PATH.");
        }
        let unhindered: Vec<_> = self.targets.iter().filter(|target| !self.is_hindered(target)).collect();
        if self.manifest_with(&unhindered, 0) != engine.manifest {
            let why = "Record the folders and your choices, so that the app and the hooks agree.";
            add(Manifest::path(&paths.home), why);
        }
        preview.notes.push(match (self.paint.titles_only, self.paint.tabs) {
            (true, _) => "Dotbar will set the title of each agent's tab, and leave its colour alone.".to_owned(),
            (false, ColoredTabs::Needs) => "Dotbar will set the title of each agent's tab, and colour those that need you or have finished unseen. A colour or badge that a tab has now will be replaced; choose titles only to keep it.".to_owned(),
            (false, ColoredTabs::All) => "Dotbar will set the title and colour of each agent's tab. A colour or badge that a tab has now will be replaced; choose titles only to keep it.".to_owned(),
        });
        if engine.manifest.is_blank()
            && paths.state_home != paths.home.join(STATE_UNDER_HOME)
            && engine.store.folder.starts_with(&paths.state_home)
        {
            preview.notes.push(format!(
                "Because XDG_STATE_HOME is set here, every shell will use the store in {}. After this, only `store.folder` in the config moves it.",
                paths.abbreviate(&engine.store.folder)
            ));
        }
        let offered_profile = offered_profile(engine).map(str::to_owned);
        Preview { agents: display_names(&self.targets), offered_profile, ..preview }
    }

    pub fn apply(mut self) -> Result<Outcome> {
        let paths = &self.engine.paths;
        let _turn = take_turn_if_unchanged(self.engine, &self.plan.recorded)?;
        self.program.iter().try_for_each(|source| program::copy(source, paths))?;
        self.plan.write(&paths.home)?;
        // A folder counts as connected only if its hooks are now seen to be there.
        let mut hooked = Vec::new();
        let mut failures = [&self.plan.failures[..], &self.plan.kept, &self.plan.left_to_the_user(paths)].concat();
        for target in &self.targets {
            match lost_hooks(self.engine, target).first() {
                None => hooked.push(target),
                Some((path, _)) if self.plan.leaves(path) => {}
                Some((_, fault)) => failures.push(format!("{fault}; run this again")),
            }
        }
        let manifest = self.manifest_with(&hooked, clock::now().ms);
        manifest.save(&paths.home)?;
        files::remove(&Engine::with(paths.clone(), manifest).store.uninstalled_marker())?;
        if self.links {
            program::link(paths)?;
        }
        self.relink.iter().try_for_each(|relink| relink.apply(paths))?;
        Ok(Outcome { connected: display_names(hooked), failures })
    }
}

fn display_names<'a>(targets: impl IntoIterator<Item = &'a Connected>) -> Vec<String> {
    let agents = targets.into_iter().filter_map(|target| agents::named(&target.agent));
    let mut names: Vec<_> = agents.map(|agent| agent.display_name().to_owned()).collect();
    names.dedup();
    names
}

fn wanted_agents(engine: &Engine, running: &[Running], plan: &mut Plan) -> Result<Vec<&'static dyn Agent>> {
    let (left_out, wanted): (Vec<_>, Vec<_>) =
        found(engine, running).into_iter().partition(|agent| engine.manifest.disconnected.contains(agent.name()));
    let remedy = |agent: &&dyn Agent| {
        format!("{} was disconnected, and stays so until `status install {}`", agent.display_name(), agent.name())
    };
    plan.notes.extend(left_out.iter().map(|agent| remedy(agent) + "."));
    match (wanted.is_empty(), left_out.first()) {
        (false, _) => Ok(wanted),
        (true, Some(agent)) => Err(refusal!("{}", remedy(agent))),
        (true, None) => {
            let example = agents::ALL[0].name();
            Err(refusal!("no coding agent was found"; "install one, or name it, as in `status install {example}`"))
        }
    }
}

fn folders_to_connect(engine: &Engine, agent: &dyn Agent, running: &[Running]) -> BTreeSet<PathBuf> {
    let (home, default) = (&engine.paths.home, default_folder(engine, agent));
    let mut folders = known_folders(engine, agent);
    folders.retain(|folder| folder.is_dir());
    folders.extend(running.iter().filter(|its| its.agent.name() == agent.name()).map(|its| its.folder(home)));
    if folders.is_empty() || default != agent.folder(home, &|_| None) {
        folders.insert(default);
    }
    folders
}

/// The profile to record. Only the first install settles it unasked, so a profile that was turned down stays so.
fn plan_profile(engine: &Engine, options: &Options, plan: &mut Plan) -> Option<String> {
    let is_wanted = options.profile.unwrap_or(engine.manifest.is_blank());
    let offered = offered_profile(engine);
    let verdict = match is_wanted {
        true => "will be used, because its state folder is here: its records and habits carry over",
        false => "is not used, although its state folder is here; `--profile` takes it",
    };
    plan.notes.extend(offered.map(|name| format!("The profile \"{name}\" {verdict}.")));
    let in_force = Some(engine.config.profile.to_string()).filter(|name| !name.is_empty());
    offered.map(str::to_owned).or(in_force).filter(|_| is_wanted).or(engine.manifest.profile.clone())
}

/// Names the sessions of these agents that have none of our hooks until they start again.
pub fn tabs_to_restart(engine: &Engine, agents: &[&dyn Agent], running: Vec<Running>) -> Vec<String> {
    let needs_restart = |tab: &Tab| {
        !tab.owner.agent.spec().reloads_hooks && agents.iter().any(|agent| agent.name() == tab.owner.agent.name())
    };
    let sessions =
        engine.owners().settle(running).into_iter().filter(needs_restart).map(|tab| sessions::of_tab(engine, &tab));
    let unhooked = sessions.filter(|session| !session.facts.start.connected && session.facts.hooks.heard_at.is_none());
    unhooked.map(|session| format!("{} ({})", session.facts.name(), session.owner.agent.display_name())).collect()
}

/// Returns whether `status` is to be linked into `~/.local/bin`.
fn plan_link(engine: &Engine, options: &Options, plan: &mut Plan) -> bool {
    let link = program::link_path(&engine.paths);
    if let Some(target) = program::linked(&engine.paths) {
        // After HOME has moved, the link leads to the former one.
        return target != engine.paths.program();
    }
    if !options.link.unwrap_or(engine.manifest.is_blank()) {
        return false;
    }
    if let Some(other) = link.symlink_metadata().map_or_else(|_| child::on_path("status"), |_| Some(link.clone())) {
        let name = engine.paths.abbreviate(&other);
        // A copy of this `status` does what the link was asked for.
        match options.link.is_some() && !program::is_copy(&other) {
            true => plan.failures.push(format!("there is already a `status` at {name}, so no link is made")),
            false => plan.notes.push(format!("There is already a `status` at {name}, so no link is made.")),
        }
        return false;
    }
    let path = std::env::var_os("PATH").unwrap_or_default();
    if !std::env::split_paths(&path).any(|folder| folder == files::folder_of(&link)) {
        plan.notes.push("If your shell does not find `status` afterwards, add ~/.local/bin to its PATH.".to_owned());
    }
    true
}
