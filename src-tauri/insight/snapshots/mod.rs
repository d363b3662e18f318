//! Saving a desk, and getting it back.

mod autosave;
mod capture;
mod desk;
mod format;
mod good_desk;
mod last_desk;
mod offer;
mod plan;
mod restore;
mod shelf;

pub use dotbar_engine::terminals::Scope;
use dotbar_engine::terminals::{Feature, names_with};
use dotbar_engine::{Engine, Result, clock, refusal, text};
use serde::Serialize;

use crate::running;
pub use autosave::{Autosaver, Standing};
use desk::Desk;
pub use last_desk::LastDesk;
pub use plan::{Outcome, Plan, PlannedPane};
pub use restore::{plan, restore};
use shelf::Shelf;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Summary {
    pub name: String,
    #[cfg_attr(feature = "ts", ts(type = "number"))]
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

fn summary(name: &str, saved_ms: i64, desk: Result<Desk>) -> Summary {
    let problem = desk.as_ref().err().map(|error| text::printable(&error.to_string()));
    let desk = desk.unwrap_or_default();
    Summary {
        name: name.to_owned(),
        saved_ms,
        automatic: shelf::is_automatic(name),
        windows: desk.windows.len(),
        tabs: desk.tabs().count(),
        sessions: desk.sessions().count(),
        problem,
    }
}

/// Newest first.
pub fn list(engine: &Engine) -> Vec<Summary> {
    let shelf = Shelf::of(engine);
    shelf.names().iter().map(|(name, saved_ms)| summary(name, *saved_ms, shelf.read(name))).collect()
}

/// A snapshot of the same name stays as the backup, unless it holds this very desk.
pub fn save(engine: &Engine, name: &str, scope: Scope) -> Result<Saved> {
    shelf::check_new_name(name)?;
    let (mut desk, problem) = capture::asked(engine, scope, &capture::sessions(engine, &running::all(engine)))?;
    if desk.windows.is_empty() {
        return Err(refusal!(
            "nothing to save: no agent runs, and no window of {} was found",
            names_with(Feature::Layout)
        ));
    }
    let shelf = Shelf::of(engine);
    let old = shelf.read(name);
    if let Ok(old) = &old {
        desk.inherit(old);
    }
    let replaced = shelf.saved_ms(name).filter(|_| !shelf.holds(name, &desk)).map(|ms| summary(name, ms, old));
    if replaced.is_some() {
        shelf.back_up(name)?;
    }
    shelf.write(name, &desk)?;
    Ok(Saved { summary: Summary { problem, ..summary(name, clock::now().ms, Ok(desk)) }, replaced })
}

/// The file stays, as `NAME.json.bak`.
pub fn delete(engine: &Engine, name: &str) -> Result<()> {
    if name == shelf::LAST_DESK {
        dismiss(engine)?;
    }
    Shelf::of(engine).delete(name)
}

/// Ends the offer of the last desk, if there is one.
pub fn dismiss(engine: &Engine) -> Result<()> {
    notice_restart(engine);
    offer::end(engine)
}

/// What an [`Autosaver`] would tell, for a process that has none.
pub fn standing(engine: &Engine) -> Standing {
    if !engine.config.snapshots.autosave {
        return Standing::default();
    }
    notice_restart(engine);
    Standing { offer: offer::review(engine), problem: autosave::problem(engine) }
}

/// How autosave could save more than it does.
pub fn advice(engine: &Engine) -> Option<String> {
    (engine.config.snapshots.autosave && capture::lacks_consent(engine)).then(|| {
        let terminal = names_with(Feature::FrontConsent);
        format!(
            "Autosave keeps {terminal}'s sessions one to a tab; for windows and splits, set front.ask_iterm = \"yes\""
        )
    })
}

/// After a reboot a command may come before any autosaver. It goes on whatever happens here.
fn notice_restart(engine: &Engine) {
    if engine.config.snapshots.autosave
        && let Err(error) = last_desk::keep(engine, None)
    {
        engine.store.log(&format!("last desk: {error}"));
    }
}
