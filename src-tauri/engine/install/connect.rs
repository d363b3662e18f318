//! `status install`, and the app's Connect.

use std::cell::OnceCell;
use std::path::PathBuf;

use super::manifest::Connected;
use super::plan::Plan;
use super::{
    Manifest, Options, Preview, PreviewedFile, Site, default_folder, found, known_folders, program, uninstalled_marker,
};
use crate::agents::{Agent, Obstacle};
use crate::config::{self, CONFIG_LIMIT, PROFILES};
use crate::process::{Running, Tab};
use crate::{Engine, Result, child, clock, files, refusal};

/// Everything that connecting will do.
pub struct Connection<'a> {
    engine: &'a Engine,
    plan: Plan,
    manifest: Manifest,
    agents: Vec<&'static dyn Agent>,
    /// The `status` to copy, unless the copy is already the same.
    program: Option<PathBuf>,
    links: bool,
}

/// A profile whose state folder is on this machine, if none is in force.
pub fn offered_profile(engine: &Engine) -> Option<&'static str> {
    let has_state = |name: &&str| {
        let choice = config::ProfileChoice { chosen: Some(name), recorded: None };
        let Ok(config) = config::load(&engine.paths.config_file(), choice) else { return false };
        let folder = config.store.folder;
        folder != engine.config.store.folder && engine.paths.expand(&folder, &engine.paths.state_home).is_dir()
    };
    PROFILES.into_iter().map(|(name, _)| name).find(has_state).filter(|_| engine.config.profile.is_empty())
}

impl<'a> Connection<'a> {
    /// With no agent named, connects all that are found. Nothing is written yet.
    pub fn plan(engine: &'a Engine, named: &[&'static dyn Agent], options: &Options) -> Result<Self> {
        let (paths, running) = (&engine.paths, engine.survey().agents());
        let agents = if named.is_empty() { found(engine, &running) } else { named.to_vec() };
        if agents.is_empty() {
            return Err(refusal!("no coding agent was found; install one, or name it, as in `status install claude`"));
        }
        let offered = offered_profile(engine).filter(|_| options.profile).map(str::to_owned);
        let mut manifest = Manifest {
            state_home: Some(paths.state_home.clone()),
            config_home: Some(paths.config_home.clone()),
            profile: offered.clone().or(Some(engine.config.profile.to_string()).filter(|name| !name.is_empty())),
            ..engine.manifest.clone()
        };
        let mut plan = Plan::new(&paths.home);
        for &agent in &agents {
            let mut folders = known_folders(engine, agent);
            folders.retain(|folder| folder.is_dir());
            folders.extend(
                running
                    .iter()
                    .filter(|running| running.agent.name() == agent.name())
                    .map(|running| running.folder(&paths.home)),
            );
            if folders.is_empty() || default_folder(engine, agent) != agent.folder(&paths.home, &|_| None) {
                folders.insert(default_folder(engine, agent));
            }
            let mut no_longer_wanted = plan.recorded(agent.name());
            for folder in folders {
                let site = Site { agent, folder: folder.clone(), options, engine, release: OnceCell::new() };
                let wires = agent.wiring(&site);
                wires.iter().try_for_each(|wire| plan.wire(agent.name(), wire))?;
                no_longer_wanted.retain(|(path, _)| wires.iter().all(|wire| wire.path() != path));
                let obstacles = agent.obstacles(&folder).into_iter();
                plan.notes.extend(obstacles.map(|Obstacle { finding, remedy }| format!("{finding}: {remedy}.")));
                let release = site.release.into_inner().flatten();
                match manifest
                    .connections
                    .iter_mut()
                    .find(|connected| connected.agent == agent.name() && connected.folder == folder)
                {
                    Some(connected) => connected.release = release,
                    None => manifest.connections.push(Connected {
                        agent: agent.name().to_owned(),
                        folder,
                        since_ms: 0,
                        release,
                    }),
                }
            }
            no_longer_wanted.iter().try_for_each(|(path, is_settings)| plan.unwire(path, *is_settings))?;
        }
        plan.notes.extend(tabs_to_restart(engine, &agents, running));
        plan_colors(engine, options, &mut plan)?;
        plan.notes.extend(offered.map(|name| format!("The profile \"{name}\" will be used, because its state folder is here: its records and habits carry over.")));
        let links = plan_link(engine, options, &mut plan);
        Ok(Self { engine, plan, manifest, agents, program: program::newer_copy(paths)?, links })
    }

    pub fn preview(&self) -> Preview {
        let paths = &self.engine.paths;
        let mut preview = self.plan.preview(paths);
        let mut add = |path: PathBuf, why: &str| {
            preview.files.push(PreviewedFile {
                path: paths.abbreviate(&path),
                reasons: vec![why.to_owned()],
                diff: Vec::new(),
            })
        };
        if self.program.is_some() {
            add(paths.program(), "Copy `status` here, where the hooks find it however Dotbar is moved or upgraded.");
        }
        if self.links {
            add(program::link_path(paths), "Link `status` here, to put it on PATH.");
        }
        if self.manifest != self.engine.manifest {
            add(
                Manifest::path(&paths.home),
                "Record the folders and the profile, so that the app and the hooks agree.",
            );
        }
        let agents = self.agents.iter().map(|agent| agent.display_name().to_owned()).collect();
        Preview { agents, offered_profile: offered_profile(self.engine).map(str::to_owned), ..preview }
    }

    pub fn apply(mut self) -> Result<()> {
        let paths = &self.engine.paths;
        self.plan.check_unchanged()?;
        self.program.iter().try_for_each(|source| program::copy(source, paths))?;
        // The ledger goes first, so that a failure part-way can still be undone.
        let mut ledger = self.plan.ledger.clone();
        for (path, entry) in super::manifest::Ledger::read(&paths.home).0 {
            ledger.0.entry(path).or_insert(entry);
        }
        ledger.save(&paths.home)?;
        self.plan.write_files()?;
        self.plan.ledger.save(&paths.home)?;
        if self.links {
            program::link(paths)?;
        }
        for connected in self.manifest.connections.iter_mut().filter(|connected| connected.since_ms == 0) {
            connected.since_ms = clock::now().ms;
        }
        files::remove(&uninstalled_marker(&Engine::with(paths.clone(), self.manifest.clone())))?;
        self.manifest.save(&paths.home)
    }
}

fn tabs_to_restart(engine: &Engine, agents: &[&dyn Agent], running: Vec<Running>) -> Option<String> {
    let needs_restart = |tab: &Tab| {
        !tab.owner.agent.reloads_hooks() && agents.iter().any(|agent| agent.name() == tab.owner.agent.name())
    };
    let sessions =
        engine.survey().settle(running).into_iter().filter(needs_restart).map(|tab| engine.session(&tab, ""));
    let unhooked = sessions.filter(|session| !session.facts.connected && session.facts.hooks.heard_at.is_none());
    let tabs: Vec<_> = unhooked
        .map(|session| {
            format!("{} ({}, {})", session.tab.tty, session.tab.owner.agent.display_name(), session.facts.name())
        })
        .collect();
    (!tabs.is_empty()).then(|| {
        format!(
            "These tabs need a restart to take up the hooks, and are \"not connected\" until then: {}.",
            tabs.join(", ")
        )
    })
}

fn plan_colors(engine: &Engine, options: &Options, plan: &mut Plan) -> Result<()> {
    if options.titles_only && !engine.config.paint.titles_only {
        let path = engine.paths.config_file();
        let before = files::read_text(&path, CONFIG_LIMIT)?;
        let after = config::with_setting(before.as_deref().unwrap_or_default(), "paint", "titles_only", true)?;
        plan.change(&path, before, Some(after), vec!["Paint titles only."], true);
    }
    plan.notes.push(match options.titles_only || engine.config.paint.titles_only {
        true => "Dotbar will set the title of each agent's tab, and leave its colour alone.".to_owned(),
        false => "Dotbar will set the title and colour of each agent's tab. A colour or badge that a tab has now will be replaced; choose titles only to keep it.".to_owned(),
    });
    Ok(())
}

fn plan_link(engine: &Engine, options: &Options, plan: &mut Plan) -> bool {
    let link = program::link_path(&engine.paths);
    if !options.link || program::is_linked(&engine.paths) {
        return false;
    }
    if let Some(other) =
        Some(link.clone()).filter(|link| link.symlink_metadata().is_ok()).or_else(|| child::on_path("status"))
    {
        plan.notes
            .push(format!("There is already a `status` at {}, so no link is made.", engine.paths.abbreviate(&other)));
        return false;
    }
    let path = std::env::var_os("PATH").unwrap_or_default();
    if !std::env::split_paths(&path).any(|folder| folder == files::folder_of(&link)) {
        plan.notes.push("If your shell does not find `status` afterwards, add ~/.local/bin to its PATH.".to_owned());
    }
    true
}
