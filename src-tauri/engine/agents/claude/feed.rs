//! `tool_use` and `tool_result` blocks. Subagents of any depth are in `<session>/subagents/agent-<name>.jsonl`.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::bytes::Regex;
use serde_json::Value;

use super::Claude;
use crate::agents::feed::{Feed, FeedStep, Spawn, content};
use crate::jsonl::{Json, Object, holds, lines, marker, with_record};
use crate::{files, text};

fn applied_patch(outcome: &Object) -> String {
    let mut patch = String::new();
    for hunk in outcome.get("structuredPatch").items().map(Json::object) {
        let [old, olds, new, news] = ["oldStart", "oldLines", "newStart", "newLines"].map(|key| hunk.get(key).raw());
        patch += &format!("@@ -{old},{olds} +{new},{news} @@\n");
        let lines = hunk.get("lines").items().map(Json::text).filter(|line| !line.is_empty());
        lines.for_each(|line| patch.extend([&line, "\n"]));
    }
    patch
}

/// A prompt or an interrupt's marker also ends a turn, which matters after a crash.
fn ends_turn(record: &Object, message: &Object, has_steps: bool) -> bool {
    // Old releases mix subagents' records into the session's file.
    let is_aside = record.is_true("isMeta") || (record.is_true("isSidechain") && !record.has("agentId"));
    match &*record.text("type") {
        _ if is_aside || has_steps => false,
        "system" => record.text("subtype") == "turn_duration",
        "assistant" => message.text("stop_reason") == "end_turn" || record.is_true("isApiErrorMessage"),
        "user" => record.object("origin").text("kind") != "task-notification",
        _ => false,
    }
}

/// A running subagent is not named in its parent's file yet. Recent releases note the call beside it.
fn was_started_by(path: &Path, spawn: &Spawn) -> bool {
    let note: Value = files::read_json(&path.with_extension("meta.json")).unwrap_or_default();
    if let Some(call) = note["toolUseId"].as_str() {
        return call == spawn.call;
    }
    let has_the_prompt = |first: &Object| {
        first.text("timestamp").parse().is_ok_and(|time: Timestamp| time >= spawn.time)
            && text::hash(content(first.object("message").get("content")).bytes()) == spawn.prompt_hash
    };
    let mut is_it = false;
    let read = files::open(path).and_then(|(file, size)| {
        lines::forwards(&file, 0..size, |_, block| {
            is_it = lines::split(block).next().and_then(|line| with_record(line, has_the_prompt)) == Some(true);
            ControlFlow::Break(())
        })
    });
    read.is_ok() && is_it
}

impl Feed for Claude {
    fn marker(&self) -> &'static Regex {
        static MARKER: LazyLock<Regex> =
            LazyLock::new(|| marker(r#"tool_use"|tool_result"|turn_duration"|end_turn"|isApiErrorMessage"|"user""#));
        &MARKER
    }

    fn may_begin(&self, line: &[u8]) -> bool {
        holds(line, r#""tool_use""#)
    }

    fn steps<'a>(&self, record: &Object<'a>) -> Vec<FeedStep<'a>> {
        let (message, mut steps) = (record.object("message"), Vec::new());
        for block in message.get("content").items().map(Json::object) {
            match &*block.text("type") {
                "tool_use" => {
                    let input = block.get("input").raw().into();
                    steps.push(FeedStep::Began { id: block.text("id"), name: block.text("name"), input });
                }
                "tool_result" => {
                    let (id, outcome) = (block.text("tool_use_id"), record.object("toolUseResult"));
                    if outcome.has("agentId") {
                        steps.push(FeedStep::Spawned { id: id.clone(), name: outcome.text("agentId") });
                    }
                    let is_failure = block.is_true("is_error") || outcome.is_true("interrupted");
                    let (output, patch) = (block.get("content"), applied_patch(&outcome));
                    steps.push(FeedStep::Ended { id, is_failure, output, patch });
                }
                _ => {}
            }
        }
        if ends_turn(record, &message, !steps.is_empty()) {
            steps.push(FeedStep::TurnEnded);
        }
        steps
    }

    fn subagents(&self, transcript: &Path, spawn: &Spawn, taken: &HashSet<PathBuf>) -> Vec<PathBuf> {
        let beside = files::folder_of(transcript);
        let is_nested = beside.ends_with("subagents");
        let folder = if is_nested { beside.to_owned() } else { transcript.with_extension("").join("subagents") };
        if let Some(name) = spawn.names.first() {
            // Old releases keep them beside the session.
            let places = [&folder, beside].map(|folder| folder.join(format!("agent-{name}.jsonl")));
            return places.into_iter().filter(|path| path.is_file()).take(1).collect();
        }
        let all = files::paths_in(&folder);
        let free = all.filter(|path| path.extension().is_some_and(|ending| ending == "jsonl") && !taken.contains(path));
        free.filter(|path| was_started_by(path, spawn)).take(1).collect()
    }
}
