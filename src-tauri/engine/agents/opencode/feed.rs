//! A call is one part, which is rewritten as the call goes on. A subagent is another session in the same database.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::bytes::Regex;

use super::{Opencode, database, parts};
use crate::agents::feed::{Feed, FeedStep, Spawn};
use crate::jsonl::{FileVersion, JsonlFile, Object, holds, marker};

fn call_steps<'a>(part: &Object<'a>) -> Vec<FeedStep<'a>> {
    let (id, tool, state) = (part.text("callID"), part.text("tool"), part.object("state"));
    let (status, metadata) = (state.text("status"), state.object("metadata"));
    // The input of a pending call is still being streamed.
    if status == "pending" {
        return Vec::new();
    }
    let diff = metadata.text("diff");
    let patch = diff.find("\n@@").filter(|_| tool == "edit").map_or("", |at| &diff[at + 1..]).to_owned();
    let name = if tool == "list" { "ls".into() } else { tool };
    let mut steps = vec![FeedStep::Began { id: id.clone(), name, input: state.get("input").raw().into() }];
    steps.extend(
        metadata.has("sessionId").then(|| FeedStep::Spawned { id: id.clone(), name: metadata.text("sessionId") }),
    );
    if status != "running" {
        // A command that was interrupted or timed out has `null` for its exit code.
        let is_failure = status == "error" || !matches!(metadata.get("exit").raw(), "" | "0");
        let output = state.get(if status == "error" { "error" } else { "output" });
        steps.push(FeedStep::Ended { id, is_failure, output, patch });
    }
    steps
}

impl Feed for Opencode {
    fn version(&self, path: &Path) -> io::Result<FileVersion> {
        let (path, id) = parts::address(path);
        database::read(path, |connection| {
            let select = "SELECT count(*), coalesce(max(time_updated), 0) FROM part WHERE session_id = ?";
            let (count, modified_ms): (u32, i64) = connection.query_row(select, [id], |row| row.try_into())?;
            Ok(FileVersion::of_rows(count.into(), modified_ms))
        })
    }

    fn open<'a>(&self, path: &'a Path) -> io::Result<JsonlFile<'a>> {
        parts::as_lines(path, |_, part| {
            let fields = part.object();
            let began = fields.get("state").at("/time/start").raw().parse().ok();
            let time = began.and_then(|ms| Timestamp::from_millisecond(ms).ok()).map(|time| time.to_string());
            matches!(&*fields.text("type"), "tool" | "step-start")
                .then(|| format!(r#"{{"timestamp":"{}","part":{}}}"#, time.unwrap_or_default(), part.raw()))
        })
    }

    fn marker(&self) -> &'static Regex {
        static MARKER: LazyLock<Regex> = LazyLock::new(|| marker(r#""part""#));
        &MARKER
    }

    fn may_begin(&self, line: &[u8]) -> bool {
        holds(line, r#""callID""#)
    }

    /// The model is asked again only when the calls of the step before are over.
    fn steps<'a>(&self, record: &Object<'a>) -> Vec<FeedStep<'a>> {
        let part = record.object("part");
        if part.text("type") == "tool" { call_steps(&part) } else { vec![FeedStep::TurnEnded] }
    }

    fn subagents(&self, transcript: &Path, spawn: &Spawn, _taken: &HashSet<PathBuf>) -> Vec<PathBuf> {
        spawn.names.iter().map(|id| transcript.with_file_name(id)).collect()
    }
}
