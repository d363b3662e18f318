//! Gives a multiplexer that nobody sees a terminal.

use crate::terminals::{self, OpenIn, Opener, Openers, Spawner};
use crate::{Engine, Result, agents, refusal};

/// Returns the terminals to choose from, which depend on where agents run now.
pub fn openers(engine: &Engine) -> Openers {
    Openers::among(engine.owners().tabs().iter().map(|tab| &tab.owner.environment))
}

/// Opens a terminal and attaches it, unless the multiplexer has a client already. Returns whether it did.
pub fn attach(engine: &Engine, multiplexer: &dyn Opener) -> Result<bool> {
    let Some(start) = multiplexer.attach_pane(None).filter(|_| multiplexer.attached().is_empty()) else {
        return Ok(false);
    };
    let spawner = Spawner::new(agents::child_variables());
    match openers(engine).with_windows(engine.config.launch.terminal, multiplexer.started_from()) {
        Some(terminal) => terminal.open(&start, OpenIn::Tab, None, &spawner).map(drop)?,
        None => terminals::open_in_desktops_terminal(&start, &spawner)?,
    }
    multiplexer.await_client().then_some(true).ok_or_else(|| refusal!("the terminal that was opened has not attached"))
}
