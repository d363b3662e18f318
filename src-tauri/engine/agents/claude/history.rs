//! `projects/<folder with dashes>/<id>.jsonl`. Subagents are a level further down, or `agent-*` in old releases.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::Claude;
use crate::agents::history::{Head, History, SessionTitles};
use crate::agents::said::{self, Said};
use crate::jsonl::{JsonlFile, Object, holds, lines, marker, stop_if, with_record};

/// How much of the end is searched for the folder of a session that began in another.
const TAIL: u64 = 256 << 10;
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

impl History for Claude {
    fn place(&self) -> &'static [&'static str] {
        &["projects", "*"]
    }

    fn is_session(&self, file_name: &str) -> bool {
        file_name.ends_with(".jsonl") && !file_name.starts_with("agent-")
    }

    fn read_head(&self, record: &Object, head: &mut Head) {
        if head.cwd.is_empty() {
            head.cwd = record.text("cwd").into();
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
            "ai-title" | "summary" => titles.generated = title().unwrap_or_else(|| titles.generated.clone()),
            _ => {}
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
        Vec::from_iter(Said::new(&record.text("type"), record.object("message").get("content"), INJECTED))
    }
}
