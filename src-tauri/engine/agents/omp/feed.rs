//! pi's format, with subagents in a folder named after their parent's file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use regex::bytes::Regex;

use super::Omp;
use crate::agents::feed::{Feed, FeedStep, Spawn, Text};
use crate::agents::pi::Pi;
use crate::jsonl::{Json, Object};

fn spawned<'a>(id: &Text<'a>, tasks: impl Iterator<Item = Json<'a>>, key: &str) -> Vec<FeedStep<'a>> {
    tasks.map(|task| FeedStep::Spawned { id: id.clone(), name: task.object().text(key).into_owned().into() }).collect()
}

impl Feed for Omp {
    fn marker(&self) -> &'static Regex {
        Pi.marker()
    }

    fn may_begin(&self, line: &[u8]) -> bool {
        Pi.may_begin(line)
    }

    fn steps<'a>(&self, record: &Object<'a>) -> Vec<FeedStep<'a>> {
        let (message, mut steps) = (record.object("message"), Pi.steps(record));
        if let [FeedStep::Ended { id, patch, .. }] = &mut steps[..] {
            let details = message.object("details");
            // Its edits may name lines by their hashes, so only the result has what they replaced.
            *patch = details.text("diff").into();
            let named = spawned(id, details.get("results").items().chain(details.get("progress").items()), "id");
            steps.extend(named);
        }
        for call in message.get("content").items().map(Json::object).filter(|block| block.text("name") == "task") {
            let input = call.get("arguments");
            steps.extend(spawned(&call.text("id"), input.object().get("tasks").items().chain([input]), "name"));
        }
        steps
    }

    fn subagents(&self, transcript: &Path, spawn: &Spawn, _taken: &HashSet<PathBuf>) -> Vec<PathBuf> {
        let paths = spawn.names.iter().map(|name| transcript.with_extension("").join(format!("{name}.jsonl")));
        paths.filter(|path| path.is_file()).collect()
    }
}
