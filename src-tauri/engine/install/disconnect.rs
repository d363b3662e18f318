//! `status uninstall`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::manifest::Ledger;
use super::plan::Plan;
use super::{Manifest, Options, Preview, PreviewedFile, Site, Wire, known_folders, login, program, uninstalled_marker};
use crate::agents::{self, Agent};
use crate::{Engine, Result, files};

/// Everything that disconnecting will do.
pub struct Disconnection<'a> {
    engine: &'a Engine,
    plan: Plan,
    manifest: Manifest,
    is_complete: bool,
}

impl<'a> Disconnection<'a> {
    /// With no agent named, takes away all of Dotbar but its data. Nothing is written yet.
    pub fn plan(engine: &'a Engine, named: &[&'static dyn Agent]) -> Result<Self> {
        let (mut plan, mut manifest) = (Plan::new(&engine.paths.home), engine.manifest.clone());
        for &agent in if named.is_empty() { agents::ALL } else { named } {
            // Settings copied from another machine hold our hooks with no entry in the ledger.
            let wiring = |folder| {
                agent.wiring(&Site { agent, folder, options: &Options::default(), engine, release: None.into() })
            };
            let usual = known_folders(engine, agent).into_iter().filter(|folder| folder.is_dir()).flat_map(wiring);
            let usual = usual
                .filter(|wire| !matches!(wire, Wire::Toml { .. }))
                .map(|wire| (wire.path().to_owned(), matches!(wire, Wire::Json { .. })));
            let wired: BTreeSet<_> = usual.chain(plan.recorded(agent.name())).collect();
            wired.iter().try_for_each(|(path, is_settings)| plan.unwire(path, *is_settings))?;
            manifest.connections.retain(|connected| connected.agent != agent.name());
        }
        Ok(Self { engine, plan, manifest, is_complete: named.is_empty() })
    }

    fn own_files(&self) -> Vec<(PathBuf, &'static str)> {
        let paths = &self.engine.paths;
        let link = program::is_linked(paths).then(|| (program::link_path(paths), "Remove the link."));
        let mut own = vec![
            (login::path(&paths.home), "Remove the login item."),
            (paths.program(), "Remove the hook program."),
            (Ledger::path(&paths.home), "Remove the list of changes."),
            (Manifest::path(&paths.home), "Remove the record of this installation."),
        ];
        own.retain(|(path, _)| path.exists());
        link.into_iter().chain(own).filter(|_| self.is_complete).collect()
    }

    pub fn preview(&self) -> Preview {
        let (engine, paths) = (self.engine, &self.engine.paths);
        let mut preview = self.plan.preview(paths);
        let own = self.own_files().into_iter();
        preview.files.extend(own.map(|(path, why)| PreviewedFile {
            path: paths.abbreviate(&path),
            reasons: vec![why.to_owned()],
            diff: Vec::new(),
        }));
        if self.is_complete {
            let config = Some(paths.config_file()).filter(|path| path.exists());
            let left: Vec<_> =
                [engine.store.folder.clone()].iter().chain(&config).map(|path| paths.abbreviate(path)).collect();
            preview.notes.push("Every tab is reset, and a Dotbar that is still running stops painting.".to_owned());
            preview.notes.push(format!("Your data is left in {}.", left.join(" and ")));
        }
        preview
    }

    /// Returns what could not be done to a tab.
    pub fn apply(self) -> Result<Vec<String>> {
        let (engine, home) = (self.engine, &self.engine.paths.home);
        self.plan.check_unchanged()?;
        self.plan.write_files()?;
        if !self.is_complete {
            if engine.paths.data().exists() {
                self.plan.ledger.save(home)?;
                self.manifest.save(home)?;
            }
            return Ok(Vec::new());
        }
        self.own_files().iter().try_for_each(|(path, _)| files::remove(path))?;
        for folder in [files::folder_of(&engine.paths.program()), &engine.paths.data()] {
            std::fs::remove_dir(folder).ok();
        }
        files::replace_quickly(&uninstalled_marker(engine), b"")?;
        let failures = engine
            .store
            .ttys()
            .iter()
            .filter_map(|tty| Some(engine.release_for_good(tty).err()?.to_string()))
            .collect();
        engine.tint_changed();
        Ok(failures)
    }
}
