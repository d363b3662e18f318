//! Changes to the user's files, worked out before any is made.

use std::path::{Path, PathBuf};

use super::ledger::{Ledger, LedgerEntry};
use super::preview::{changed_lines, unified_diff};
use super::{Preview, PreviewedFile};
use crate::agents::wiring::{OWN_HOOKS, SIGNATURE, Wire};
use crate::edit::{self, JsonUndo, edited_json, hooked_events, toml_hooks, unreadable};
use crate::paths::{PROGRAM_UNDER_HOME, Paths};
use crate::{Engine, Result, files, swap, text};

const READ_ONLY: &str = "This is read-only. Make these changes where it comes from, keeping your own value wherever one is masked, then run this again.";

#[derive(Clone, Default)]
struct FileChange {
    /// The path by which the agent names the file.
    path: PathBuf,
    /// Where the file really is. Two settings folders may link to one.
    place: PathBuf,
    before: Option<String>,
    /// `None` deletes the file.
    after: Option<String>,
    reasons: Vec<&'static str>,
    /// The file is the user's, so the changed lines are shown.
    is_settings: bool,
    /// The file is read-only, so the user is shown the change to make.
    is_by_hand: bool,
    /// The file that gets the hooks which this change may take out.
    waits_for: Option<PathBuf>,
    has_failed: bool,
}

impl FileChange {
    /// Deleting a link takes only the link away, since what it points to is the user's.
    fn place_now(&self) -> PathBuf {
        if self.after.is_none() && self.path.is_symlink() { self.path.clone() } else { files::real_path(&self.path) }
    }

    fn is_for(&self, path: &Path) -> bool {
        self.path == path || self.place == files::real_path(path)
    }
}

#[derive(Clone, Default)]
pub(super) struct Plan {
    /// The ledger as it was read, and as it will be.
    pub recorded: Ledger,
    ledger: Ledger,
    pub notes: Vec<String>,
    /// Why a part of the job cannot be done. The rest goes ahead.
    pub failures: Vec<String>,
    /// A line for each file of ours that should go, but stays because the user has changed it.
    pub kept: Vec<String>,
    steps: Vec<FileChange>,
    /// Folders that we made, to be removed if they end up empty.
    spare_folders: Vec<PathBuf>,
}

impl Plan {
    pub fn new(engine: &Engine) -> Result<Self> {
        let recorded = Ledger::read(engine)?;
        Ok(Self { ledger: recorded.clone(), recorded, ..Self::default() })
    }

    /// Plans all of a part, or else none of it. Returns whether it could.
    pub fn attempt(&mut self, part: impl FnOnce(&mut Self) -> Result<()>) -> bool {
        let mut attempt = self.clone();
        let outcome = part(&mut attempt);
        match &outcome {
            Ok(()) => *self = attempt,
            Err(error) => self.failures.push(error.to_string()),
        }
        outcome.is_ok()
    }

    fn add(&mut self, change: FileChange) {
        let place = change.place_now();
        if change.before != change.after && self.steps.iter().all(|step| step.place != place) {
            self.steps.push(FileChange { is_by_hand: !files::can_replace(&place), place, ..change });
        }
    }

    /// The ledger is left as it is.
    pub fn edit_settings(&mut self, path: PathBuf, before: Option<String>, after: Option<String>, why: &'static str) {
        self.add(FileChange { path, before, after, reasons: vec![why], is_settings: true, ..FileChange::default() });
    }

    /// Whether this file needs a change that it does not get.
    pub fn leaves(&self, path: &Path) -> bool {
        self.steps.iter().any(|step| (step.is_by_hand || step.has_failed) && step.is_for(path))
    }

    /// A complaint for each read-only file that needs a change.
    pub fn left_to_the_user(&self, paths: &Paths) -> Vec<String> {
        let names = self.steps.iter().filter(|step| step.is_by_hand).map(|step| paths.abbreviate(&step.path));
        names.map(|name| format!("{name} is read-only; make the changes shown, then run this again")).collect()
    }

    /// The file's entry in the ledger, with a note of the file and the folders that we are about to create.
    fn entry(&mut self, agent: &str, path: &Path) -> &mut LedgerEntry {
        let entry = self.ledger.0.entry(path.to_owned()).or_default();
        entry.agent = agent.to_owned();
        for missing in files::follow_links(path).ancestors().take_while(|path| !path.exists()) {
            if !entry.created.iter().any(|created| created == missing) {
                entry.created.push(missing.to_owned());
            }
        }
        entry
    }

    /// A file that has our hooks but no record was wired by hand or on another machine, so our other entries in it are
    /// ours too.
    pub fn adopt(&mut self, agent: &str, wires: &[Wire]) {
        for wire in wires {
            let Wire::Json { path, edits } = wire else { continue };
            let (place, mut undo) = (files::real_path(path), Vec::new());
            if self.ledger.0.keys().all(|known| files::real_path(known) != place)
                && edit::read_json(path).is_ok_and(|settings| !hooked_events(&settings, OWN_HOOKS).is_empty())
                && edited_json("{}", edits, OWN_HOOKS, &mut undo).is_ok()
            {
                self.entry(agent, path).undo = undo;
            }
        }
    }

    /// Plans the wires of one folder. Hooks that move leave their old file only once the new one has them.
    pub fn wire_all(&mut self, agent: &str, wires: &[Wire]) -> Result<()> {
        wires.iter().try_for_each(|wire| self.wire(agent, wire))?;
        let hooked = wires.iter().find(|wire| wire.has_hooks()).map(Wire::path);
        for wire in wires.iter().filter(|wire| wire.is_settings() && !wire.has_hooks()) {
            let its_steps = self.steps.iter_mut().filter(|step| step.is_for(wire.path()));
            its_steps.for_each(|step| step.waits_for = hooked.map(Path::to_owned));
        }
        Ok(())
    }

    fn wire(&mut self, agent: &str, wire: &Wire) -> Result<()> {
        let path = wire.path();
        let before = edit::read(path)?;
        let text = before.as_deref().unwrap_or_default();
        let (after, reasons) = match wire {
            Wire::Json { edits, .. } if edits.is_empty() => return self.unwire(path, true),
            Wire::Json { edits, .. } => {
                edited_json(text, edits, OWN_HOOKS, &mut self.entry(agent, path).undo).map_err(unreadable(path))?
            }
            Wire::Toml { edit, hooks, .. } => {
                let (entry, mut reasons) = (self.entry(agent, path), Vec::new());
                let mut text = text.to_owned();
                if let Some((edited, undo)) = edit.apply(&text).map_err(unreadable(path))? {
                    (text, entry.toml_undo) = (edited, Some(undo));
                    reasons.push(edit.why);
                }
                let hooked = toml_hooks::apply(&text, hooks, OWN_HOOKS).map_err(unreadable(path))?;
                if hooked != text {
                    reasons.push(hooks.first().map_or("Take out Dotbar's hooks.", |hook| hook.why));
                }
                (hooked, reasons)
            }
            Wire::File { .. } if before.is_some() && !self.is_ours(path, text) => {
                self.notes.push(format!("{} is not as Dotbar wrote it, so it is left alone.", path.display()));
                return Ok(());
            }
            Wire::File { text, why, .. } => {
                self.entry(agent, path).written = Some(text::hash(text.bytes()));
                (text.clone(), vec![*why])
            }
        };
        let (path, is_settings) = (path.to_owned(), wire.is_settings());
        self.add(FileChange { path, before, after: Some(after), reasons, is_settings, ..FileChange::default() });
        Ok(())
    }

    fn is_ours(&self, path: &Path, contents: &str) -> bool {
        let written = self.ledger.0.get(path).and_then(|entry| entry.written);
        written.map_or_else(|| contents.contains(SIGNATURE), |hash| hash == text::hash(contents.bytes()))
    }

    /// `is_settings` is false for a file that is ours alone.
    pub fn unwire(&mut self, path: &Path, is_settings: bool) -> Result<()> {
        let was_recorded = self.ledger.0.contains_key(path);
        let before = match edit::read(path) {
            Err(error) if !was_recorded => {
                self.notes.push(format!("A file with no record of a change by Dotbar is skipped: {error}."));
                return Ok(());
            }
            read => read?,
        };
        let is_ours = before.as_ref().is_some_and(|before| self.is_ours(path, before));
        let entry = self.ledger.0.remove(path).unwrap_or_default();
        self.spare_folders.extend(entry.created.iter().cloned());
        match before {
            Some(text) if is_settings && (was_recorded || text.contains(PROGRAM_UNDER_HOME)) => {
                self.undo_edits(path, text, entry)?
            }
            Some(_) if !is_settings && is_ours => {
                let reasons = vec!["Remove this file of Dotbar's."];
                self.add(FileChange { path: path.to_owned(), before, reasons, ..FileChange::default() })
            }
            Some(_) if !is_settings && was_recorded => {
                self.kept.push(format!("{} was changed since, so it is left", path.display()))
            }
            _ => {}
        }
        Ok(())
    }

    /// Plans to take our entries out of a settings file, and to delete the file if we made it and nothing else is in it.
    fn undo_edits(&mut self, path: &Path, before: String, mut entry: LedgerEntry) -> Result<()> {
        // A file that the user has moved and linked is theirs now, even if we made it.
        let target = files::follow_links(path);
        let may_delete = entry.created.contains(&target) && !entry.created.iter().any(|made| made.is_symlink());
        if !entry.created.is_empty() && !may_delete {
            // It keeps its braces, since an empty file is not JSON.
            entry.undo.retain(|step| !matches!(step, JsonUndo::Began(_)));
        }
        // Each name of a linked file has its own undo, which goes on from where the last one left off.
        let place = files::real_path(path);
        let earlier = self.steps.iter().position(|step| step.place == place).map(|index| self.steps.remove(index));
        let so_far = earlier.map_or(Some(before.clone()), |step| step.after);
        let (may_delete, text) = (may_delete || so_far.is_none(), so_far.unwrap_or_default());
        let after = if path.extension().is_some_and(|extension| extension == "toml") {
            let unhooked = toml_hooks::apply(&text, &[], OWN_HOOKS);
            unhooked.and_then(|text| entry.toml_undo.map_or(Ok(text.clone()), |undo| undo.revert(&text)))
        } else {
            edited_json(&text, &[], OWN_HOOKS, &mut entry.undo).map(|(text, _)| text)
        };
        let after = after.map_err(unreadable(path))?;
        let (path, after) =
            if after.is_empty() && may_delete { (target, None) } else { (path.to_owned(), Some(after)) };
        self.edit_settings(path, Some(before), after, "Take out what Dotbar put in.");
        Ok(())
    }

    /// The files that we have changed for this agent, and whether each is a settings file.
    pub fn files_of(&self, agent: &str) -> Vec<(PathBuf, bool)> {
        let entries = self.ledger.0.iter().filter(|(_, entry)| entry.agent == agent);
        entries.map(|(path, entry)| (path.clone(), entry.written.is_none())).collect()
    }

    pub fn preview(&self, paths: &Paths) -> Preview {
        let mut preview = Preview { notes: self.notes.clone(), ..Preview::default() };
        preview.notes.extend(self.failures.iter().map(|failure| format!("Skipped: {failure}.")));
        preview.notes.extend(self.kept.iter().map(|kept| format!("{kept}.")));
        for change @ FileChange { is_by_hand, .. } in &self.steps {
            let [before, after] = [&change.before, &change.after].map(|text| text.as_deref().unwrap_or_default());
            let reasons = is_by_hand.then_some(&READ_ONLY).into_iter().chain(&change.reasons);
            let (list, diff) = match is_by_hand {
                true => (&mut preview.by_hand, unified_diff(before, after)),
                false if change.is_settings => (&mut preview.files, changed_lines(before, after)),
                false => (&mut preview.files, Vec::new()),
            };
            let reasons = reasons.map(|&why| why.to_owned()).collect();
            list.push(PreviewedFile { path: paths.abbreviate(&change.path), reasons, diff });
        }
        preview
    }

    /// Makes each change that can be made, and adds the others to `failures`.
    pub fn write(&mut self, home: &Path) -> Result<()> {
        // The ledger goes first, so that a failure part-way can still be undone.
        let mut both = self.recorded.clone();
        both.0.extend(self.ledger_after().0);
        both.save(home)?;
        self.steps.sort_by_key(|step| (step.is_by_hand, step.waits_for.is_some()));
        for index in 0..self.steps.partition_point(|step| !step.is_by_hand) {
            let change @ FileChange { place, waits_for, .. } = &self.steps[index];
            if waits_for.as_ref().is_some_and(|path| self.has_failed(path)) {
                self.steps[index].has_failed = true;
                continue;
            }
            let [before, after] = [&change.before, &change.after].map(|text| text.as_ref().map(String::as_bytes));
            let is_as_planned = change.place_now() == *place && files::can_replace(place);
            let written =
                if is_as_planned { swap::change(place, before, after) } else { Err(swap::changed(&change.path)) };
            self.steps[index].has_failed = written.is_err();
            self.failures.extend(written.err().map(|error| error.to_string()));
        }
        self.spare_folders.sort_by(|one, other| other.cmp(one));
        self.spare_folders.iter().for_each(|folder| drop(std::fs::remove_dir(folder)));
        self.ledger_after().save(home)
    }

    fn has_failed(&self, path: &Path) -> bool {
        self.steps.iter().any(|step| step.has_failed && step.is_for(path))
    }

    /// The ledger once the plan is carried out.
    ///
    /// A file that is left keeps the entry that it had. If the user is to edit it, it may come to hold what was shown
    /// or stay as it is, so its entry undoes both.
    pub fn ledger_after(&self) -> Ledger {
        let mut after = self.recorded.clone();
        after.0.retain(|path, _| self.leaves(path));
        for (path, entry) in &self.ledger.0 {
            if !self.leaves(path) || (entry.written.is_none() && !self.has_failed(path)) {
                let (mut entry, earlier) = (entry.clone(), after.0.remove(path).unwrap_or_default().undo);
                let dropped: Vec<_> = earlier.into_iter().filter(|step| !entry.undo.contains(step)).collect();
                entry.undo.extend(dropped);
                after.0.insert(path.clone(), entry);
            }
        }
        after
    }
}
