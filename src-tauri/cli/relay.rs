//! Declaring from a sandbox, which hides the store and the caller's ancestors. The agent's hook runs
//! outside it and sees the tool call, so the hook declares instead.
//!
//! A command that begins with the call is relayed as it is proposed, unless that could lower a need.
//! Any other, such as a script, is relayed when it ends, by the note that the call left in its output.

use std::ffi::OsString;

use dotbar_engine::agents::{self, Agent, Payload, shell};
use dotbar_engine::owners::{CallerPlace, Tab};
use dotbar_engine::process;
use dotbar_engine::status::{Stamp, Variant};
use dotbar_engine::tabs::{DeclareRequest, Timeouts};
use dotbar_engine::{Engine, Error};

use crate::args::{self, Verb};

/// Each may wait for the tab's lock, and the hook has a second in all.
const LAST_NOTES_KEPT: usize = 4;

/// With the session's id in it, an old log that the agent reads declares nothing.
fn note_for(session_id: &str) -> String {
    format!("Dotbar's hook applies this for session {session_id}: ")
}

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

fn order_of(words: &[OsString], engine: &Engine) -> Option<DeclareRequest> {
    args::parse(words).ok()?.own_order(engine)
}

fn could_lower_a_need(order: &DeclareRequest) -> bool {
    match order {
        DeclareRequest::Set(set) => !set.color.needs_user(),
        DeclareRequest::Variant { variant, .. } => *variant != Variant::Stopped,
        DeclareRequest::Ticket(_) => false,
    }
}

/// The note to leave, if this call failed only because of such a sandbox.
pub fn note(words: &[OsString], failure: &anyhow::Error, engine: &Engine) -> Option<String> {
    let sandboxing = agents::ALL.iter().filter_map(|agent| agent.daemon()).filter(|hosting| hosting.sandboxes_tools());
    let session_id = sandboxing.filter_map(|hosting| std::env::var(hosting.session_variable()).ok()).next()?;
    let is_blind = matches!(engine.owners().place_of(process::own_pid()), CallerPlace::NoAgent);
    let is_hindered =
        is_blind || matches!(failure.downcast_ref(), Some(Error { kind: dotbar_engine::ErrorKind::File, .. }));
    order_of(words, engine).filter(|_| is_hindered)?;
    let arguments: Vec<_> = words[1..].iter().map(|word| word.to_string_lossy()).collect();
    Some(note_for(&session_id) + &serde_json::json!(arguments).to_string())
}

pub fn declare(
    engine: &Engine,
    agent: &dyn Agent,
    payload: &Payload,
    tab: &Tab,
    at: Stamp,
) -> dotbar_engine::Result<()> {
    if !agent.daemon().is_some_and(|hosting| hosting.sandboxes_tools()) || !payload.text("/agent_id").is_empty() {
        return Ok(());
    }
    let command = payload.text("/tool_input/command");
    let calls: Vec<Vec<String>> = match payload.event_name() {
        "PreToolUse" => shell::leading_status_call(command).into_iter().collect(),
        "PostToolUse" => {
            let notes = payload
                .text("/tool_response")
                .split(&note_for(payload.text("/session_id")))
                .skip(1)
                .map(str::to_owned)
                .collect::<Vec<_>>();
            let mut noted: Vec<_> =
                notes.iter().filter_map(|note| serde_json::from_str(note.lines().next()?).ok()).collect();
            noted.drain(..noted.len().saturating_sub(LAST_NOTES_KEPT));
            // A lone call needs no note, which goes with stderr. In a longer command, a later call may have overruled it.
            let is_lone = !command.replace(">&", "").replace("&>", "").contains([';', '&', '|', '\n']);
            if noted.is_empty() && is_lone { shell::leading_status_call(command).into_iter().collect() } else { noted }
        }
        _ => Vec::new(),
    };
    // The user may yet refuse the command.
    let is_proposed = payload.event_name() == "PreToolUse";
    let mut outcome = Ok(());
    for (ns, call) in (at.ns..).zip(calls) {
        let words: Vec<_> = ["status".to_owned()].into_iter().chain(call).map(OsString::from).collect();
        if let Some(order) = order_of(&words, engine).filter(|order| !(is_proposed && could_lower_a_need(order))) {
            outcome = outcome.and(engine.declare(tab, &order, Stamp { ns, ..at }, Timeouts::RELAY).map(drop));
        }
    }
    outcome
}
