//! What the plugin sends.

use crate::agents::Payload;
use crate::agents::tools::{ToolCall, api_error};
use crate::status::{About, Ending, Event, EventKind, Queue, SessionPlace, last_words};

pub fn decode(payload: &Payload) -> Event {
    let mut about = About { session_id: payload.id("/sessionID"), ..payload.about() };
    if about.title.starts_with("New session - ") {
        about.title.clear();
    }
    // The plugin always names the session that was last prompted, and any other as a subagent.
    let (thread, usage) = (payload.id("/agent_id"), payload.usage());
    Event { thread, kind: event_kind(payload), about, place: SessionPlace::InFront, usage, ..Event::default() }
        .with_queue(Queue::OldestNext)
}

fn event_kind(payload: &Payload) -> Option<EventKind> {
    let call =
        |name, input, id| ToolCall::new(payload.text(name), input, payload.text("/cwd")).with_id(payload.text(id));
    Some(match payload.event_name() {
        "launched" => EventKind::Opened,
        "session.updated" => EventKind::Retitled,
        // It waits behind the turn, whose dialogs stay open.
        "chat.message" if payload.0["is_queued"] == true => EventKind::typed(payload.text("/prompt")),
        "chat.message" => EventKind::prompted(payload.text("/prompt"), !payload.text("/prompt").is_empty()),
        "session.status" if matches!(payload.text("/status/type"), "busy" | "retry") => EventKind::StillBusy,
        "tool.execute.before" => call("/tool", &payload.0["args"], "/callID").started(),
        "tool.execute.after" => call("/tool", &payload.0["args"], "/callID").ended(),
        "permission.asked" => EventKind::Asked(call("/permission", &payload.0["metadata"], "/id").permission()),
        "question.asked" => EventKind::Asked(call("/permission", &payload.0, "/id").question()),
        "permission.replied" if payload.text("/reply") == "reject" => EventKind::Ending(Ending::Interrupted),
        "question.rejected" => EventKind::Ending(Ending::Interrupted),
        "permission.replied" | "question.replied" => call("/permission", &payload.0, "/requestID").ended(),
        "session.error" if payload.text("/error/name") == "MessageAbortedError" => {
            EventKind::Ending(Ending::Interrupted)
        }
        "session.error" => EventKind::Ending(Ending::Failed(api_error("", payload.text("/error/data/message")))),
        // It follows every kind of end, and may repeat.
        "session.idle" => EventKind::Settled { detail: last_words(payload.text("/answer")) },
        _ => return None,
    })
}
