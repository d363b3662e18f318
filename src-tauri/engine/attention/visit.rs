//! Going to a tab and back, and noting that the user was there.

use std::path::PathBuf;

use super::attach;
use crate::Engine;
use crate::config::Consent;
use crate::owners::Tab;
use crate::status::Stamp;
use crate::tabs::{LockedTab, Timeouts, Write};
use crate::terminals::{Identity, Jump, Spot, WayBack, explain_miss};
use crate::{ErrorKind, Result, clock, files, sessions};

fn way_back_path(engine: &Engine) -> PathBuf {
    engine.store.lock_path("way-back")
}

fn way_back(engine: &Engine) -> WayBack {
    files::read_json(&way_back_path(engine)).unwrap_or_default()
}

/// Goes to where the user was before the latest jump.
pub fn back(engine: &Engine) -> Result<Jump> {
    way_back(engine).go()
}

/// Goes to the tab, after which its finished turn counts as seen.
pub fn jump(engine: &Engine, tab: &Tab) -> Result<Jump> {
    let target = Spot { identity: Identity::of(&tab.owner.environment), tty: tab.outer_tty() };
    let terminal = target.identity.terminal();
    let keep = |way_back: &WayBack| {
        let kept = files::replace_json(&way_back_path(engine), way_back);
        kept.unwrap_or_else(|error| engine.store.log(&format!("jump to {}: {error}", tab.tty)));
    };
    // It is kept first, since the user may turn back the moment that they arrive.
    let earlier = way_back(engine);
    keep(&WayBack::before_jump(target.clone(), engine.config.front.ask_iterm == Consent::Yes));
    let jump = terminal.focus(&target.tty).or_else(|error| {
        let unseen = target.identity.opener().filter(|_| error.kind == ErrorKind::Detached);
        match unseen.is_some_and(|multiplexer| attach(engine, &*multiplexer).is_ok()) {
            true => terminal.focus(&target.tty),
            false => Err(explain_miss(&tab.owner.process, error)),
        }
    });
    if jump.is_err() {
        keep(&earlier);
    }
    let arrived_at = jump.is_ok().then(clock::now);
    // A terminal that finds its tab by a marker in the title needs the title back, even after a failed jump.
    if terminal.jump_takes_title() {
        visit(engine, tab, arrived_at, Write::Repaint);
    } else if arrived_at.is_some() {
        visit(engine, tab, arrived_at, Write::Observation);
    }
    let far = tab.far.and_then(|_| sessions::of_tab(engine, tab).facts.remote);
    match (jump?, far.filter(|far| far.is_out_of_sight)) {
        (Jump::Exact, Some(far)) => Ok(Jump::Partial(format!("The session is in window {} there", far.window))),
        (jump, _) => Ok(jump),
    }
}

/// The user has read the turn that finished at `since_ms`. One that has finished after it stays unseen.
pub fn mark_seen(engine: &Engine, tab: &Tab, since_ms: i64) {
    let at = clock::now();
    if sessions::of_tab(engine, tab).shown(engine, at.ms).since_ms == since_ms {
        visit(engine, tab, Some(at), Write::Observation);
    }
}

/// `at` is when the user was there, if they were. That holds whatever becomes of the record, so a failure is only logged.
pub(crate) fn visit(engine: &Engine, tab: &Tab, at: Option<Stamp>, write: Write) {
    let visited = LockedTab::open(engine, tab, Timeouts::other_tab()).and_then(|mut locked| {
        if let Some(at) = at {
            locked.session.facts.visit(at);
            locked.session.facts.far_mut().filter(|far| far.is_in_sight()).for_each(|far| far.visit(at));
        }
        locked.is_call = false;
        let is_ours_to_paint =
            locked.session.has_called() || (locked.session.record.is_some() && !engine.store.was_uninstalled());
        if is_ours_to_paint { locked.commit(write, clock::now()).map(drop) } else { Ok(()) }
    });
    if let Err(error) = visited {
        engine.store.log(&format!("visit {}: {error}", tab.tty));
    }
}
