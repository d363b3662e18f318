//! `tmp/<project>/chats/session-*.jsonl`, a log of changes; older releases wrote one document, `session-*.json`.

use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::Deserialize;

use super::Gemini;
use crate::agents::Variables;
use crate::agents::history::{Head, History, Place, SessionTitles};
use crate::agents::said::{self, Said};
use crate::files::{self, MIB};
use crate::jsonl::{Json, Object, marker};

/// `projects.json`, from each folder to its name under `tmp`.
#[derive(Default, Deserialize)]
struct Registry {
    projects: HashMap<String, String>,
}

fn folder_of(project: &Path, registry: &Registry) -> String {
    let marked = files::read_text(&project.join(".project_root"), MIB).ok().flatten();
    let marked = marked.map(|text| text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).to_owned());
    let registered = || registry.projects.iter().find(|(_, name)| project.ends_with(name)).map(|(cwd, _)| cwd.clone());
    marked.or_else(registered).unwrap_or_default()
}

fn said_in(message: &Object) -> Option<Said> {
    let kind = message.text("type");
    // `displayContent` is what the user typed, before `@file` was replaced by the file.
    let content = message.get(if message.has("displayContent") { "displayContent" } else { "content" });
    Said::new(if kind == "gemini" { "assistant" } else { &kind }, content, &["<session_context"])
}

impl History for Gemini {
    fn places(&self, _home: &Path, folder: &Path, _variable: Variables) -> Vec<Place> {
        vec![Place::new(folder, &["tmp", "*", "chats"])]
    }

    fn is_session(&self, file_name: &str) -> bool {
        file_name.starts_with("session-") && (file_name.ends_with(".jsonl") || file_name.ends_with(".json"))
    }

    fn read_head(&self, record: &Object, head: &mut Head) {
        if head.id.is_empty() {
            head.id = record.text("sessionId").into();
            head.is_hidden = record.text("kind") == "subagent";
        }
    }

    fn title_marker(&self) -> Option<&'static Regex> {
        static MARKER: LazyLock<Regex> = LazyLock::new(|| marker(r#"summary""#));
        Some(&MARKER)
    }

    fn read_title(&self, record: &Object, titles: &mut SessionTitles) {
        for holder in [record, &record.object("$set")].into_iter().filter(|holder| holder.has("summary")) {
            titles.generated = said::title(&holder.text("summary"));
        }
    }

    /// A session holds only a hash of its folder.
    fn amend(&self, folder: &Path, sessions: &mut [(&Path, &mut Head)]) {
        let registry = files::read_json(&folder.join("projects.json")).unwrap_or_default();
        let mut folders = HashMap::new();
        for (path, head) in sessions {
            let project = files::folder_of(files::folder_of(path));
            head.cwd.clone_from(folders.entry(project).or_insert_with(|| folder_of(project, &registry)));
        }
    }

    fn said(&self, record: &Object) -> Vec<Said> {
        let listed = record.get("messages").items().chain(record.object("$set").get("messages").items());
        listed.map(Json::object).filter_map(|message| said_in(&message)).chain(said_in(record)).collect()
    }
}
