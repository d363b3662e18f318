//! A launch that is under way.

use std::path::{Path, PathBuf};
use std::time::Duration;

use dotbar_engine::files::{self, Lock};
use dotbar_engine::process::{self, Kernel, ProcessId, Table, Tty};
use dotbar_engine::terminals::layout::Start;
use dotbar_engine::{Engine, Result, agents, clock, refusal};
use serde::{Deserialize, Serialize};

use super::{Request, command};

/// Time for a pane to open, and again for its agent to say which session it has.
pub(super) const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Serialize, Deserialize)]
pub struct Ticket {
    pub(super) request: Request,
    /// The caller's, in which the agent may be found when a login shell's fails.
    pub(super) search_path: String,
    boot: String,
    /// Since boot, so that no change of the clock moves it.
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

impl Ticket {
    pub(super) fn take_turn(engine: &Engine) -> Result<Lock> {
        Lock::take(&engine.store.lock_path("launch.lock"), Duration::from_secs(10))?
            .ok_or_else(|| refusal!("another launch has hung"; "try again"))
    }

    /// Only in one's turn.
    pub(super) fn issue(engine: &Engine, request: &Request) -> Result<Self> {
        for path in files::json_files(&folder(engine)) {
            if !Self::read(&path).is_ok_and(|old| old.holds()) {
                files::remove(&path)?;
            }
        }
        let name = getrandom::u64().map_err(|cause| refusal!("the system gives no random numbers: {cause}"))?;
        let mut ticket = Self {
            request: Request { agent: command::Program::named(&request.agent)?.name.to_owned(), ..request.clone() },
            search_path: std::env::var("PATH").unwrap_or_default(),
            boot: process::boot_id().to_owned(),
            until_ns: 0,
            issuer: own_process(),
            holder: None,
            path: folder(engine).join(format!("{name:016x}.json")),
            program: command::own_program()?,
        };
        ticket.renew()?;
        Ok(ticket)
    }

    fn renew(&mut self) -> Result<()> {
        let wait = PATIENCE + Duration::from_millis(self.request.delay_ms);
        self.until_ns = clock::now().ns.saturating_add(u64::try_from(wait.as_nanos()).unwrap_or(u64::MAX));
        self.write()
    }

    fn write(&self) -> Result<()> {
        let json = serde_json::to_vec(self).map_err(|error| refusal!("cannot note the launch: {error}"))?;
        files::replace_quickly(&self.path, &json)
    }

    pub(super) fn read(path: &Path) -> Result<Self> {
        let ticket: Self = files::read_json(path).ok_or_else(|| refusal!("this launch is over"; "ask for it again"))?;
        Ok(Self { path: path.to_owned(), ..ticket })
    }

    /// A terminal has it now, so it holds although we end before its pane is up.
    pub fn hand_over(self, engine: &Engine) {
        // The pane may have claimed it since, or be done with it.
        let noted = Self::take_turn(engine).and_then(|_turn| match Self::read(&self.path) {
            Ok(ticket) if ticket.holder.is_none() => Self { issuer: None, ..ticket }.write(),
            _ => Ok(()),
        });
        if let Err(error) = noted {
            engine.store.log(&format!("launch: {error}"));
        }
    }

    /// A terminal that restores its own windows runs their commands again, which must not start the agent twice.
    pub(super) fn claim(engine: &Engine, path: &Path) -> Result<Self> {
        let _turn = Self::take_turn(engine)?;
        let mut ticket = Self::read(path)?;
        if !ticket.may_be_claimed() {
            return Err(refusal!("this launch is over"; "ask for it again"));
        }
        ticket.holder = own_process();
        ticket.renew().map(|()| ticket)
    }

    fn may_be_claimed(&self) -> bool {
        self.boot == process::boot_id() && self.holder.is_none() && clock::now().ns < self.until_ns
    }

    fn holds(&self) -> bool {
        // Nothing but its ticket shows that an agent which we do not recognise is running.
        let is_in_time = clock::now().ns < self.until_ns || agents::named(&self.request.agent).is_none();
        (self.may_be_claimed() && self.issuer.is_none_or(|issuer| issuer.alive().is_some()))
            || (self.boot == process::boot_id() && is_in_time && self.holder.and_then(ProcessId::alive).is_some())
    }

    pub(super) fn under_way(engine: &Engine) -> impl Iterator<Item = Self> {
        files::json_files(&folder(engine)).filter_map(|path| Self::read(&path).ok()).filter(Self::holds)
    }

    pub(super) fn tty(&self) -> Option<Tty> {
        self.holder?.alive()?.tty
    }

    /// What the new pane runs.
    pub fn start(&self) -> Start {
        let words = [&self.program, Path::new("launch"), &self.path].map(|word| word.to_string_lossy().into_owned());
        Start { folder: self.request.folder.clone(), command: words.into() }
    }

    pub fn cancel(self) {
        files::remove(&self.path).ok();
    }
}
