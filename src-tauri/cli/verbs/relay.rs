//! Declares in the hook for a `status` that an agent's sandbox has hindered. See [`agents::Sandbox`].

use std::ffi::OsString;

use dotbar_engine::agents::{self, Agent, Payload, RelayedCalls};
use dotbar_engine::owners::{CallerPlace, Tab};
use dotbar_engine::status::{Stamp, Variant};
use dotbar_engine::tabs::{self, DeclareRequest, Timeouts};
use dotbar_engine::{Engine, Error, ErrorKind, process};

use super::args;

fn could_lower_a_need(request: &DeclareRequest) -> bool {
    match request {
        DeclareRequest::Set(set) => !set.color.needs_user(),
        DeclareRequest::Variant { variant, .. } => *variant != Variant::Stopped,
        DeclareRequest::Ticket(_) => false,
    }
}

/// Returns the note to leave, if this call failed only because of such a sandbox.
pub fn note(words: &[OsString], failure: &anyhow::Error, engine: &Engine) -> Option<String> {
    let arguments: Vec<_> = words[1..].iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let note = agents::ALL.iter().find_map(|agent| agent.spec().sandbox?.note(&arguments))?;
    let is_blind = matches!(engine.owners().place_of(process::own_pid()), CallerPlace::NoAgent);
    let is_hindered = is_blind || matches!(failure.downcast_ref(), Some(Error { kind: ErrorKind::File, .. }));
    args::parse(words).ok()?.own_request(engine).filter(|_| is_hindered).and(Some(note))
}

pub fn declare(
    engine: &Engine,
    agent: &dyn Agent,
    payload: &Payload,
    tab: &Tab,
    at: Stamp,
) -> dotbar_engine::Result<()> {
    let RelayedCalls { calls, is_proposed } =
        agent.spec().sandbox.map(|its| its.relayed_calls(payload)).unwrap_or_default();
    let mut outcome = Ok(());
    for (ns, call) in (at.ns..).zip(calls) {
        let request = args::parse_call(&call).ok().and_then(|verb| verb.own_request(engine));
        // The user may yet refuse a proposed command, which must then have erased no need.
        if let Some(request) = request.filter(|request| !(is_proposed && could_lower_a_need(request))) {
            outcome = outcome.and(tabs::declare(engine, tab, &request, Stamp { ns, ..at }, Timeouts::RELAY).map(drop));
        }
    }
    outcome
}
