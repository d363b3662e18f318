//! How each agent writes its tool calls: a module to an agent.

mod claude;
mod codex;
mod omp;
mod pi;

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use dotbar_engine::{Result, agents, refusal};
use jiff::Timestamp;
use regex::bytes::Regex;

use super::diff::Diff;
use crate::history::formats::{holds, marker};
use crate::history::json::{Json, Object};
use crate::running::is_session_id;

/// Of one call.
const NAMES: usize = 256;

type Text<'a> = Cow<'a, str>;

pub enum Step<'a> {
    Began {
        id: Text<'a>,
        name: Text<'a>,
        input: Text<'a>,
    },
    /// A call that is new only if no line of its own began it.
    Mentioned {
        id: Text<'a>,
        name: Text<'a>,
        input: Text<'a>,
    },
    /// `diff` is what was applied, where the agent tells that.
    Ended {
        id: Text<'a>,
        is_failure: bool,
        output: Json<'a>,
        diff: Diff,
    },
    /// The call started the subagent of this name.
    Spawned {
        id: Text<'a>,
        name: Text<'a>,
    },
    /// No call before this is still running.
    TurnEnded,
}

/// What leads from a call to its subagents' files.
pub struct Spawn {
    call: String,
    time: Timestamp,
    prompt_hash: u32,
    /// Each is safe in a file's name.
    names: Vec<String>,
    is_given_up: bool,
}

pub trait Format: Sync {
    /// Found in each line that has a step.
    fn marker(&self) -> &'static Regex;

    /// A quick way to tell that no call begins in a line, which spares parsing tools' output.
    fn may_begin(&self, line: &[u8]) -> bool;

    fn steps<'a>(&self, record: &Object<'a>) -> Vec<Step<'a>>;

    fn output(&self, output: Json) -> String {
        content(output)
    }

    /// The files that exist now. Those in `taken` belong to other calls.
    fn subagents(&self, _transcript: &Path, _spawn: &Spawn, _taken: &HashSet<PathBuf>) -> Vec<PathBuf> {
        Vec::new()
    }
}

impl Spawn {
    pub fn new(call: &str, time: Timestamp, prompt_hash: u32) -> Self {
        Self { call: call.to_owned(), time, prompt_hash, names: Vec::new(), is_given_up: false }
    }

    pub fn add(&mut self, name: &str) {
        if is_session_id(name) && self.names.len() < NAMES && !self.names.iter().any(|known| known == name) {
            self.names.push(name.to_owned());
        }
    }

    /// A named file may appear at any time; one that nothing names is looked for until just after the call has ended.
    pub fn is_worth_a_look(&mut self, found: usize, is_pending: bool) -> bool {
        let was_given_up = std::mem::replace(&mut self.is_given_up, !is_pending);
        found < self.names.len() || (found == 0 && !was_given_up)
    }
}

pub fn of(agent: &str) -> Result<&'static dyn Format> {
    match agent {
        "claude" => Ok(&claude::Claude),
        "codex" => Ok(&codex::Codex),
        "pi" => Ok(&pi::Pi),
        "omp" => Ok(&omp::Omp),
        other => {
            let name = agents::named(other).map_or(other, |agent| agent.display_name());
            Err(refusal!("{name} has no feed"; "Dotbar reads the tool calls of Claude Code, Codex, pi and omp"))
        }
    }
}

/// A string, or blocks of which those that are not text are only named.
fn content(content: Json) -> String {
    let block = |block: Json| match block.object() {
        block if block.has("text") => block.text("text").into_owned(),
        block => format!("[{}]", block.text("type")),
    };
    match content.raw().bytes().next() {
        Some(b'[') => content.items().map(block).collect::<Vec<_>>().join("\n"),
        Some(b'{') => content.raw().to_owned(),
        _ => content.text().into_owned(),
    }
}
