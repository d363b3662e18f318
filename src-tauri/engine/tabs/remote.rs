//! Tabs that `status wrap` owns. What their sessions say is not trusted: it becomes a dot and a line of text, and no more.

use std::path::Path;

use super::commit::{Timeouts, apply_event, observe};
use super::{DeclareRequest, Guard};
use crate::Engine;
use crate::agents::{Agent, Payload};
use crate::owners::{CallerPlace, Tab};
use crate::process::ProcessId;
use crate::status::{About, Caller, EventKind, Remote, Stamp};
use crate::{Result, clock, refusal, sessions, text};

/// What only an agent's own file or the process table would tell.
pub const UNSEEN_FROM_OUTSIDE: &str = "an approval shows only when its tool ends; Esc, a refusal and a killed agent only at the \
    next event; and API errors only where a hook tells of them";

/// The tab that this `status wrap` owns, for as long as it has not given it back.
pub fn wrapped_tab(engine: &Engine, wrap: ProcessId) -> Result<Tab> {
    let has_ended = |tab: &Tab| sessions::of_tab(engine, tab).facts.remote.is_some_and(|remote| remote.has_ended);
    match engine.owners().place_of(wrap.pid) {
        CallerPlace::Tab(tab) if tab.owner.process.id == wrap && tab.owner.agent.is_remote() && !has_ended(&tab) => {
            Ok(tab)
        }
        _ => Err(refusal!(
            "this `status wrap` owns no tab: it has ended, is suspended, has no terminal or runs under an agent"
        )),
    }
}

/// `place` comes from the user's own command line.
pub fn begin(engine: &Engine, tab: &Tab, place: &str) -> Result<()> {
    let place = text::shorten(&text::printable(place), 40);
    observe(engine, tab, Timeouts::HOOK, clock::now(), |session| {
        session.facts.remote = Some(Remote { place, ..Remote::default() })
    })
}

/// Gives the tab back.
pub fn end(engine: &Engine, tab: &Tab) -> Result<()> {
    observe(engine, tab, Timeouts::HOOK, clock::now(), |session| {
        session.facts.remote.get_or_insert_default().has_ended = true
    })
}

pub fn hook(engine: &Engine, tab: &Tab, agent: &dyn Agent, payload: &Payload, at: Stamp) -> Result<()> {
    let mut event = agent.decode(payload);
    if event.kind.is_none() {
        return Ok(());
    }
    // Its paths go no further than this, so nothing on the host can come to use one.
    let About { session_id, cwd, title, .. } = event.about;
    event.about = About { session_id, title, ..About::default() };
    let folder = Path::new(&cwd).file_name().map(|name| text::detail(&name.to_string_lossy())).unwrap_or_default();
    observe(engine, tab, Timeouts::BROKER, at, |session| {
        let is_other_agent = |remote: &Remote| !remote.agent.is_empty() && remote.agent != agent.name();
        let has_successor = session.facts.hooks.closed() || session.facts.remote.as_ref().is_some_and(is_other_agent);
        let is_opening = event.thread.is_empty() && event.kind == Some(EventKind::Opened);
        if has_successor && is_opening && session.facts.hooks.heard_at < Some(at) {
            session.facts.start_over();
        }
        let is_new = session.facts.session_id() != event.about.session_id;
        // A daemon may end a session a minute after its tab has quit, when the next may be at work.
        if is_new && event.thread.is_empty() && event.kind == Some(EventKind::Closed) {
            return;
        }
        let remote = session.facts.remote.get_or_insert_default();
        if event.thread.is_empty() && (is_new || remote.folder.is_empty()) {
            remote.folder = folder;
        }
        remote.agent = agent.name().to_owned();
        apply_event(engine, &mut session.facts, &event, at);
    })
}

/// `arguments` are those of the remote `status`, by which a subagent's call is known.
pub fn declare(
    engine: &Engine,
    tab: &Tab,
    request: &DeclareRequest,
    guard: Guard,
    arguments: Vec<String>,
    at: Stamp,
) -> Result<()> {
    // `status install` would mend nothing on the far side, so both kinds of doubt get this answer.
    guard.check(&sessions::of_tab(engine, tab).facts.hooks, || Caller { arguments, ..Caller::default() }).map_err(
        |_| refusal!("a subagent may not set its parent's status"; "tell the main agent instead").declined(),
    )?;
    super::declare(engine, tab, request, at, Timeouts::BROKER).map(drop)
}
