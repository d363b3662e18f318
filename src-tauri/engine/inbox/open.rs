//! The requests that are open in a session, and the id that names each.

use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::agents::request::{Request, TEXT_LIMIT};
use crate::files;
use crate::sessions::Session;
use crate::status::{Activity, Dialog, Need, Queue, Stamp};
use crate::{clock, text};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OpenRequest {
    /// The stamp of its dialog. A request that the agent listed has none.
    pub at: Option<Stamp>,
    pub since_ms: i64,
    /// A subagent's id, or empty for the main agent.
    pub thread: String,
    pub request: Request,
    /// Its dialog, if no hook told the supervisor what that asks.
    pub untold: Option<Dialog>,
}

impl OpenRequest {
    /// Any change to what the user would approve gives another id, and so does the same request asked again.
    pub fn id(&self, session: &Session) -> String {
        let named = json!([session.key(), session.facts.session_id(), self.at, self.thread, self.request]);
        hex::encode(&Sha256::digest(named.to_string())[..10])
    }
}

/// A request for each open dialog, oldest first. `told` gives what the hook with that stamp told.
pub fn of_dialogs(session: &Session, told: impl Fn(Stamp) -> Option<Request>) -> Vec<OpenRequest> {
    let dialogs = session.facts.open_dialogs();
    if dialogs.is_empty() {
        return Vec::from_iter(unannounced(session));
    }
    let each = dialogs.into_iter().map(|(thread, dialog)| {
        let told = told(dialog.at);
        OpenRequest {
            at: Some(dialog.at),
            since_ms: dialog.at.ms,
            thread: thread.to_owned(),
            untold: told.is_none().then(|| dialog.value.clone()),
            request: told.map_or_else(|| Request::of_dialog(&dialog.value), with_file),
        }
    });
    each.collect()
}

/// A wait that no hook announced, such as a prompt at start-up.
fn unannounced(session: &Session) -> Option<OpenRequest> {
    let observed = Some(session.facts.observed(clock::now().ms)).filter(|observed| observed.activity.is_dialog())?;
    let need = if observed.activity == Activity::Question { Need::Question } else { Need::Permission };
    let dialog = Dialog { need, call: None, brief: observed.brief, detail: observed.detail, queue: Queue::Never };
    let since_ms = observed.since_ms;
    let request =
        session.owner.agent.unannounced_request(&session.facts).unwrap_or_else(|| Request::of_dialog(&dialog));
    Some(OpenRequest {
        at: Some(Stamp { ns: 0, ms: since_ms }),
        since_ms,
        thread: String::new(),
        request,
        untold: None,
    })
}

fn with_file(request: Request) -> Request {
    let Some(path) = &request.file else { return request };
    match files::read_text(path, TEXT_LIMIT) {
        Ok(Some(text)) => Request { text, ..request },
        Ok(None) => request.for_tab_only("The file that holds it is gone."),
        Err(error) => request.for_tab_only(&format!("Its file was not read: {}.", text::printable(&error.problem))),
    }
}
