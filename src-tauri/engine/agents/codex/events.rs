//! Codex's hook payloads.

use crate::agents::tools::ToolCall;
use crate::agents::{Payload, claude};
use crate::status::{Event, EventKind, Queue};

/// Its hooks are Claude's, but a question raises no dialog event.
pub fn decode(payload: &Payload) -> Event {
    let mut event = claude::decode(payload);
    if payload.event_name() == "PreToolUse" && payload.text("/tool_name") == "request_user_input" {
        event.kind = Some(EventKind::Asked(ToolCall::of_hook(payload).question()));
    }
    event.with_queue(Queue::NewestNext)
}
