//! `status uninstall`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::asylum::Relink;
use super::choices::chosen_parts;
use super::ledger::{Ledger, take_turn_if_unchanged};
use super::plan::Plan;
use super::{Preview, PreviewedFile, every_wire, known_folders, login, program};
use crate::agents::{self, Agent};
use crate::manifest::Manifest;
use crate::{Engine, Result, files, refusal, text};

/// Everything that disconnecting will do.
pub struct Disconnection<'a> {
    engine: &'a Engine,
    plan: Plan,
    agents: Vec<&'static dyn Agent>,
    is_complete: bool,
}

impl<'a> Disconnection<'a> {
    /// With no agent named, takes away all of Dotbar but its data. Nothing is written yet.
    pub fn plan(engine: &'a Engine, named: &[&'static dyn Agent]) -> Result<Self> {
        let (mut plan, agents) = (Plan::new(engine)?, if named.is_empty() { agents::ALL } else { named });
        for &agent in agents {
            let folders = known_folders(engine, agent).into_iter().filter(|folder| folder.is_dir());
            let usual: Vec<_> = folders.flat_map(|folder| every_wire(engine, agent, &folder)).collect();
            plan.adopt(agent.name(), &usual);
            let usual = usual.iter().map(|wire| (wire.path().to_owned(), wire.is_settings()));
            for (path, is_settings) in usual.chain(plan.files_of(agent.name())).collect::<BTreeSet<_>>() {
                plan.attempt(|plan| plan.unwire(&path, is_settings));
            }
        }
        Ok(Self { engine, plan, agents: agents.to_vec(), is_complete: named.is_empty() })
    }

    /// Dotbar's own files to remove. They stay after a failure, so that the hooks' copy of `status` can finish the job.
    fn own_files(&self) -> Vec<(PathBuf, &'static str)> {
        let paths = &self.engine.paths;
        let link = program::linked(paths).map(|_| (program::link_path(paths), "Remove the link."));
        let mut own =
            vec![(login::path(&paths.home), "Remove the login item."), (paths.program(), "Remove the hook program.")];
        // While a read-only file holds our entries, the records say how to take them out.
        if self.plan.ledger_after().0.is_empty() {
            own.push((Ledger::path(&paths.home), "Remove the list of changes."));
            own.push((Manifest::path(&paths.home), "Remove the record of this installation."));
        }
        own.retain(|(path, _)| path.exists());
        link.into_iter().chain(own).filter(|_| self.is_complete && self.plan.failures.is_empty()).collect()
    }

    fn relink(&self) -> Option<Relink> {
        Relink::undoing(&self.engine.paths).filter(|_| self.is_complete)
    }

    /// `other_data` is what the layers above keep outside the store.
    pub fn preview(&self, other_data: &[PathBuf]) -> Preview {
        let (engine, paths) = (self.engine, &self.engine.paths);
        let mut preview = self.plan.preview(paths);
        preview.files.extend(self.relink().map(|relink| relink.preview(paths)));
        preview.files.extend(self.own_files().iter().map(|(path, why)| PreviewedFile::without_diff(paths, path, why)));
        if self.is_complete {
            let others = [paths.config_file()].into_iter().chain(other_data.to_vec()).filter(|path| path.exists());
            let left: Vec<_> =
                [engine.store.folder.clone()].into_iter().chain(others).map(|path| paths.abbreviate(&path)).collect();
            preview.notes.push("Every tab is reset, and a Dotbar that is still running stops painting.".to_owned());
            preview.notes.push(format!(
                "Your data is left in {}.",
                text::listed(&left.iter().map(String::as_str).collect::<Vec<_>>())
            ));
        }
        preview
    }

    /// Returns what could not be done to a tab.
    pub fn apply(mut self) -> Result<Vec<String>> {
        let home = &self.engine.paths.home;
        let _turn = take_turn_if_unchanged(self.engine, &self.plan.recorded)?;
        self.plan.write(home)?;
        self.relink().map_or(Ok(()), |relink| relink.apply(&self.engine.paths))?;
        if self.engine.paths.data().exists() {
            self.manifest_after().save(home)?;
        }
        let unreset =
            if self.is_complete && self.plan.failures.is_empty() { self.remove_dotbar()? } else { Vec::new() };
        let failures = [self.plan.left_to_the_user(&self.engine.paths), self.plan.failures].concat();
        if failures.is_empty() { Ok(unreset) } else { Err(refusal!("{}", failures.join("; "))) }
    }

    fn manifest_after(&self) -> Manifest {
        let mut manifest = Manifest { home: Some(self.engine.paths.home.clone()), ..self.engine.manifest.clone() };
        for &agent in &self.agents {
            if manifest.connections.extract_if(.., |connected| connected.agent == agent.name()).count() > 0 {
                let parts = chosen_parts(self.engine, &self.plan.recorded, agent, &Default::default());
                manifest.parts.insert(agent.name().to_owned(), parts);
                manifest.disconnected.extend((!self.is_complete).then(|| agent.name().to_owned()));
            }
        }
        manifest
    }

    fn remove_dotbar(&self) -> Result<Vec<String>> {
        let engine = self.engine;
        self.own_files().iter().try_for_each(|(path, _)| files::remove(path))?;
        for folder in [files::folder_of(&engine.paths.program()), &engine.paths.data()] {
            std::fs::remove_dir(folder).ok();
        }
        files::replace_quickly(&engine.store.uninstalled_marker(), b"")?;
        Ok(crate::tabs::release_all(engine).iter().map(ToString::to_string).collect())
    }
}
