//! The narrow page that a terminal shows beside its panes, or any browser. `docs/toolbelt.md` states what guards it.

mod address;
mod allowed;
mod hosting;
mod http;
mod server;

use std::net::TcpStream;
use std::time::Duration;

use address::Address;
use anyhow::{Result, ensure};
use dotbar_engine::{Engine, clock, config, doctor, terminals};
pub use hosting::Host;

/// A supervisor notices a new setting within this time.
const NOTICING: Duration = Duration::from_secs(8);

fn save(engine: &Engine, is_enabled: bool) -> Result<()> {
    Ok(config::save_setting(&engine.paths.config_file(), "toolbelt", "enabled", &is_enabled.into())?)
}

/// Returns where the page now is in the terminal, on a system that has one with a Toolbelt. The setting stays on after
/// a refusal, so that the page appears by itself once its cause is gone.
pub fn turn_on(engine: &Engine) -> Result<Option<&'static str>> {
    save(engine, true)?;
    let Some(toolbelt) = terminals::toolbelt() else { return Ok(None) };
    // The terminal would show an error for a page that is not served yet.
    let (url, _) = find(&Engine::load()?)?;
    (toolbelt.connect)(&engine.paths.home)?.show_page(&url, true)?;
    Ok(Some(toolbelt.directions))
}

/// Whoever knew the address has no use of it from now on.
pub fn turn_off(engine: &Engine) -> Result<()> {
    save(engine, false)?;
    Address::revoke(engine)
}

/// Returns the page's address, and whether it is served. It waits for a supervisor that has yet to begin.
pub fn find(engine: &Engine) -> Result<(String, bool)> {
    ensure!(engine.config.toolbelt.enabled, "the Toolbelt is off; `status toolbelt` turns it on");
    let is_served = || TcpStream::connect_timeout(&Address::recorded(engine)?.socket(), Duration::from_secs(1)).ok();
    let served = clock::wait_for(if doctor::is_supervised(engine) { NOTICING } else { Duration::ZERO }, is_served);
    Ok((Address::provide(engine)?.url(), served.is_some()))
}
