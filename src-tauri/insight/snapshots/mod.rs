//! Saves the layout of the terminals with the sessions in it, and restores it.

mod attachments;
mod autosave;
mod capture;
mod dir;
mod last_desk;
mod layout;
mod offer;
mod plan;
mod recent;
mod restore;
mod termdeck;

pub use dotbar_engine::terminals::Scope;
use dotbar_engine::terminals::{Feature, names_with};
use dotbar_engine::{Engine, Result, clock, refusal, text};
use serde::Serialize;

pub use autosave::{AutosaveStatus, Autosaver};
use dir::SnapshotDir;
pub use last_desk::LastDesk;
use layout::Layout;
pub use plan::{Outcome, Plan, PlannedPane};
pub use restore::{plan, restore};

#[derive(Clone, Debug, PartialEq, Serialize, ts_rs::TS)]
pub struct Summary {
    pub name: String,
    pub saved_ms: i64,
    pub automatic: bool,
    pub windows: usize,
    pub tabs: usize,
    pub sessions: usize,
    /// Why it cannot be read; from [`save`], what it lacks.
    pub problem: Option<String>,
}

#[derive(Serialize)]
pub struct Saved {
    #[serde(flatten)]
    pub summary: Summary,
    /// What had this name, and is now its backup.
    pub replaced: Option<Summary>,
}

fn summary(name: &str, saved_ms: i64, layout: Result<Layout>) -> Summary {
    let problem = layout.as_ref().err().map(|error| text::printable(&error.to_string()));
    let layout = layout.unwrap_or_default();
    Summary {
        name: name.to_owned(),
        saved_ms,
        automatic: dir::is_automatic(name),
        windows: layout.windows.len(),
        tabs: layout.tabs().count(),
        sessions: layout.sessions().count(),
        problem,
    }
}

/// Where the snapshots are.
pub fn folder(engine: &Engine) -> std::path::PathBuf {
    termdeck::folder(&engine.paths)
}

/// Lists the snapshots, newest first.
pub fn list(engine: &Engine) -> Vec<Summary> {
    let dir = SnapshotDir::of(engine);
    dir.names().iter().map(|(name, saved_ms)| summary(name, *saved_ms, dir.read(name))).collect()
}

/// A snapshot of the same name stays as the backup, unless it holds this very layout.
pub fn save(engine: &Engine, name: &str, scope: Scope) -> Result<Saved> {
    dir::check_new_name(name)?;
    let (mut layout, problem) = capture::asked(engine, scope)?;
    if layout.windows.is_empty() {
        return Err(refusal!(
            "nothing to save: no agent runs, and no window of {} was found",
            names_with(Feature::Layout)
        ));
    }
    let dir = SnapshotDir::of(engine);
    let old = dir.read(name);
    if let Ok(old) = &old {
        layout.inherit(old);
    }
    let replaced = dir.saved_ms(name).filter(|_| !dir.holds(name, &layout)).map(|ms| summary(name, ms, old));
    if replaced.is_some() {
        dir.back_up(name)?;
    }
    dir.write(name, &layout)?;
    Ok(Saved { summary: Summary { problem, ..summary(name, clock::now().ms, Ok(layout)) }, replaced })
}

/// The file stays, as `NAME.json.bak`.
pub fn delete(engine: &Engine, name: &str) -> Result<()> {
    if name == dir::LAST_DESK {
        dismiss(engine)?;
    }
    SnapshotDir::of(engine).delete(name)
}

/// Ends the offer of the last desk, if there is one.
pub fn dismiss(engine: &Engine) -> Result<()> {
    notice_restart(engine);
    offer::end(engine)
}

/// Returns what an [`Autosaver`] would tell, for a process that has none.
pub fn autosave_status(engine: &Engine) -> AutosaveStatus {
    if !engine.config.snapshots.autosave {
        return AutosaveStatus::default();
    }
    notice_restart(engine);
    AutosaveStatus { offer: offer::review(engine), problem: autosave::problem(engine) }
}

/// Says how autosave could save more than it does.
pub fn advice(engine: &Engine) -> Option<String> {
    (engine.config.snapshots.autosave && capture::lacks_consent(engine)).then(|| {
        let terminal = names_with(Feature::FrontConsent);
        format!(
            "Autosave keeps {terminal}'s sessions one to a tab; for windows and splits, set front.ask_iterm = \"yes\""
        )
    })
}

/// After a reboot a command may come before any autosaver, so it looks for itself. A failure is only logged.
fn notice_restart(engine: &Engine) {
    if engine.config.snapshots.autosave
        && let Err(error) = last_desk::keep(engine, None)
    {
        engine.store.log(&format!("last desk: {error}"));
    }
}
