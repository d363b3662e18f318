//! Tabs that `status wrap` owns. What their sessions say is not trusted: it becomes dots and lines of text, and no more.

use std::path::Path;

use super::commit::{Timeouts, apply_event, observe};
use super::{DeclareRequest, Guard};
use crate::Engine;
use crate::agents::{self, Agent, Payload};
use crate::owners::{CallerPlace, Tab};
use crate::process::ProcessId;
use crate::status::{About, Caller, Event, EventKind, FAR_SESSION_LIMIT, Facts, FarReport, Remote, Stamp, Ticket};
use crate::{Result, clock, refusal, sessions, text};

/// What only an agent's own file or the process table would tell.
pub const UNSEEN_FROM_OUTSIDE: &str = "only its hooks are heard, so an approval shows when its tool ends, Esc and a refusal \
    at the next event, and some API errors never";

/// The pane of a far multiplexer from which an event was forwarded.
pub struct Pane {
    pub id: String,
    pub window: String,
    pub is_out_of_sight: bool,
}

/// The far side's own id becomes part of a key, so only a hash of it is kept.
fn far_id(given: &str) -> u32 {
    text::hash(given.bytes())
}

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

/// Lets another program that runs agents elsewhere own its tab as a `wrap` does, unless it runs under one.
pub fn stand_in(engine: &Engine, launcher: ProcessId, remote: Remote) -> Result<Tab> {
    if let CallerPlace::Tab(tab) = engine.owners().place_of(launcher.pid) {
        return wrapped_tab(engine, tab.owner.process.id);
    }
    engine.processes.prove(launcher, agents::WRAP)?;
    let tab = wrapped_tab(engine, launcher)?;
    begin(engine, &tab, remote).map(|()| tab)
}

/// `remote` comes from the user's own command line.
pub fn begin(engine: &Engine, tab: &Tab, remote: Remote) -> Result<()> {
    let place = text::shorten(&text::printable(&remote.place), 40);
    observe(engine, tab, Timeouts::HOOK, clock::now(), |session| {
        session.facts.remote.insert(remote).place = place;
    })
}

/// Gives the tab back.
pub fn end(engine: &Engine, tab: &Tab) -> Result<()> {
    observe(engine, tab, Timeouts::HOOK, clock::now(), |session| {
        session.facts.remote.get_or_insert_default().has_ended = true
    })
}

pub fn set_link_lost(engine: &Engine, tab: &Tab, is_lost: bool) -> Result<()> {
    let at = clock::now();
    observe(engine, tab, Timeouts::BROKER, at, |session| session.facts.set_link_lost(is_lost.then_some(at.ms)))
}

/// Takes all the sessions that the far side's own engine finds in this tab.
pub fn report(engine: &Engine, tab: &Tab, FarReport { now_ms, sessions }: FarReport, at: Stamp) -> Result<()> {
    let states: Vec<_> = sessions.into_iter().take(FAR_SESSION_LIMIT).map(|state| (far_id(&state.id), state)).collect();
    observe(engine, tab, Timeouts::BROKER, at, |session| {
        session.facts.keep_far(|id, _| states.iter().any(|(told, _)| *told == id), at);
        for (id, mut state) in states {
            if !engine.config.tickets.is_id(&state.ticket.id) {
                state.ticket = Ticket::default();
            }
            session.facts.far_or_new(id, at).into_iter().for_each(|far| far.apply_far_state(state.clone(), now_ms, at));
        }
    })
}

/// Changes the facts of the pane, or with none those of the `wrap` itself. A pane over the limit is left out.
fn observe_pane(
    engine: &Engine,
    tab: &Tab,
    pane: Option<&Pane>,
    at: Stamp,
    change: impl FnOnce(&mut Facts),
) -> Result<()> {
    observe(engine, tab, Timeouts::BROKER, at, |session| {
        let Some(pane) = pane else { return change(&mut session.facts) };
        let Some(far) = session.facts.far_or_new(far_id(&pane.id), at) else { return };
        let remote = far.remote.get_or_insert_default();
        remote.window = text::shorten(&text::masked_line(&pane.window), 40);
        remote.is_out_of_sight = pane.is_out_of_sight;
        change(far);
        far.settle_names();
        session.facts.keep_far(|_, far| !far.is_closed(), at);
    })
}

/// The pane's agent has ended, or another login shows it now.
pub fn leave(engine: &Engine, tab: &Tab, pane: &Pane, at: Stamp) -> Result<()> {
    observe(engine, tab, Timeouts::BROKER, at, |session| session.facts.keep_far(|id, _| id != far_id(&pane.id), at))
}

pub fn hook(
    engine: &Engine,
    tab: &Tab,
    pane: Option<&Pane>,
    agent: &dyn Agent,
    payload: &Payload,
    at: Stamp,
) -> Result<()> {
    let event = agent.decode(payload);
    if event.kind.is_none() {
        return Ok(());
    }
    observe_pane(engine, tab, pane, at, |facts| apply_forwarded(engine, facts, agent, event, at))
}

fn apply_forwarded(engine: &Engine, facts: &mut Facts, agent: &dyn Agent, mut event: Event, at: Stamp) {
    // Its paths go no further than this, so nothing on the host can come to use one.
    let About { session_id, cwd, title, .. } = event.about;
    event.about = About { session_id, title, ..About::default() };
    let is_other_agent = |remote: &Remote| !remote.agent.is_empty() && remote.agent != agent.name();
    let has_successor = facts.hooks.closed() || facts.remote.as_ref().is_some_and(is_other_agent);
    let is_opening = event.thread.is_empty() && event.kind == Some(EventKind::Opened);
    if has_successor && is_opening && facts.hooks.heard_at < Some(at) {
        facts.start_over();
    }
    let is_new = facts.session_id() != event.about.session_id;
    // A daemon may end a session a minute after its tab has quit, when the next may be at work.
    if is_new && facts.hooks.heard_at.is_some() && event.thread.is_empty() && event.kind == Some(EventKind::Closed) {
        return;
    }
    let remote = facts.remote.get_or_insert_default();
    if event.thread.is_empty() && (is_new || remote.folder.is_empty()) {
        remote.folder =
            Path::new(&cwd).file_name().map(|name| text::detail(&name.to_string_lossy())).unwrap_or_default();
    }
    remote.agent = agent.name().to_owned();
    apply_event(engine, facts, &event, at);
}

/// A declaration from the far side.
pub struct FarCall {
    pub request: DeclareRequest,
    pub guard: Guard,
    /// Those of the remote `status`, by which a subagent's call is known.
    pub arguments: Vec<String>,
}

pub fn declare(engine: &Engine, tab: &Tab, pane: Option<&Pane>, call: FarCall, at: Stamp) -> Result<()> {
    let Some(id) = pane.map(|pane| far_id(&pane.id)) else { return declare_for(engine, tab, call, at) };
    observe_pane(engine, tab, pane, at, |_| {})?;
    let declared = declare_for(engine, &Tab { far: Some(id), ..tab.clone() }, call, at);
    // A pane that has said nothing else must not stay as an empty dot.
    let stays = |its, far: &Facts| its != id || far.has_own_status();
    observe(engine, tab, Timeouts::BROKER, at, |session| session.facts.keep_far(stays, at)).and(declared)
}

fn declare_for(engine: &Engine, tab: &Tab, FarCall { request, guard, arguments }: FarCall, at: Stamp) -> Result<()> {
    // `status install` would mend nothing on the far side, so both kinds of doubt get this answer.
    guard.check(&sessions::of_tab(engine, tab).facts.hooks, || Caller { arguments, ..Caller::default() }).map_err(
        |_| refusal!("a subagent may not set its parent's status"; "tell the main agent instead").declined(),
    )?;
    super::declare(engine, tab, &request, at, Timeouts::BROKER).map(drop)
}
