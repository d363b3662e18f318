//! A hook's part: telling the supervisor what a dialog asks, and waiting for the user's decision.

use std::io::{self, Write};
use std::time::Duration;

use serde_json::Value;

use super::session_of;
use super::wire::{Call, Confirmation, Connection, Delivery, Outcome};
use crate::agents::request::{Request, TEXT_LIMIT};
use crate::agents::{Agent, Payload};
use crate::owners::Tab;
use crate::status::{Event, EventKind, Stamp};
use crate::{Engine, clock};

/// A supervisor that has hung holds a hook up for no longer than this at each step.
const TIMEOUT: Duration = Duration::from_millis(250);
/// The supervisor ends the wait when the dialog closes. In case it has hung, the hook looks for itself after this long,
/// and then ever more seldom: a hook that outlives its dialog holds nothing up, and dozens may wait for hours.
const FIRST_LOOK: Duration = Duration::from_millis(1500);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);

/// Does nothing unless the event is a dialog and a supervisor listens. With `may_wait`, it stays until the dialog is
/// over, and prints the decision if the user gave one in the Inbox.
pub fn tell(engine: &Engine, tab: &Tab, event: &Event, payload: &[u8], at: Stamp, may_wait: bool) {
    let Some(EventKind::Asked(_)) = &event.kind else { return };
    let Some(connection) = Connection::open(engine, TIMEOUT) else { return };
    let (agent, owner) = (tab.owner.agent, tab.owner.process.id);
    let request = request_in(agent, payload).map(Box::new);
    // An agent may hide a subagent's dialog for as long as its hook runs.
    let waits = may_wait
        && event.thread.is_empty()
        && request.as_ref().is_some_and(|request| request.tab_only.is_none())
        && engine.manifest.takes_answers(agent.name());
    if connection.write(&Call::Tell { owner, at, request, waits }).is_ok() && waits {
        let is_open = || session_of(engine, owner).is_ok_and(|session| session.facts.is_dialog_open(at));
        await_decision(engine, connection, is_open).ok();
    }
}

/// The event was read leniently. A request must be read whole, or it could be allowed for what it is not.
fn request_in(agent: &dyn Agent, payload: &[u8]) -> Option<Request> {
    let whole = Some(payload)
        .filter(|bytes| bytes.len() as u64 <= TEXT_LIMIT)
        .and_then(|bytes| serde_json::from_slice(bytes).ok());
    whole.and_then(|whole| agent.request(&Payload(whole)))
}

fn await_decision(engine: &Engine, mut connection: Connection, is_open: impl Fn() -> bool) -> io::Result<()> {
    connection.read::<Outcome<()>>()?.map_err(io::Error::other)?;
    let mut pause = FIRST_LOOK;
    while !connection.is_ready(pause) {
        if !is_open() {
            return Ok(());
        }
        pause = LONGEST_PAUSE.min(pause * 4);
    }
    let Delivery { id, until_ms, message } = connection.read()?;
    if clock::now().ms > until_ms {
        return Ok(());
    }
    writeln!(io::stdout(), "{}", Value::Object(message))?;
    let confirmed = Call::Confirm(Confirmation { id, error: None });
    Connection::open(engine, TIMEOUT).map_or(Ok(()), |connection| connection.write(&confirmed))
}
