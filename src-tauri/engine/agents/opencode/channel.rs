//! Our plugin posts an answer to the request's own address, and gives a prompt.

use serde_json::{Value, json};

use super::Opencode;
use crate::agents::channel::{Channel, Possible, Reach};
use crate::agents::extensions;
use crate::agents::request::{Answer, Request, RequestKind};
use crate::{Result, refusal};

const NOT_TOLD: &str = "It was asked while Dotbar was not running, so only its tab can answer.";

fn message(request: &Request, answer: &Answer) -> Value {
    let id = request.handle["id"].as_str().unwrap_or_default();
    let (url, body) = match (answer, request.kind == RequestKind::Question) {
        (Answer::Picks(picks), _) => (format!("/question/{id}/reply"), json!({"answers": picks})),
        (Answer::Deny { message }, true) => {
            // This ends the turn and carries no words, so these follow as a prompt.
            let mut rejection = json!({"request": id, "url": format!("/question/{id}/reject"), "body": {}});
            message.iter().for_each(|text| rejection["text"] = json!(text));
            return rejection;
        }
        (Answer::Deny { message: Some(text) }, false) => {
            (format!("/permission/{id}/reply"), json!({"reply": "reject", "message": text}))
        }
        (Answer::Deny { message: None }, false) => (format!("/permission/{id}/reply"), json!({"reply": "reject"})),
        (Answer::Allow { .. }, _) => (format!("/permission/{id}/reply"), json!({"reply": "once"})),
    };
    json!({"request": id, "url": url, "body": body})
}

impl Channel for Opencode {
    fn can_answer(&self, reach: &Reach, _thread: &str, request: &Request) -> Possible {
        extensions::is_listening(reach)?;
        request.handle.get("id").map(drop).ok_or(NOT_TOLD)
    }

    fn answer(&self, reach: &Reach, request: &Request, answer: &Answer) -> Result<()> {
        if matches!(answer, Answer::Deny { message: Some(_) }) {
            let thread = request.handle["thread"].as_str().unwrap_or_default();
            if reach.facts.open_dialogs().iter().filter(|(its, _)| *its == thread).count() > 1 {
                return Err(
                    refusal!("opencode would deny its other open requests too, and stop"; "answer those first"),
                );
            }
            if request.kind == RequestKind::Question && !thread.is_empty() {
                return Err(refusal!("a subagent's question takes no message"; "give your words as its answer"));
            }
        }
        extensions::deliver(reach, message(request, answer))
    }

    fn can_reply(&self, reach: &Reach) -> Possible {
        extensions::is_listening(reach)?;
        if reach.facts.session_id().is_empty() {
            Err("opencode can be reached once it has had a prompt in its tab.")
        } else {
            Ok(())
        }
    }

    fn reply(&self, reach: &Reach, text: &str) -> Result<()> {
        extensions::deliver(reach, json!({"text": text}))
    }
}
