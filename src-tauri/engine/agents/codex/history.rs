//! `sessions/YYYY/MM/DD/rollout-*.jsonl`, with the names in `session_index.jsonl`. A rollout may have been moved to
//! `archived_sessions`, and may have been compressed.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use super::lineage::{self, ARCHIVE, SESSIONS};
use super::{Codex, index};
use crate::agents::Variables;
use crate::agents::history::{Head, History, Place};
use crate::agents::said::{self, Said};
use crate::jsonl::{Json, JsonlFile, Object, holds, stop_if};

const INJECTED: &[&str] = &["<environment_context", "<user_instructions", "# AGENTS.md"];

/// Recent releases say where each part of a message came from.
fn is_injected(message: &Object) -> bool {
    let kinds = message.object("internal_chat_message_metadata_passthrough").get("content_item_kinds");
    let is_from_harness = |kind: &str| kind.contains('.') && !kind.starts_with("user.");
    kinds.items().next().is_some() && kinds.items().all(|kind| is_from_harness(&kind.text()))
}

/// `/goal` sends no prompt. Codex writes a note in the user's name instead, with the goal as a JSON string.
fn typed_goal(message: &Object) -> Option<Said> {
    let content = Some(message.get("content")).filter(|content| holds(content.raw().as_bytes(), "user_goal"))?;
    let note = content.items().next()?.at("/text").text();
    let goal =
        note.strip_prefix("<codex_internal_context source=\"user_goal\">\nUser set the goal: ")?.lines().next()?;
    Some(Said::command("/goal", &Json::of(goal).text()))
}

/// The model puts a plan between two such lines, which the tab does not show.
fn without_plan_tags(said: Said) -> Said {
    if said.is_user || !said.text.contains("<proposed_plan>\n") {
        return said;
    }
    Said { text: said.text.replace("<proposed_plan>\n", "\n").replace("\n</proposed_plan>", "\n"), ..said }
}

impl History for Codex {
    fn places(&self, _home: &Path, folder: &Path, _variable: Variables) -> Vec<Place> {
        vec![Place::new(folder, &[SESSIONS, "*", "*", "*"]), Place::new(folder, &[ARCHIVE])]
    }

    fn is_session(&self, file_name: &str) -> bool {
        lineage::stem(file_name).is_some()
    }

    fn is_file_of(&self, path: &Path, id: &str) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let before = lineage::stem(&name).and_then(|stem| stem.split('_').next()?.strip_suffix(id));
        before.is_some_and(|before| before.is_empty() || before.ends_with('-'))
    }

    fn open<'a>(&self, path: &'a Path) -> io::Result<JsonlFile<'a>> {
        lineage::open(path)
    }

    /// A fork carries its parent's `session_meta` further down.
    fn read_head(&self, record: &Object, head: &mut Head) {
        if head.id.is_empty() && record.text("type") == "session_meta" {
            let meta = record.object("payload");
            (head.id, head.cwd) = (meta.text("id").into(), meta.text("cwd").into());
            head.branch = meta.object("git").text("branch").into();
            head.is_hidden = meta.object("source").has("subagent") || head.id.is_empty() || head.cwd.is_empty();
            if meta.text("thread_source") == "tui_side_chat" {
                (head.id, head.is_aside) = (meta.text("forked_from_id").into(), true);
            }
        }
    }

    /// Rollouts' ids sort by time. Their files' times do not, since Codex may unpack an old one again.
    fn finish_head(&self, transcript: &JsonlFile, head: &mut Head) {
        let name = transcript.path.file_name().unwrap_or_default().to_string_lossy();
        head.revision = lineage::stem(&name).and_then(|stem| stem.split_once('_')).unwrap_or_default().1.to_owned();
    }

    /// The index does not say who chose a name, so each counts as the user's.
    fn amend(&self, folder: &Path, sessions: &mut [(&Path, &mut Head)]) {
        let mut unnamed: HashMap<String, Vec<_>> = HashMap::new();
        for (_, head) in sessions {
            unnamed.entry(head.id.clone()).or_default().push(&mut head.titles);
        }
        index::visit_names(folder, u64::MAX, "", |id, name| {
            unnamed.remove(id).into_iter().flatten().for_each(|titles| titles.own = said::title(name));
            stop_if(unnamed.is_empty())
        });
    }

    fn is_silent(&self, line: &[u8]) -> bool {
        holds(line, r#""payload":{"type":"function_call"#)
    }

    fn said(&self, record: &Object) -> Vec<Said> {
        let payload = record.object("payload");
        let role = payload.text("role");
        Vec::from_iter(
            match (&*record.text("type"), &*payload.text("type")) {
                ("event_msg", "user_message") => Said::new("user", payload.get("message"), INJECTED),
                ("event_msg", "agent_message") => Said::new("assistant", payload.get("message"), INJECTED),
                ("response_item", _) if role != "user" || !is_injected(&payload) => {
                    typed_goal(&payload).or_else(|| Said::new(&role, payload.get("content"), INJECTED))
                }
                _ => None,
            }
            .map(without_plan_tags),
        )
    }
}
