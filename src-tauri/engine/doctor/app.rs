//! How `status selftest` has the running app check itself. It starts the app a second time, which tells the first.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use crate::process::{self, Kernel, ProcessId, Table};
use crate::{Engine, Result, child, clock, files, refusal};

pub const VERB: &str = "check-app";
const PATIENCE: Duration = Duration::from_secs(60);

fn process_path(engine: &Engine) -> PathBuf {
    engine.store.folder.join("app/process.json")
}

fn checks_path(engine: &Engine) -> PathBuf {
    engine.store.folder.join("app/checks.json")
}

/// The app calls this once it has started.
pub fn announce(engine: &Engine) -> Result<()> {
    files::replace_json(&process_path(engine), &Kernel.process(process::own_pid()).unwrap_or_default().id)
}

pub fn hand_in(engine: &Engine, checks: &[(&str, bool)]) -> Result<()> {
    files::replace_json(&checks_path(engine), &checks)
}

/// Returns the program of the app that runs. With `is_starting` it waits for one.
pub fn running(engine: &Engine, is_starting: bool) -> Option<PathBuf> {
    let look = || Kernel.executable(files::read_json::<ProcessId>(&process_path(engine))?.alive()?.id.pid);
    clock::wait_for(if is_starting { PATIENCE } else { Duration::ZERO }, look)
}

/// Returns each check's name, and whether it passed.
pub fn ask(engine: &Engine, program: PathBuf) -> Result<Vec<(String, bool)>> {
    files::remove(&checks_path(engine))?;
    child::run(Command::new(program).arg(VERB), PATIENCE)?;
    clock::wait_for(PATIENCE, || files::read_json(&checks_path(engine)))
        .ok_or_else(|| refusal!("the app did not answer"))
}
