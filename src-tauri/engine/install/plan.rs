//! Changes to the user's files, worked out before any is made.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::json_edit::Settings;
use super::json_text::Fault;
use super::manifest::{Entry, Ledger};
use super::{Edit, Wire};
use crate::paths::Paths;
use crate::{Error, Result, files, refusal, secrets, text};

const SETTINGS_LIMIT: u64 = 16 * files::MIB;
/// In every file that is ours alone.
const SIGNATURE: &str = "Added by Dotbar";

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Preview {
    pub agents: Vec<String>,
    pub files: Vec<PreviewedFile>,
    pub notes: Vec<String>,
    /// A profile that suits this machine and is not yet in force.
    pub offered_profile: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct PreviewedFile {
    pub path: String,
    pub reasons: Vec<String>,
    /// Lines that start with `+` or `-`.
    pub diff: Vec<String>,
}

struct Change {
    path: PathBuf,
    before: Option<String>,
    /// `None` deletes the file.
    after: Option<String>,
    reasons: Vec<&'static str>,
    shows_diff: bool,
}

pub(super) struct Plan {
    pub ledger: Ledger,
    pub notes: Vec<String>,
    changes: Vec<Change>,
    /// Folders that we made, to be removed if they end up empty.
    spare_folders: Vec<PathBuf>,
}

fn read(path: &Path) -> Result<Option<String>> {
    files::read_text(path, SETTINGS_LIMIT)
}

fn unreadable(path: &Path) -> impl Fn(Fault) -> Error {
    move |fault| refusal!("cannot use {}, {fault}; mend it and try again (nothing was changed)", path.display())
}

/// A JSON settings file as its agent would read it; null if there is none.
pub fn read_settings(path: &Path) -> Result<serde_json::Value> {
    let settings = Settings::new(&read(path)?.unwrap_or_default()).and_then(|settings| settings.value(&[]));
    Ok(settings.map_err(unreadable(path))?.unwrap_or_default())
}

fn missing_from(path: &Path) -> Vec<PathBuf> {
    path.ancestors().take_while(|path| !path.exists()).map(Path::to_owned).collect()
}

impl Plan {
    pub fn new(home: &Path) -> Self {
        Self { ledger: Ledger::read(home), notes: Vec::new(), changes: Vec::new(), spare_folders: Vec::new() }
    }

    pub fn change(
        &mut self,
        path: &Path,
        before: Option<String>,
        after: Option<String>,
        reasons: Vec<&'static str>,
        shows_diff: bool,
    ) {
        if before != after && self.planned(path).is_none() {
            self.changes.push(Change { path: path.to_owned(), before, after, reasons, shows_diff });
        }
    }

    /// The index of the change to this file. Two settings folders may link to one.
    fn planned(&self, path: &Path) -> Option<usize> {
        let real = path.canonicalize().ok()?;
        self.changes.iter().position(|change| change.path.canonicalize().is_ok_and(|theirs| theirs == real))
    }

    fn entry(&mut self, agent: &str, path: &Path) -> &mut Entry {
        self.ledger.0.entry(path.to_owned()).or_insert_with(|| Entry {
            agent: agent.to_owned(),
            created: missing_from(path),
            ..Entry::default()
        })
    }

    fn edited(
        path: &Path,
        before: Option<&str>,
        edits: &[Edit],
        entry: &mut Entry,
    ) -> Result<(String, Vec<&'static str>)> {
        let mut settings = Settings::new(before.unwrap_or_default()).map_err(unreadable(path))?;
        let reasons = settings.apply(edits, &mut entry.undo).map_err(unreadable(path))?;
        Ok((settings.text(), reasons))
    }

    pub fn wire(&mut self, agent: &str, wire: &Wire) -> Result<()> {
        let before = read(wire.path())?;
        match wire {
            Wire::Json { path, edits } => {
                let (after, reasons) = Self::edited(path, before.as_deref(), edits, self.entry(agent, path))?;
                self.change(path, before, Some(after), reasons, true);
            }
            Wire::Toml { path, edit } => {
                if let Some((after, undo)) =
                    edit.apply(before.as_deref().unwrap_or_default()).map_err(unreadable(path))?
                {
                    self.entry(agent, path).toml_undo = Some(undo);
                    self.change(path, before, Some(after), vec![edit.why], true);
                }
            }
            Wire::File { path, .. } if before.as_ref().is_some_and(|before| !self.is_ours(path, before)) => {
                self.notes.push(format!("{} is not as Dotbar wrote it, so it is left alone.", path.display()));
            }
            Wire::File { path, text, why } => {
                self.entry(agent, path).written = Some(text::hash(text.bytes()));
                self.change(path, before, Some(text.clone()), vec![why], false);
            }
        }
        Ok(())
    }

    fn is_ours(&self, path: &Path, contents: &str) -> bool {
        let written = self.ledger.0.get(path).and_then(|entry| entry.written);
        written.map_or_else(|| contents.contains(SIGNATURE), |hash| hash == text::hash(contents.bytes()))
    }

    /// `is_settings` is false for a file that is ours alone.
    pub fn unwire(&mut self, path: &Path, is_settings: bool) -> Result<()> {
        let was_recorded = self.ledger.0.contains_key(path);
        let before = match read(path) {
            Err(error) if !was_recorded => {
                self.notes.push(format!("A file with no record of a change by Dotbar is skipped: {error}."));
                return Ok(());
            }
            read => read?,
        };
        let is_ours = before.as_ref().is_some_and(|before| self.is_ours(path, before));
        let mut entry = self.ledger.0.remove(path).unwrap_or_default();
        self.spare_folders.extend(entry.created.iter().filter(|created| *created != path).cloned());
        match &before {
            Some(text) if is_settings && (was_recorded || text.contains(super::PROGRAM_UNDER_HOME)) => {
                // Each name of a linked file has its own undo, which goes on from where the last one left off.
                let planned = self.planned(path);
                let Some(text) = planned.map_or(Some(text), |index| self.changes[index].after.as_ref()) else {
                    return Ok(());
                };
                let after = match &entry.toml_undo {
                    Some(undo) => undo.revert(text).map_err(unreadable(path))?,
                    None => Self::edited(path, Some(text), &[], &mut entry)?.0,
                };
                let after = Some(after).filter(|after| !after.is_empty() || entry.created.is_empty());
                match planned {
                    Some(index) => self.changes[index].after = after,
                    None => self.change(path, before, after, vec!["Take out what Dotbar put in."], true),
                }
            }
            Some(_) if !is_settings && is_ours => {
                self.change(path, before, None, vec!["Remove this file of Dotbar's."], false)
            }
            Some(_) if !is_settings && was_recorded => {
                self.notes.push(format!("{} was changed since, so it is left.", path.display()))
            }
            _ => {}
        }
        Ok(())
    }

    /// The files that we have changed for this agent, and whether each is a settings file.
    pub fn recorded(&self, agent: &str) -> Vec<(PathBuf, bool)> {
        self.ledger
            .0
            .iter()
            .filter(|(_, entry)| entry.agent == agent)
            .map(|(path, entry)| (path.clone(), entry.written.is_none()))
            .collect()
    }

    pub fn preview(&self, paths: &Paths) -> Preview {
        let file = |change: &Change| PreviewedFile {
            path: paths.abbreviate(&change.path),
            reasons: change.reasons.iter().map(|&why| why.to_owned()).collect(),
            diff: if change.shows_diff {
                diff(change.before.as_deref().unwrap_or_default(), change.after.as_deref().unwrap_or_default())
            } else {
                Vec::new()
            },
        };
        Preview { files: self.changes.iter().map(file).collect(), notes: self.notes.clone(), ..Preview::default() }
    }

    /// The user may have taken a while to answer, and agents write these files too.
    pub fn check_unchanged(&self) -> Result<()> {
        self.changes.iter().try_for_each(|change| match read(&change.path)? == change.before {
            true => Ok(()),
            false => Err(refusal!(
                "{} changed after the preview; run this again (nothing was changed)",
                change.path.display()
            )),
        })
    }

    pub fn write_files(&self) -> Result<()> {
        for Change { path, after, .. } in &self.changes {
            match after {
                Some(text) => files::replace_durably(path, text.as_bytes(), 0o600)?,
                None => files::remove(&files::follow_links(path))?,
            }
        }
        let mut deepest_first = self.spare_folders.clone();
        deepest_first.sort_by(|one, other| other.cmp(one));
        deepest_first.iter().for_each(|folder| drop(std::fs::remove_dir(folder)));
        Ok(())
    }
}

impl Wire {
    pub fn path(&self) -> &Path {
        let (Self::Json { path, .. } | Self::Toml { path, .. } | Self::File { path, .. }) = self;
        path
    }
}

/// A line that only gains or loses its comma is left out. The user's own lines may hold keys, so they are masked.
fn diff(before: &str, after: &str) -> Vec<String> {
    let originals = [before, after].map(|text| text.lines().flat_map(|line| line.split('\r')).collect::<Vec<_>>());
    let [old, new] = originals
        .each_ref()
        .map(|lines| lines.iter().map(|line| line.trim_end().trim_end_matches(',')).collect::<Vec<_>>());
    let diff = similar::TextDiff::from_slices(&old, &new);
    let line = |change: similar::Change<&str>| match (change.old_index(), change.new_index()) {
        (Some(old), None) => Some(('-', originals[0][old])),
        (None, Some(new)) => Some(('+', originals[1][new])),
        _ => None,
    };
    let shown = |(sign, line): (char, &str)| {
        format!("{sign} {}", secrets::mask(&text::printable(&text::shorten(line, 8000).replace('\t', "  "))))
    };
    diff.iter_all_changes().filter_map(line).map(shown).collect()
}
