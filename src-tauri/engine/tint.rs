//! Colours that only a terminal's server can set. A server may hang, so the caller never waits for one.
//!
//! A worker reads the records when its turn comes, so the last state wins. For each server one worker runs and one
//! waits. A third would have nothing to add, so none is started.

use std::collections::BTreeMap;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::files::Lock;
use crate::process::{self, Tty};
use crate::store::Store;
use crate::terminals::{Identity, Tinting, outermost};
use crate::{Doing, Result, refusal, text};

/// This is longer than the worker ahead can take with a server that has hung.
const TURN_WAIT: Duration = Duration::from_secs(20);
/// One healing covers every tab of a server, so a sweep over fifty tabs needs no second one.
const HEALING_LASTS: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Tinter {
    /// Whether a worker is a thread. Otherwise it is `status tint`, which outlives a hook or a command.
    pub uses_threads: bool,
    /// When each server was last asked to heal.
    healed: Mutex<BTreeMap<String, Instant>>,
}

fn lock_path(store: &Store, server: &str, ending: &str) -> PathBuf {
    store.lock_path(&format!("server-{:08x}.{ending}", text::hash(server.bytes())))
}

impl Tinter {
    /// Brings the server's colours up to the saved records. With `heal`, it also sets those that it believes are right.
    pub fn request(&self, store: &Store, terminal: &Identity, has_changed: bool, heal: bool) {
        if !has_changed && !heal {
            return;
        }
        let Some(server) = terminal.terminal().server() else { return };
        if heal {
            let mut healed = self.healed.lock();
            if !has_changed && healed.get(&server).is_some_and(|at| at.elapsed() < HEALING_LASTS) {
                return;
            }
            healed.insert(server.clone(), Instant::now());
        }
        let started = Lock::take(&lock_path(store, &server, "queue"), Duration::ZERO)
            .and_then(|place| place.map_or(Ok(()), |place| self.start(store, terminal, place, heal)));
        if let Err(error) = started {
            store.log(&format!("tint: {error}"));
        }
    }

    fn start(&self, store: &Store, terminal: &Identity, place: Lock, heal: bool) -> Result<()> {
        if self.uses_threads {
            let (store, terminal) = (store.clone(), terminal.clone());
            let thread = std::thread::Builder::new().spawn(move || work(&store, &terminal, Some(place), heal));
            return thread.map(drop).doing("start", Path::new("a thread"));
        }
        let program = process::status_program()?;
        let mut command = Command::new(&program);
        command.arg("tint").arg(serde_json::json!(terminal).to_string()).args(heal.then_some("--heal"));
        command.stdin(place.hand_over().doing("run", &program)?);
        // The child shares no pipe and no process group with us, so the agent has nothing to wait for.
        command.stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn().map(drop).doing("run", &program)
    }
}

/// Colours the server's tabs now, which may take seconds. `place` is this worker's place in the server's queue.
pub fn work(store: &Store, terminal: &Identity, place: Option<Lock>, heal: bool) {
    let terminal = terminal.terminal();
    let Some(server) = terminal.server() else { return };
    let claim = |tty: Tty| {
        let record = store.read(&tty).record()?;
        let tint = record.dotbar.as_ref()?.tint?;
        let owner = record.living_owner().filter(|owner| owner.tty == Some(tty))?;
        Some((outermost(&owner).tty?, tint))
    };
    let tinted = Lock::take(&lock_path(store, &server, "lock"), TURN_WAIT).and_then(|turn| {
        let _turn = turn.ok_or_else(|| refusal!("{server} is not answering"))?;
        drop(place);
        let wanted: Vec<_> = store.ttys().into_iter().filter_map(claim).collect();
        terminal.tint(&Tinting { wanted: &wanted, memory: &lock_path(store, &server, "tabs"), heal })
    });
    if let Err(error) = tinted {
        store.log(&format!("tint: {error}"));
    }
}
