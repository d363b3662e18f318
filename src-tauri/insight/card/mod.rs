//! What the user needs in order to decide about a session: their last prompt, the agent's answer, and its open requests.

mod exchange;
mod recall;

use dotbar_engine::Engine;
use dotbar_engine::inbox::{self, ShownRequest};
use dotbar_engine::sessions::Session;
use serde::Serialize;

use crate::history::{self, Past};

#[derive(Clone, Debug, Default, PartialEq, Serialize, ts_rs::TS)]
pub struct Card {
    /// A reply names this, so that it cannot reach a conversation that the user has not read.
    pub session_id: String,
    pub prompt: Option<String>,
    /// All that the agent has said since the prompt, as Markdown.
    pub answer: Option<String>,
    /// The oldest comes first.
    pub requests: Vec<ShownRequest>,
    pub can_reply: bool,
    pub why_no_reply: Option<String>,
    /// Why the prompt and the answer could not be read. The requests are there all the same.
    pub problem: Option<String>,
}

pub fn of(engine: &Engine, session: &Session) -> Card {
    let transcript = history::live_transcript(engine, session);
    let read = transcript.as_deref().map(|path| exchange::last(session.owner.agent.spec().history, path)).transpose();
    let recall = |thread: &str, dialog: &_| recall::request(session, transcript.as_deref()?, thread, dialog);
    let inbox::Requests { open, why_no_reply } = inbox::requests(engine, session, recall);
    let problem = match session.remote_place() {
        Some(place) => Some(format!("What was said stays in {place}.")),
        None => read.as_ref().err().map(ToString::to_string),
    };
    let (prompt, answer) = read.ok().flatten().unwrap_or_default();
    let session_id = session.facts.session_id().to_owned();
    Card { session_id, prompt, answer, requests: open, can_reply: why_no_reply.is_none(), why_no_reply, problem }
}

/// A session that has ended asks nothing and takes no reply.
pub fn of_past(past: &Past) -> Card {
    let read = exchange::last(history::format_of(past.agent), &past.transcript());
    let problem = read.as_ref().err().map(ToString::to_string);
    let (prompt, answer) = read.unwrap_or_default();
    Card { session_id: past.id.clone(), prompt, answer, problem, ..Card::default() }
}
