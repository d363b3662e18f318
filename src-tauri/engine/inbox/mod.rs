//! Reading and answering a session's requests. `docs/inbox.md` has the rules.
//!
//! The supervisor that holds the job serves a socket. Hooks tell it of requests, extensions listen on it, and the app
//! and `status` call it. So a request's text is only ever in memory, and each rule is enforced in one place.

mod answering;
mod caller;
mod client;
mod held;
mod hook;
mod line;
mod listen;
mod open;
mod server;
mod shown;
mod wire;

pub(crate) use answering::{channel_of, interrupt};
pub(crate) use client::check_may_reply;
pub use client::{Requests, answer, reply, requests, why_unreachable};
pub use hook::tell;
pub use listen::{confirm, listen};
pub(crate) use server::Server;
pub use shown::ShownRequest;

use crate::owners::CallerPlace;
use crate::process::ProcessId;
use crate::sessions::{self, Session};
use crate::{Engine, Result, refusal};

/// What is true of a tab's session at this moment. A tty would not do for a name, since another agent may have it by now.
fn session_of(engine: &Engine, owner: ProcessId) -> Result<Session> {
    let session = match engine.owners().place_of(owner.pid) {
        CallerPlace::Tab(tab) if tab.owner.process.id == owner => Some(sessions::of_tab(engine, &tab)),
        _ => None,
    };
    session
        .filter(|session| !session.facts.is_closed())
        .ok_or_else(|| refusal!("that session has ended or is suspended"))
}
