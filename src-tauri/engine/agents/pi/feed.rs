//! `toolCall` blocks in the assistant's messages, and a `toolResult` message for each.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::Pi;
use crate::agents::feed::{Feed, FeedStep};
use crate::jsonl::{Json, Object, holds, marker};

impl Feed for Pi {
    fn marker(&self) -> &'static Regex {
        static MARKER: LazyLock<Regex> = LazyLock::new(|| marker(r#""assistant"|"toolResult"|"user""#));
        &MARKER
    }

    fn may_begin(&self, line: &[u8]) -> bool {
        holds(line, r#""toolCall""#)
    }

    fn steps<'a>(&self, record: &Object<'a>) -> Vec<FeedStep<'a>> {
        let message = record.object("message");
        match &*message.text("role") {
            "user" => vec![FeedStep::TurnEnded],
            "assistant" => {
                let blocks = message.get("content").items().map(Json::object);
                let mut steps = Vec::from_iter(blocks.filter(|block| block.text("type") == "toolCall").map(|call| {
                    let input = call.get("arguments").raw().into();
                    FeedStep::Began { id: call.text("id"), name: call.text("name"), input }
                }));
                // The calls of a message that broke off are never run.
                if steps.is_empty() || matches!(&*message.text("stopReason"), "aborted" | "error") {
                    steps.push(FeedStep::TurnEnded);
                }
                steps
            }
            "toolResult" => {
                let (id, is_failure) = (message.text("toolCallId"), message.is_true("isError"));
                vec![FeedStep::Ended { id, is_failure, output: message.get("content"), patch: String::new() }]
            }
            _ => Vec::new(),
        }
    }
}
