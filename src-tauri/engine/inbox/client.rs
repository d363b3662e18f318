//! What the app and `status` ask of the supervisor.

use std::time::Duration;

use serde::de::DeserializeOwned;

use super::answering::{Listed, Listing, channel_of};
use super::caller::bar_self;
use super::open;
use super::shown::ShownRequest;
use super::wire::{Call, Connection, Outcome};
use crate::agents::request::{Answer, Request};
use crate::process::ProcessId;
use crate::sessions::Session;
use crate::status::Dialog;
use crate::{Engine, Error, Result, refusal};

const LISTING: Duration = Duration::from_secs(8);
/// This is longer than the supervisor waits for any agent.
const ANSWERING: Duration = Duration::from_secs(22);
const NO_SUPERVISOR: &str = "Answers and replies need the app or `status watch`, and neither is running.";

pub struct Requests {
    /// The oldest comes first.
    pub open: Vec<ShownRequest>,
    pub why_no_reply: Option<String>,
}

fn call<T: DeserializeOwned>(engine: &Engine, call: &Call, timeout: Duration) -> Result<T> {
    let mut connection = Connection::open(engine, timeout).ok_or_else(|| Error::refused(NO_SUPERVISOR))?;
    let outcome = connection.write(call).and_then(|()| connection.read::<Outcome<T>>());
    outcome
        .map_err(|_| refusal!("The app or `status watch` did not respond, so look at the tab."))?
        .map_err(Error::refused)
}

/// `recall` looks for a request of which the supervisor was not told, given its thread and its dialog.
pub fn requests(engine: &Engine, session: &Session, recall: impl Fn(&str, &Dialog) -> Option<Request>) -> Requests {
    let unanswerable = |why: String| {
        let open = open::of_dialogs(session, |_| None).into_iter().map(|open| Listed {
            id: open.id(session),
            open,
            why: Some(why.clone()),
        });
        Listing { requests: open.collect(), why_no_reply: Some(why) }
    };
    let listed = match session.tab() {
        Some(tab) => call::<Outcome<Listing>>(engine, &Call::List { owner: tab.owner.process.id }, LISTING),
        None => Err(refusal!("No tab shows this session.")),
    };
    let listed = listed.unwrap_or_else(|error| match bar_self(engine) {
        Some(why) => Err(why.to_owned()),
        None => Ok(unanswerable(channel_of(engine, session).err().unwrap_or(error.problem))),
    });
    let is_barred = listed.is_err();
    let Listing { requests, why_no_reply } = listed.unwrap_or_else(unanswerable);
    let show = |mut listed: Listed| {
        let open = &mut listed.open;
        if is_barred {
            open.request.text.clear();
        } else if let Some(request) = open.untold.as_ref().and_then(|dialog| recall(&open.thread, dialog)) {
            open.request = request;
        }
        ShownRequest::new(engine, listed)
    };
    Requests { open: requests.into_iter().map(show).collect(), why_no_reply }
}

/// Why the supervisor has no way into a session that has no dialog open. It is `None` too if the supervisor does not say.
pub fn why_unreachable(engine: &Engine, owner: ProcessId) -> Option<String> {
    call::<Outcome<Listing>>(engine, &Call::List { owner }, LISTING).ok()?.ok()?.why_no_reply
}

/// Fails as a reply would, for a caller that only plans one.
pub fn check_may_reply(engine: &Engine) -> Result<()> {
    call(engine, &Call::MayReply, LISTING)
}

/// Returns once the agent has taken the answer.
pub fn answer(engine: &Engine, owner: ProcessId, id: &str, answer: Answer) -> Result<()> {
    call(engine, &Call::Answer { owner, id: id.to_owned(), answer }, ANSWERING)
}

/// `session_id` is that of the conversation which the user read, since the tab may show another by now.
pub fn reply(engine: &Engine, owner: ProcessId, session_id: &str, text: &str) -> Result<()> {
    call(engine, &Call::Reply { owner, session_id: session_id.to_owned(), text: text.to_owned() }, ANSWERING)
}
