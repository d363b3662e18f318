//! Declares in the hook for a `status` that an agent's sandbox has hindered. See [`agents::Sandbox`].

use std::ffi::OsString;

use dotbar_engine::agents::{self, Agent, Payload, RelayedCalls};
use dotbar_engine::owners::{CallerPlace, Tab};
use dotbar_engine::process;
use dotbar_engine::status::{Stamp, Variant};
use dotbar_engine::tabs::{self, DeclareRequest, Timeouts};
use dotbar_engine::{Engine, Error};

use super::args::{self, Verb};

impl Verb {
    /// What this call declares for the caller's own tab.
    pub fn own_order(&self, engine: &Engine) -> Option<DeclareRequest> {
        match self {
            Self::Set(args) => args.own_order(),
            Self::Clear(args) => args.own_order(),
            Self::SetVariant(args) => args.own_order(),
            Self::Ticket(args) => args.own_order(engine),
            _ => None,
        }
    }
}

fn request_in(words: &[OsString], engine: &Engine) -> Option<DeclareRequest> {
    args::parse(words).ok()?.own_order(engine)
}

fn could_lower_a_need(request: &DeclareRequest) -> bool {
    match request {
        DeclareRequest::Set(set) => !set.color.needs_user(),
        DeclareRequest::Variant { variant, .. } => *variant != Variant::Stopped,
        DeclareRequest::Ticket(_) => false,
    }
}

/// The note to leave, if this call failed only because of such a sandbox.
pub fn note(words: &[OsString], failure: &anyhow::Error, engine: &Engine) -> Option<String> {
    let arguments: Vec<_> = words[1..].iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let note = agents::ALL.iter().find_map(|agent| agent.spec().sandbox?.note(&arguments))?;
    let is_blind = matches!(engine.owners().place_of(process::own_pid()), CallerPlace::NoAgent);
    let is_hindered =
        is_blind || matches!(failure.downcast_ref(), Some(Error { kind: dotbar_engine::ErrorKind::File, .. }));
    request_in(words, engine).filter(|_| is_hindered).and(Some(note))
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
        let words: Vec<_> = ["status".to_owned()].into_iter().chain(call).map(OsString::from).collect();
        // The user may yet refuse a proposed command, which must then have erased no need.
        if let Some(request) =
            request_in(&words, engine).filter(|request| !(is_proposed && could_lower_a_need(request)))
        {
            outcome = outcome.and(tabs::declare(engine, tab, &request, Stamp { ns, ..at }, Timeouts::RELAY).map(drop));
        }
    }
    outcome
}
