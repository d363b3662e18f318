//! `tool.execution_start` and `tool.execution_complete` lines. Subagents' calls are among them, and name their parent.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::Copilot;
use crate::agents::feed::{Feed, FeedStep, Text};
use crate::jsonl::{Object, holds, marker};

impl Feed for Copilot {
    fn marker(&self) -> &'static Regex {
        static MARKER: LazyLock<Regex> =
            LazyLock::new(|| marker(r#""type":"(?:tool\.execution_|abort"|session\.(?:resume|shutdown)")"#));
        &MARKER
    }

    fn may_begin(&self, line: &[u8]) -> bool {
        holds(line, r#""tool.execution_start""#)
    }

    fn steps<'a>(&self, record: &Object<'a>) -> Vec<FeedStep<'a>> {
        let call = record.object("data");
        let id = call.text("toolCallId");
        match &*record.text("type") {
            "tool.execution_start" => {
                // The arguments of `apply_patch` are one text.
                let arguments = call.get("arguments");
                let input = if arguments.raw().starts_with('"') { arguments.text() } else { arguments.raw().into() };
                let parent = call.text("parentToolCallId");
                let nested = (!parent.is_empty()).then(|| FeedStep::Nested { id: id.clone(), parent });
                [FeedStep::Began { id, name: usual_name(&call), input }].into_iter().chain(nested).collect()
            }
            "tool.execution_complete" => {
                // A command that ran counts as a success, whatever its exit code.
                let has_exited_badly =
                    !matches!(call.object("shellExecution").get("exitCode").raw(), "" | "null" | "0");
                let succeeded = call.is_true("success");
                let output =
                    if succeeded { call.object("result").get("content") } else { call.object("error").get("message") };
                vec![FeedStep::Ended { id, is_failure: !succeeded || has_exited_badly, output, patch: String::new() }]
            }
            // A turn that ends by itself has ended its calls, and those of a background subagent go on.
            "abort" | "session.resume" | "session.shutdown" if !record.has("agentId") => vec![FeedStep::TurnEnded],
            _ => Vec::new(),
        }
    }
}

fn usual_name<'a>(call: &Object<'a>) -> Text<'a> {
    let name = call.text("toolName");
    match &*name {
        _ if call.has("mcpToolName") => {
            format!("mcp__{}__{}", call.text("mcpServerName"), call.text("mcpToolName")).into()
        }
        "view" => "read".into(),
        "create" => "write".into(),
        "rg" => "grep".into(),
        _ => name,
    }
}
