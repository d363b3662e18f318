//! Calls and outputs are `response_item`s, and events repeat how they went. A subagent has a rollout of its own.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde_json::Value;

use super::{Codex, lineage, request};
use crate::agents::feed::{Feed, FeedStep, Spawn, Text, content};
use crate::jsonl::{Json, JsonlFile, Object, holds, marker};
use crate::status::CallId;

/// An output has no flag for failure. Codex's own words for one start like this.
const REFUSALS: &[&str] = &[
    "aborted",
    "apply_patch verification failed",
    "exec command rejected",
    "exec_command failed",
    "execution error",
    "failed to parse function arguments",
    "patch rejected",
    "Script failed",
    "unsupported call",
    "unsupported custom tool call",
    "write_stdin failed",
];

fn is_bad_exit(code: &str) -> bool {
    code.trim().parse::<i64>().is_ok_and(|code| code != 0)
}

/// Only the heading counts: what follows `Output:` is the command's own.
fn tells_of_failure(output: &str) -> bool {
    let mut heading = output.lines().take(6).take_while(|line| *line != "Output:");
    heading.any(|line| {
        let code = line.strip_prefix("Process exited with code ").or_else(|| line.strip_prefix("Exit code: "));
        code.is_some_and(is_bad_exit) || REFUSALS.iter().any(|words| line.starts_with(words))
    })
}

fn has_failed(item: &Object) -> bool {
    let result = item.object("result");
    matches!(&*item.text("status"), "failed" | "declined")
        || is_bad_exit(item.get("exit_code").raw())
        || item.get("success").raw() == "false"
        || result.has("Err")
        || result.object("Ok").is_true("isError")
}

fn ended<'a>(id: Text<'a>, is_failure: bool, output: Json<'a>) -> FeedStep<'a> {
    FeedStep::Ended { id, is_failure, output, patch: String::new() }
}

fn item_steps<'a>(item: &Object<'a>) -> Vec<FeedStep<'a>> {
    let id = if item.has("call_id") { item.text("call_id") } else { item.text("id") };
    let began = |name: Text<'a>, input: Text<'a>| FeedStep::Began { id: id.clone(), name, input };
    let (server, mut name) = (item.text("namespace"), item.text("name"));
    if server.starts_with("mcp__") {
        name = format!("{}__{name}", server.trim_end_matches('_')).into();
    }
    let action = item.get("action").raw().into();
    match &*item.text("type") {
        "function_call" => vec![began(name, item.text("arguments"))],
        "custom_tool_call" => vec![began(name, item.text("input"))],
        "local_shell_call" => vec![began("shell".into(), action)],
        "web_search_call" => vec![began("web_search".into(), action), ended(id, has_failed(item), Json::default())],
        "function_call_output" | "custom_tool_call_output" => {
            let output = content(item.get("output"));
            let inner = Json::of(&output).object();
            let is_failure = tells_of_failure(&output) || has_failed(&inner.object("metadata"));
            let subagent = inner.has("agent_id").then(|| inner.text("agent_id").into_owned().into());
            let spawned = subagent.map(|name| FeedStep::Spawned { id: id.clone(), name });
            spawned.into_iter().chain([ended(id, is_failure, item.get("output"))]).collect()
        }
        _ => Vec::new(),
    }
}

fn event_steps<'a>(event: &Object<'a>) -> Vec<FeedStep<'a>> {
    match &*event.text("type") {
        "task_started" | "task_complete" | "turn_aborted" => vec![FeedStep::TurnEnded],
        "exec_command_end" | "patch_apply_end" | "mcp_tool_call_end" => {
            vec![ended(event.text("call_id"), has_failed(event), event.get("aggregated_output"))]
        }
        "item_completed" => {
            let (item, mut steps) = (event.object("item"), Vec::new());
            let id = item.text("id");
            // A command that a script ran has no item of its own.
            if item.text("type") == "CommandExecution" {
                let input = event.get("item").raw().into();
                steps.push(FeedStep::Mentioned { id: id.clone(), name: "shell".into(), input });
            }
            let subagents = item.get("receiver_thread_ids").items();
            steps.extend(subagents.map(|name| FeedStep::Spawned { id: id.clone(), name: name.text() }));
            steps.extend(item.has("status").then(|| ended(id, has_failed(&item), item.get("aggregated_output"))));
            steps
        }
        _ => Vec::new(),
    }
}

impl Feed for Codex {
    fn open<'a>(&self, path: &'a Path) -> io::Result<JsonlFile<'a>> {
        lineage::open(path)
    }

    fn marker(&self) -> &'static Regex {
        static MARKER: LazyLock<Regex> =
            LazyLock::new(|| marker(r#"call_id"|_call"|item_completed"|task_started"|task_complete"|turn_aborted""#));
        &MARKER
    }

    fn may_begin(&self, line: &[u8]) -> bool {
        holds(line, r#"_call""#) || holds(line, r#""CommandExecution""#)
    }

    fn steps<'a>(&self, record: &Object<'a>) -> Vec<FeedStep<'a>> {
        match &*record.text("type") {
            "response_item" => item_steps(&record.object("payload")),
            "event_msg" => event_steps(&record.object("payload")),
            _ => Vec::new(),
        }
    }

    fn call_in_hooks(&self, name: &str, input: &Value) -> CallId {
        request::call_in_hooks(name, input)
    }

    /// Old releases wrap a command's output in JSON.
    fn output(&self, output: Json) -> String {
        let output = content(output);
        let inner = Json::of(&output).object();
        if inner.has("metadata") && inner.has("output") { inner.text("output").into() } else { output }
    }

    fn subagents(&self, transcript: &Path, spawn: &Spawn, _taken: &HashSet<PathBuf>) -> Vec<PathBuf> {
        Vec::from_iter(spawn.names.first().and_then(|id| lineage::find(transcript, id)))
    }
}
