//! `sessions/YYYY/MM/DD/rollout-*.jsonl`, with the names in `session_index.jsonl`.

use std::collections::HashMap;
use std::path::Path;

use super::{Format, Head, Object, Said, Summary, Transcript, holds};
use crate::history::json::with_record;
use crate::history::transcript::stop_if;
use crate::history::{lines, words};

pub struct Codex;

/// Recent releases say where each part of a message came from.
fn is_injected(message: &Object) -> bool {
    let kinds = message.object("internal_chat_message_metadata_passthrough").get("content_item_kinds");
    let is_from_harness = |kind: &str| kind.contains('.') && !kind.starts_with("user.");
    kinds.items().next().is_some() && kinds.items().all(|kind| is_from_harness(&kind.text()))
}

impl Format for Codex {
    fn agent(&self) -> &'static str {
        "codex"
    }

    fn place(&self) -> &'static [&'static str] {
        &["sessions", "*", "*", "*"]
    }

    /// A fork carries its parent's `session_meta` further down.
    fn read_head(&self, record: &Object, head: &mut Head) {
        if head.id.is_empty() && record.text("type") == "session_meta" {
            let meta = record.object("payload");
            (head.id, head.cwd) = (meta.text("id").into(), meta.text("cwd").into());
            head.is_hidden = meta.object("source").has("subagent") || head.id.is_empty() || head.cwd.is_empty();
        }
    }

    /// The index does not say who chose a name; a rename is appended, so the last one counts.
    fn amend(&self, folder: &Path, sessions: &mut [(&Path, &mut Summary)]) {
        let path = folder.join("session_index.jsonl");
        let Ok(index) = Transcript::open(&path) else { return };
        let mut unnamed: HashMap<String, Vec<_>> = HashMap::new();
        for (_, session) in sessions {
            unnamed.entry(session.head.id.clone()).or_default().push(&mut session.titles);
        }
        let name = |record: &Object, unnamed: &mut HashMap<String, Vec<&mut super::Titles>>| {
            for titles in unnamed.remove(&*record.text("id")).unwrap_or_default() {
                titles.own = words::title(&record.text("thread_name"));
            }
        };
        let read = index.backwards(u64::MAX, |block| {
            for line in lines::split(block).rev() {
                with_record(line, |record| name(record, &mut unnamed));
            }
            stop_if(unnamed.is_empty())
        });
        // Without a name, the first prompt stands in.
        read.ok();
    }

    fn is_silent(&self, line: &[u8]) -> bool {
        holds(line, r#""payload":{"type":"function_call"#)
    }

    fn said(&self, record: &Object) -> Vec<Said> {
        let payload = record.object("payload");
        let role = payload.text("role");
        Vec::from_iter(match (&*record.text("type"), &*payload.text("type")) {
            ("event_msg", "user_message") => Said::new("user", payload.get("message")),
            ("event_msg", "agent_message") => Said::new("assistant", payload.get("message")),
            ("response_item", _) if role != "user" || !is_injected(&payload) => {
                Said::new(&role, payload.get("content"))
            }
            _ => None,
        })
    }
}
