//! `session-state/<id>/events.jsonl`, with the name in `workspace.yaml` beside it.

use std::path::Path;

use super::Copilot;
use super::session_files::{self, LOG, SESSIONS};
use crate::agents::Variables;
use crate::agents::history::{Head, History, Place};
use crate::agents::said::{self, Said};
use crate::files;
use crate::jsonl::Object;

impl History for Copilot {
    fn places(&self, _home: &Path, folder: &Path, _variable: Variables) -> Vec<Place> {
        vec![Place::new(folder, &[SESSIONS, "*"])]
    }

    fn is_session(&self, file_name: &str) -> bool {
        file_name == LOG
    }

    fn is_file_of(&self, path: &Path, id: &str) -> bool {
        path.ends_with(LOG) && files::folder_of(path).file_name().is_some_and(|name| name == id)
    }

    fn read_head(&self, record: &Object, head: &mut Head) {
        if head.id.is_empty() && record.text("type") == "session.start" {
            let start = record.object("data");
            (head.id, head.cwd) = (start.text("sessionId").into(), start.object("context").text("cwd").into());
            head.branch = start.object("context").text("branch").into();
            head.is_hidden = head.id.is_empty() || head.cwd.is_empty();
        }
    }

    fn amend(&self, _folder: &Path, sessions: &mut [(&Path, &mut Head)]) {
        for (path, head) in sessions {
            if let Some(name) = session_files::name(path) {
                let title = if name.is_by_user { &mut head.titles.own } else { &mut head.titles.generated };
                *title = said::title(&name.text);
            }
        }
    }

    fn is_silent(&self, line: &[u8]) -> bool {
        let kind = line.strip_prefix(br#"{"type":""#).unwrap_or_default();
        ["tool.", "hook.", "model.", "system."].iter().any(|family| kind.starts_with(family.as_bytes()))
    }

    /// A prompt's `source` names the subagent, skill or autopilot that wrote it in the user's place.
    fn said(&self, record: &Object) -> Vec<Said> {
        let message = record.object("data");
        let role = match &*record.text("type") {
            _ if record.has("agentId") => "",
            "user.message" if matches!(&*message.text("source"), "" | "user") => "user",
            "assistant.message" => "assistant",
            _ => "",
        };
        Vec::from_iter(Said::new(role, message.get("content"), &[]))
    }
}
