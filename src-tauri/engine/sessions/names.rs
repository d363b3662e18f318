//! Gathers what sessions are named by, and tells those of one name apart.

mod opening;

use std::path::Path;
use std::time::Duration;

use super::Session;
use crate::agents::{Role, Running};
use crate::files::{self, Lock};
use crate::process::{Process, ProcessId};
use crate::status::{Facts, Namesakes};
use crate::{Engine, git};

/// A hook may be waiting. A name that could not be claimed is claimed at the next reading.
const LOCK_WAIT: Duration = Duration::from_millis(30);

pub(super) fn refresh(engine: &Engine, owner: &Running, facts: &mut Facts) {
    if engine.reads_projects && Path::new(facts.cwd()).is_absolute() {
        let repository = git::Repository::around(Path::new(facts.cwd()));
        facts.branch = repository.as_ref().and_then(|found| found.branch(&engine.store)).unwrap_or_default();
        facts.worktree = repository.as_ref().and_then(git::Repository::linked_tree);
        facts.naming.repository = repository.map(|found| found.name()).unwrap_or_default();
    }
    opening::search(engine, owner, facts);
    facts.settle_names();
    // Hooks alone keep a tab's name apart. A process that has no record yet may turn out to own no tab.
    let has_record = facts.begun_ns != 0 || facts.hooks.heard_at.is_some();
    if has_record && owner.role != Role::Daemon && !facts.is_told_apart() {
        claim(engine, vec![(&owner.process, facts)]);
    }
}

/// Gives each session the suffix that it has, or else the next one, the oldest session first.
pub(crate) fn tell_apart<'a>(engine: &Engine, sessions: impl IntoIterator<Item = &'a mut Session>) {
    let sessions = sessions.into_iter().map(|Session { owner, facts, .. }| (&owner.process, facts));
    claim(engine, sessions.collect());
}

/// Every program takes suffixes from one file, so that they agree and no restart changes one.
fn claim(engine: &Engine, mut sessions: Vec<(&Process, &mut Facts)>) {
    let store = &engine.store;
    // It is no `.json`, which in this folder is a tab's record.
    let path = store.tabs_folder().join("names");
    let read = || files::read_json::<Namesakes<ProcessId>>(&path).unwrap_or_default();
    let known = read();
    sessions.retain_mut(|(process, facts)| {
        let suffix = known.suffix(&process.id, &facts.plain_name(), &facts.branch);
        suffix.inspect(|suffix| facts.set_suffix(suffix)).is_none() && !process.suspended && !facts.is_closed()
    });
    if sessions.is_empty() {
        return;
    }
    // Looking at sessions leaves nothing behind where Dotbar has never stored anything.
    let may_store = !engine.manifest.is_blank() || store.tabs_folder().is_dir();
    let lock = match may_store.then(|| Lock::take(&store.lock_path("names.lock"), LOCK_WAIT)) {
        Some(Ok(None)) => return,
        taken => taken.and_then(Result::ok).flatten(),
    };
    let mut names = read();
    names.follow(|id| {
        // An agent that starts itself again as its own child is still one session.
        let earlier = id.alive()?;
        let successor = sessions.iter().find(|(process, _)| process.tty == earlier.tty && !earlier.suspended);
        Some(successor.map_or(earlier.id, |(process, _)| process.id))
    });
    sessions.sort_by_key(|(process, _)| process.id);
    for (process, facts) in sessions {
        facts.set_suffix(&names.claim(process.id, &facts.plain_name(), &facts.branch));
    }
    if lock.is_some() {
        files::replace_json(&path, &names).ok();
    }
}
