//! A launch that is under way.

use std::path::{Path, PathBuf};
use std::time::Duration;

use dotbar_engine::files::{self, Lock};
use dotbar_engine::owners::Tab;
use dotbar_engine::process::{self, Kernel, ProcessId, Table};
use dotbar_engine::sessions::Session;
use dotbar_engine::terminals::layout::NewPane;
use dotbar_engine::{Engine, Result, agents, clock, random, refusal};
use serde::{Deserialize, Serialize};

use super::{Request, command};

/// A pane has this long to open, and its agent as long again to say which session it has.
pub(super) const TIME_TO_START: Duration = Duration::from_secs(60);

#[derive(Clone, Serialize, Deserialize)]
pub struct Reservation {
    pub(super) request: Request,
    /// The caller's PATH, in which the agent may be found when a login shell's fails.
    pub(super) search_path: String,
    boot: String,
    /// The deadline counts from boot, so that no change of the clock moves it.
    until_ns: u64,
    /// The process that is yet to give it to a terminal. If that ends first, as at Ctrl-C, no pane may ever come.
    issuer: Option<ProcessId>,
    /// The process in the pane.
    pub(super) holder: Option<ProcessId>,
    #[serde(skip)]
    pub(super) path: PathBuf,
    #[serde(skip)]
    program: PathBuf,
}

fn folder(engine: &Engine) -> PathBuf {
    engine.store.tabs_folder().join("launches")
}

fn own_process() -> Option<ProcessId> {
    Kernel.process(process::own_pid()).map(|process| process.id)
}

impl Reservation {
    pub(super) fn take_turn(engine: &Engine) -> Result<Lock> {
        Lock::take(&engine.store.lock_path("launch.lock"), Duration::from_secs(10))?
            .ok_or_else(|| refusal!("another launch has hung"; "try again"))
    }

    /// The caller must hold the lock from [`Self::take_turn`]. Reservations that have lapsed are removed.
    pub(super) fn issue(engine: &Engine, request: &Request) -> Result<Self> {
        for path in files::json_files(&folder(engine)) {
            if !Self::read(&path).is_ok_and(|old| old.holds()) {
                files::remove(&path)?;
            }
        }
        let name = u64::from_ne_bytes(random::bytes()?);
        let mut reservation = Self {
            request: Request { agent: command::Program::named(&request.agent)?.name.to_owned(), ..request.clone() },
            search_path: std::env::var("PATH").unwrap_or_default(),
            boot: process::boot_id().to_owned(),
            until_ns: 0,
            issuer: own_process(),
            holder: None,
            path: folder(engine).join(format!("{name:016x}.json")),
            program: process::status_program()?,
        };
        reservation.renew()?;
        Ok(reservation)
    }

    fn renew(&mut self) -> Result<()> {
        let wait = TIME_TO_START + Duration::from_millis(self.request.delay_ms);
        self.until_ns = clock::now().ns.saturating_add(u64::try_from(wait.as_nanos()).unwrap_or(u64::MAX));
        self.write()
    }

    fn write(&self) -> Result<()> {
        let json = serde_json::to_vec(self).map_err(|error| refusal!("cannot note the launch: {error}"))?;
        files::replace_quickly(&self.path, &json)
    }

    pub(super) fn read(path: &Path) -> Result<Self> {
        let reservation: Self =
            files::read_json(path).ok_or_else(|| refusal!("this launch is over"; "ask for it again"))?;
        Ok(Self { path: path.to_owned(), ..reservation })
    }

    /// A terminal has it now, so it holds although we end before its pane is up.
    pub fn hand_over(self, engine: &Engine) {
        // The pane may have claimed it since, or be done with it.
        let noted = Self::take_turn(engine).and_then(|_turn| match Self::read(&self.path) {
            Ok(reservation) if reservation.holder.is_none() => Self { issuer: None, ..reservation }.write(),
            _ => Ok(()),
        });
        if let Err(error) = noted {
            engine.store.log(&format!("launch: {error}"));
        }
    }

    /// A terminal that restores its own windows runs their commands again, which must not start the agent twice.
    pub(super) fn claim(engine: &Engine, path: &Path) -> Result<Self> {
        let _turn = Self::take_turn(engine)?;
        let mut reservation = Self::read(path)?;
        if !reservation.may_be_claimed() {
            return Err(refusal!("this launch is over"; "ask for it again"));
        }
        reservation.holder = own_process();
        reservation.renew().map(|()| reservation)
    }

    fn may_be_claimed(&self) -> bool {
        self.boot == process::boot_id() && self.holder.is_none() && clock::now().ns < self.until_ns
    }

    /// Whether it still keeps its session from being opened again.
    fn holds(&self) -> bool {
        // Nothing but its reservation shows that an agent which we do not recognise is running.
        let is_in_time = clock::now().ns < self.until_ns || agents::named(&self.request.agent).is_none();
        (self.may_be_claimed() && self.issuer.is_none_or(|issuer| issuer.alive().is_some()))
            || (self.boot == process::boot_id() && is_in_time && self.holder.and_then(ProcessId::alive).is_some())
    }

    pub(super) fn under_way(engine: &Engine) -> impl Iterator<Item = Self> {
        files::json_files(&folder(engine)).filter_map(|path| Self::read(&path).ok()).filter(Self::holds)
    }

    /// Returns the tab of the session that has come up in this reservation's pane.
    pub(super) fn tab_among<'a>(&self, sessions: impl IntoIterator<Item = &'a Session>) -> Option<Tab> {
        let tty = self.holder?.alive()?.tty?;
        sessions.into_iter().filter_map(Session::tab).find(|tab| tab.tty == tty)
    }

    pub fn pane(&self) -> NewPane {
        let words = [&self.program, Path::new("launch"), &self.path].map(|word| word.to_string_lossy().into_owned());
        NewPane { folder: self.request.folder.clone(), command: words.into() }
    }

    pub fn cancel(self) {
        files::remove(&self.path).ok();
    }
}
