//! Which process serves. One holds the job, and the others wait to take over.

use std::thread;
use std::time::{Duration, Instant};

use dotbar_engine::files::Lock;
use dotbar_engine::supervisor::SettingsFiles;
use dotbar_engine::{Engine, Result};

use super::server::{self, TICK};
use super::{DeclarationParser, is_wrap_running};
use crate::paths::BrokerPaths;
use crate::secrets;

const IDLE_VARIABLE: &str = "DOTBAR_BROKER_IDLE";
const IDLE_SECONDS: u64 = 60;

/// The settings, which say where the broker's files are.
struct Settings {
    engine: Engine,
    files: SettingsFiles,
}

impl Settings {
    fn load() -> Result<Self> {
        Ok(Self { engine: Engine::load()?, files: SettingsFiles::default() })
    }

    fn paths(&mut self) -> BrokerPaths {
        if self.files.have_changed(&self.engine.paths)
            && let Ok(engine) = Engine::load()
        {
            self.engine = engine;
        }
        BrokerPaths::of(&self.engine)
    }

    /// Returns at once if no `wrap` has been used, or after `wait` if another process has the job.
    fn serve(
        &mut self,
        parser: DeclarationParser,
        wait: Duration,
        mut goes_on: impl FnMut(&Engine) -> bool,
    ) -> Result<()> {
        let paths = self.paths();
        if !paths.token.exists() {
            return Ok(());
        }
        let Some(lock) = Lock::take(&paths.lock, wait)? else { return Ok(()) };
        server::serve(&paths, &lock, parser, || self.paths() == paths && goes_on(&self.engine))
    }
}

/// Serves from a thread of its own for the rest of the process's life, once a `wrap` has been used.
pub fn host(parser: DeclarationParser) {
    let keep_serving = move || {
        let Ok(mut settings) = Settings::load() else { return };
        let mut logged = None;
        loop {
            let failure = settings.serve(parser, Duration::ZERO, |_| true).err().map(|error| error.to_string());
            if let Some(failure) = failure.as_ref().filter(|_| failure != logged) {
                settings.engine.store.log(&format!("broker: {failure}"));
            }
            logged = failure;
            thread::sleep(2 * TICK);
        }
    };
    thread::Builder::new().name("broker".to_owned()).spawn(keep_serving).ok();
}

/// `status broker`: serves now, or as soon as the job is free, and returns only with an error.
pub fn serve(parser: DeclarationParser) -> Result<()> {
    let mut settings = Settings::load()?;
    let paths = settings.paths();
    secrets::provide(&settings.engine, &paths.key)?;
    secrets::provide(&settings.engine, &paths.token)?;
    loop {
        settings.serve(parser, Duration::ZERO, |_| true)?;
        thread::sleep(TICK);
    }
}

/// Returns a while after the last `wrap` has ended, or soon if another process serves.
pub fn serve_until_idle(parser: DeclarationParser) -> Result<()> {
    let seconds = std::env::var(IDLE_VARIABLE).ok().and_then(|seconds| seconds.parse().ok());
    let idle = Duration::from_secs(seconds.unwrap_or(IDLE_SECONDS));
    let (mut looked_at, mut needed_at) = (Instant::now(), Instant::now());
    let mut settings = Settings::load()?;
    let served = settings.serve(parser, TICK, |engine| {
        if looked_at.elapsed() < idle / 6 {
            return true;
        }
        looked_at = Instant::now();
        if is_wrap_running(engine) {
            needed_at = Instant::now();
        }
        needed_at >= looked_at || needed_at.elapsed() < idle
    });
    served.inspect_err(|error| settings.engine.store.log(&format!("broker: {error}")))
}
