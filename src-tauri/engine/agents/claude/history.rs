//! `projects/<folder with dashes>/<id>.jsonl`. Subagents are a level further down, or `agent-*` in old releases.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::Claude;
use crate::agents::Variables;
use crate::agents::history::{Head, History, Place, SessionTitles};
use crate::agents::said::{self, Said};
use crate::agents::tail::Tail;
use crate::clock::modified_ms;
use crate::jsonl::{Json, JsonlFile, Object, holds, lines, marker, stop_if, with_record};

/// How much of the end is searched for the folder of a session that began in another.
const TAIL: u64 = 256 << 10;
/// Only the last so many summaries of a file are looked into.
const SUMMARY_LIMIT: usize = 1000;
/// A move writes both files within this time.
const MOVE_MS: i64 = 30_000;
const INJECTED: &[&str] = &["<command-", "<local-command", "Caveat:", "[Request interrupted by user"];

/// The name under `projects` has a dash for each UTF-16 unit that is not a letter or digit.
fn slug(cwd: &str) -> String {
    let plain = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    cwd.encode_utf16().map(plain).collect()
}

/// A fork or a moved session opens with records from another folder, but is filed under its own.
fn own_folder(transcript: &JsonlFile, first: &str) -> Option<String> {
    let filed_under = transcript.path.parent()?.file_name()?.to_str().filter(|name| *name != slug(first))?;
    let unchanged = format!(r#""cwd":"{first}""#);
    let mut found = None;
    let read = transcript.backwards(TAIL, |block| {
        let lines = lines::split(block).rev().filter(|line| holds(line, "wd\"") && !holds(line, &unchanged));
        let folders = |record: &Object| ["relocatedCwd", "cwd"].map(|key| record.text(key).into_owned());
        found = lines.filter_map(|line| with_record(line, folders)).flatten().find(|cwd| slug(cwd) == filed_under);
        stop_if(found.is_some())
    });
    read.ok().and(found)
}

/// A command that is a prompt, as it was typed. One that Claude runs by itself, such as `/model`, has its name first.
fn typed_command(content: Json) -> Option<Said> {
    if !holds(content.raw().as_bytes(), "\"<command-message>") {
        return None;
    }
    let mut texts = content.items().map(|part| part.at("/text").text()).chain([content.text()]);
    let text = texts.find(|text| text.starts_with("<command-message>"))?;
    let inside = |tag| Some(text.split_once(&format!("<{tag}>"))?.1.rsplit_once(&format!("</{tag}>"))?.0);
    Some(Said::command(inside("command-name")?, inside("command-args").unwrap_or_default()))
}

impl History for Claude {
    /// A conversation moves into a worker under a new id, and only the old file's last line tells of that.
    fn moved_from(&self, transcript: &Path) -> Option<PathBuf> {
        let (id, moved_ms) = (transcript.file_stem()?.to_str()?, modified_ms(transcript)?);
        let siblings = crate::files::paths_in(transcript.parent()?);
        let mut recent = siblings.filter(|path| modified_ms(path).is_some_and(|ms| (ms - moved_ms).abs() < MOVE_MS));
        recent.find(|path| Tail::of(path).lines(&["continued-in"]).any(|line| line.text("/continuedInSessionId") == id))
    }

    fn places(&self, _home: &Path, folder: &Path, _variable: Variables) -> Vec<Place> {
        vec![Place::new(folder, &["projects", "*"])]
    }

    fn is_session(&self, file_name: &str) -> bool {
        file_name.ends_with(".jsonl") && !file_name.starts_with("agent-")
    }

    fn read_head(&self, record: &Object, head: &mut Head) {
        if head.cwd.is_empty() {
            (head.cwd, head.branch) = (record.text("cwd").into(), record.text("gitBranch").into());
            head.is_hidden = record.is_true("isSidechain");
        }
    }

    fn finish_head(&self, transcript: &JsonlFile, head: &mut Head) {
        head.id = transcript.path.file_stem().unwrap_or_default().to_string_lossy().into();
        head.is_hidden |= head.cwd.is_empty();
        if let Some(own) = own_folder(transcript, &head.cwd) {
            head.cwd = own;
        }
    }

    fn title_marker(&self) -> Option<&'static Regex> {
        static MARKER: LazyLock<Regex> = LazyLock::new(|| marker(r#"-title"|summary"|session_info""#));
        Some(&MARKER)
    }

    fn read_title(&self, record: &Object, titles: &mut SessionTitles) {
        let keys = ["customTitle", "aiTitle", "title", "summary", "name"];
        let title = || keys.into_iter().map(|key| said::title(&record.text(key))).find(|title| !title.is_empty());
        match &*record.text("type") {
            "custom-title" | "session_info" => titles.own = title().unwrap_or_default(),
            "summary" if record.has("leafUuid") => {
                titles.unsettled.extend(title().map(|title| (record.text("leafUuid").into(), title)));
                titles.unsettled.drain(..titles.unsettled.len().saturating_sub(SUMMARY_LIMIT));
            }
            "ai-title" | "summary" => {
                if let Some(title) = title() {
                    (titles.generated, titles.unsettled) = (title, Vec::new());
                }
            }
            _ => {}
        }
    }

    /// Old releases wrote the summaries of earlier sessions into whichever one was open.
    fn settle_titles(&self, transcript: &JsonlFile, titles: &mut SessionTitles) {
        static ID: LazyLock<Regex> = LazyLock::new(|| marker(r#""uuid": ?"([0-9A-Za-z-]+)""#));
        let mut elsewhere: HashSet<_> = titles.unsettled.iter().map(|(leaf, _)| leaf.as_bytes()).collect();
        let read = transcript.forwards(0..u64::MAX, |block| {
            for found in ID.captures_iter(block) {
                elsewhere.remove(&found[1]);
            }
            stop_if(elsewhere.is_empty())
        });
        if let Some((_, title)) = titles.unsettled.iter().rfind(|(leaf, _)| !elsewhere.contains(leaf.as_bytes())) {
            titles.generated.clone_from(title);
        }
        if read.is_ok() {
            titles.unsettled.clear();
        }
    }

    fn is_silent(&self, line: &[u8]) -> bool {
        holds(line, r#""type":"tool_result""#) && !holds(line, r#""text""#)
    }

    fn said(&self, record: &Object) -> Vec<Said> {
        let is_aside = ["isMeta", "isSidechain", "isCompactSummary"].into_iter().any(|key| record.is_true(key));
        if is_aside || record.object("origin").text("kind") == "task-notification" {
            return Vec::new();
        }
        let (role, content) = (record.text("type"), record.object("message").get("content"));
        let command = (role == "user").then(|| typed_command(content)).flatten();
        Vec::from_iter(command.or_else(|| Said::new(&role, content, INJECTED)))
    }
}
