//! Which process serves the page and keeps it in the terminal. One holds the job, and the others wait to take over.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, TryRecvError};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use dotbar_engine::files::Lock;
use dotbar_engine::supervisor::Interest;
use dotbar_engine::{Engine, ErrorKind, terminals};

use super::address::Address;
use super::server;
use crate::state::Shared;

const TICK: Duration = Duration::from_secs(2);
/// Each try costs an Apple event once the terminal listens.
const PAUSE_AFTER_REFUSAL: Duration = Duration::from_secs(60);

/// It tells a thread to end when its other half is dropped.
struct Wanted(Receiver<()>);

impl Wanted {
    fn now(&self) -> bool {
        self.0.try_recv() == Err(TryRecvError::Empty)
    }

    fn after(&self, pause: Duration) -> bool {
        self.0.recv_timeout(pause) == Err(RecvTimeoutError::Timeout)
    }

    fn spawn(work: impl FnOnce(Self) + Send + 'static) -> mpsc::Sender<()> {
        let (keeping, wanted) = mpsc::channel();
        thread::spawn(move || work(Self(wanted)));
        keeping
    }
}

/// While the Toolbelt is off, this has no thread and no port.
#[derive(Default)]
pub struct Host(Option<mpsc::Sender<()>>);

impl Host {
    /// Takes each of the supervisor's updates, whose engine has the settings as they are now.
    pub fn see(&mut self, shared: &Arc<Shared>, engine: &Arc<Engine>) {
        let start = || {
            let (shared, engine) = (shared.clone(), engine.clone());
            Wanted::spawn(move |wanted| keep_trying(&engine, &wanted, || serve(&shared, &engine, &wanted)))
        };
        self.0 = engine.config.toolbelt.enabled.then(|| self.0.take().unwrap_or_else(start));
    }
}

/// A failure that repeats is logged once.
fn keep_trying(engine: &Engine, wanted: &Wanted, attempt: impl Fn() -> Result<()>) {
    let mut logged = None;
    loop {
        let failure = attempt().err().map(|error| format!("toolbelt: {error:#}"));
        if let Some(failure) = failure.as_ref().filter(|_| failure != logged) {
            engine.store.log(failure);
        }
        logged = failure;
        if !wanted.after(if logged.is_some() { PAUSE_AFTER_REFUSAL } else { TICK }) {
            return;
        }
    }
}

/// Returns at once if another process has the job, and else when the address is no longer the recorded one.
fn serve(shared: &Arc<Shared>, engine: &Arc<Engine>, wanted: &Wanted) -> Result<()> {
    let lock_path = engine.store.lock_path("toolbelt.lock");
    let Some(lock) = Lock::take(&lock_path, Duration::ZERO)? else { return Ok(()) };
    // The supervisor hears of the settings a tick late, and an address that was just revoked must stay so.
    if !Engine::load()?.config.toolbelt.enabled {
        return Ok(());
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        let (listener, address) = server::bind(engine).await?;
        let _linked = terminals::toolbelt().map(|toolbelt| {
            let (engine, interest, url) = (engine.clone(), shared.board.interest.clone(), address.url());
            Wanted::spawn(move |wanted| {
                keep_trying(&engine, &wanted, || link(toolbelt, &engine, &interest, &url, &wanted))
            })
        });
        let until_unwanted = async {
            while wanted.now() && lock.guards(&lock_path) && Address::recorded(engine).as_ref() == Some(&address) {
                tokio::time::sleep(TICK).await;
            }
        };
        tokio::select! {
            failed = server::serve(listener, address.clone(), shared.clone()) => failed,
            () = until_unwanted => Ok(()),
        }
    });
    // A restore that a page began goes on.
    runtime.shutdown_background();
    served
}

/// The terminal loads the page only once, so each new connection has it loaded again.
fn link(toolbelt: terminals::Toolbelt, engine: &Engine, interest: &Interest, url: &str, wanted: &Wanted) -> Result<()> {
    let attend = || {
        let mut link = (toolbelt.connect)(&engine.paths.home)?;
        link.show_page(url, false)?;
        link.follow_focus(&|| interest.urge(), &|| wanted.now())
    };
    match attend() {
        Err(error) if error.kind == ErrorKind::NotListening => Ok(()),
        ended => Ok(ended?),
    }
}
