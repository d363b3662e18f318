//! Whether a tab still shows the thread that its last prompt was for.
//!
//! No hook tells of `/new` or `/resume` before the next prompt, and the daemon goes on running a thread that its tab has
//! left. But each thread that a tab opens gets a new lock file, and one that was left loses its own after a minute's rest.

use std::fs;
use std::path::{Path, PathBuf};

use crate::agents::channel::{Possible, Reach};
use crate::agents::codex::{HELPERS, LIVE_THREADS, TERMINAL_THREADS, events, lineage};
use crate::clock;
use crate::process::Process;

/// A thread that still has its lock after resting for this long is in a tab.
const UNLOADING_MS: i64 = 65_000;
/// A thread opens this soon after the key that asks for it, whose time is up to 8 s behind.
const AFTER_KEY_MS: i64 = 12_000;
/// A new tab opens its first thread this soon.
const AFTER_LAUNCH_MS: i64 = 20_000;

pub struct Presence {
    folder: PathBuf,
    rollout: PathBuf,
    thread: String,
    tab: Process,
    prompted_ms: i64,
    /// It is `None` for a thread at work, which stays loaded without a tab.
    rests_since_ms: Option<i64>,
}

/// The names in a folder that were written after this time, with when, oldest first.
fn written_after(folder: &Path, after_ms: i64) -> Vec<(i64, String)> {
    let dated = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| {
        Some((clock::unix_ms(entry.metadata().ok()?.modified().ok()?), entry.file_name().into_string().ok()?))
    });
    let mut written = Vec::from_iter(dated.filter(|&(ms, _)| ms > after_ms));
    written.sort();
    written
}

impl Presence {
    pub fn of(reach: &Reach) -> Self {
        let observed = reach.facts.observed(clock::now().ms);
        Self {
            folder: reach.folder.to_owned(),
            rollout: reach.facts.transcript().into(),
            thread: reach.facts.session_id().to_owned(),
            tab: reach.running.process.clone(),
            prompted_ms: reach.facts.hooks.prompted_ms().unwrap_or(reach.facts.started_ms),
            rests_since_ms: (!observed.activity.is_in_turn()).then_some(observed.since_ms),
        }
    }

    /// For a thread that is known to work, whatever its hooks have said so far.
    pub fn at_work(self) -> Self {
        Self { rests_since_ms: None, ..self }
    }

    /// This is certain, where the rest of [`Self::check`] only suspects.
    pub fn has_left(&self) -> bool {
        let own_lock = self.folder.join(LIVE_THREADS).join(format!("{}.lock", self.thread));
        let opened_ms = clock::modified_ms(&own_lock);
        self.tab.id.alive().is_none() || opened_ms.is_none_or(|ms| ms > self.prompted_ms)
    }

    pub fn check(&self) -> Possible {
        if self.has_left() {
            return Err("Its tab has left this conversation since the last prompt, so go on in the tab.");
        }
        let key_ms = self.tab.tty.as_ref().and_then(|tty| tty.last_input_ms()).unwrap_or(i64::MAX);
        let is_disproved =
            |ms: i64| self.rests_since_ms.is_some_and(|rest| clock::now().ms - rest.max(ms) > UNLOADING_MS);
        if self.switches().into_iter().any(|ms| ms - AFTER_KEY_MS <= key_ms && !is_disproved(ms)) {
            return Err("Its tab may show another conversation by now, so go on in the tab.");
        }
        Ok(())
    }

    /// When any tab that was already running went to another thread, since the prompt.
    fn switches(&self) -> Vec<i64> {
        let mut launches = written_after(&self.folder.join(HELPERS), self.prompted_ms);
        let mut opened = written_after(&self.folder.join(LIVE_THREADS), self.prompted_ms);
        opened.retain(|(ms, name)| {
            if !name.strip_suffix(".lock").is_some_and(|thread| self.fills_a_tab(thread)) {
                return false;
            }
            let launch =
                launches.iter().position(|(launched_ms, _)| (0..AFTER_LAUNCH_MS).contains(&(ms - launched_ms)));
            launch.map(|index| launches.remove(index)).is_none()
        });
        opened.into_iter().map(|(ms, _)| ms).collect()
    }

    /// A subagent's thread does not, and a side conversation opens beside its parent.
    fn fills_a_tab(&self, thread: &str) -> bool {
        self.folder.join(TERMINAL_THREADS).join(thread).exists()
            && lineage::find(&self.rollout, thread).and_then(|rollout| events::side_chats_parent(&rollout)).is_none()
    }
}
