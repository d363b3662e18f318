//! Finding the tab that a caller means.

use super::daemon::callers_tab;
use crate::Engine;
use crate::owners::{CallerPlace, Tab};
use crate::process::{self, Tty};
use crate::{Error, Result, clock, refusal, sessions};

/// The tab of the agent above this process.
pub fn own(engine: &Engine) -> Result<Tab> {
    engine.owners().own_tab(process::own_pid()).or_else(|refusal| match engine.owners().place_of(process::own_pid()) {
        CallerPlace::UnderDaemon(daemon) => callers_tab(engine, &daemon).ok_or(refusal),
        _ => Err(refusal),
    })
}

/// Behind a `wrap`, it means the session that the tab shows.
pub fn named(engine: &Engine, tty: &str) -> Result<Tab> {
    let tty = Tty::try_from(tty.to_owned()).map_err(Error::refused)?;
    let tabs = engine.owners().tabs();
    let owned = tabs.iter().find(|tab| tab.tty == tty).or_else(|| tabs.iter().find(|tab| tab.outer_tty() == tty));
    let tab =
        owned.cloned().ok_or_else(|| refusal!("no single live agent owns {tty}"; "`status scan` lists the tabs"))?;
    let leading = || sessions::of_tab(engine, &tab).leading(engine, clock::now().ms).tab();
    Ok(tab.owner.agent.is_remote().then(leading).flatten().unwrap_or(tab))
}

/// `key` is a session's. Its tty would not do, since another agent may have that by now.
pub fn with_key(engine: &Engine, key: &str) -> Result<Tab> {
    let (owner, far) = key.split_once('.').map_or((key, None), |(owner, far)| (owner, far.parse().ok()));
    let tab = engine.owners().tabs().into_iter().find(|tab| tab.owner.process.id.to_string() == owner);
    let is_there = |tab: &Tab| owner == key || sessions::of_tab(engine, tab).key() == key;
    tab.map(|tab| Tab { far, ..tab }).filter(is_there).ok_or_else(|| refusal!("that session has ended or is suspended"))
}
