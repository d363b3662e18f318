//! What a listing needs of one session's file.
//!
//! The user's title can be anywhere, so the file is searched for the few lines that may hold one, without parsing the
//! rest. That is done once: a later listing goes on where this one stopped.

use std::io;

use dotbar_engine::agents::history::{Head, History, SessionTitles};
use dotbar_engine::agents::{is_session_id, said};
use dotbar_engine::files::MIB;
use dotbar_engine::jsonl::{Bookmark, FileVersion, JsonlFile, lines, stop_if, with_record};
use serde::{Deserialize, Serialize};

const HEAD_BYTES: u64 = 4 * lines::LINE_LIMIT;
const HEAD_LINES: usize = 10_000;
/// How much of one file a listing searches for titles. It also searches the end; the next listing takes the rest.
pub const SEARCH_BUDGET: u64 = 2048 * MIB;
const TAIL: u64 = MIB;
const PATH_LIMIT: usize = 4096;

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Summary {
    pub head: Head,
    /// The last titles that were appended.
    pub titles: SessionTitles,
    /// Some of the file is yet to be searched.
    pub is_partial: bool,
    /// How far the file has been searched for titles.
    pub bookmark: Bookmark,
}

pub fn is_listed(head: &Head) -> bool {
    !head.is_hidden && is_session_id(&head.id) && head.cwd.len() <= PATH_LIMIT
}

pub fn read_head(format: &dyn History, transcript: &JsonlFile) -> io::Result<Head> {
    let (mut head, mut count) = (Head::default(), 0);
    transcript.forwards(0..HEAD_BYTES, |block| {
        lines::split(block).try_for_each(|line| {
            with_record(line, |record| {
                format.read_head(record, &mut head);
                if head.prompt.is_empty() {
                    let prompt = format.said(record).into_iter().find(|said| said.is_user);
                    head.prompt = prompt.map(|said| said::title_of_prompt(&said.text)).unwrap_or_default();
                }
            });
            count += 1;
            let has_header = !head.id.is_empty() || !head.cwd.is_empty();
            stop_if(head.is_hidden || (has_header && !head.prompt.is_empty()) || count == HEAD_LINES)
        })
    })?;
    format.finish_head(transcript, &mut head);
    Ok(if is_listed(&head) { head } else { Head { is_hidden: true, ..Head::default() } })
}

impl Summary {
    /// Goes on from `earlier` if the file has only been appended to since. `goes_on` is asked after each block.
    pub fn read(
        format: &dyn History,
        transcript: &JsonlFile,
        version: FileVersion,
        earlier: Option<&Self>,
        budget: u64,
        goes_on: &dyn Fn() -> bool,
    ) -> io::Result<Self> {
        let head = read_head(format, transcript)?;
        let Some(marker) = format.title_marker().filter(|_| !head.is_hidden) else {
            return Ok(Self { head, bookmark: Bookmark::at_start(version), ..Self::default() });
        };
        let mut bookmark = Bookmark::new(&transcript.file, version)?;
        let earlier = earlier
            .filter(|earlier| earlier.head.id == head.id && earlier.bookmark.still_holds(&transcript.file, version));
        let (mut titles, start) =
            earlier.map(|earlier| (earlier.titles.clone(), earlier.bookmark.offset)).unwrap_or_default();
        let mut is_partial = transcript.size > start + budget;
        let mut was_stopped = false;
        let mut search = |block: &[u8]| {
            for line in lines::matching(block, marker) {
                with_record(line, |record| format.read_title(record, &mut titles));
            }
            was_stopped |= !goes_on();
            stop_if(was_stopped)
        };
        bookmark.offset = transcript.forwards(start..start + budget, &mut search)?;
        if is_partial {
            transcript.forwards(transcript.size.saturating_sub(TAIL)..transcript.size, &mut search)?;
            // A line too long to read must not hold every listing at its start.
            bookmark.offset =
                bookmark.offset.max(if was_stopped { 0 } else { (start + budget).saturating_sub(lines::LINE_LIMIT) });
        }
        is_partial |= was_stopped;
        if !is_partial && !titles.unsettled.is_empty() {
            format.settle_titles(transcript, &mut titles);
        }
        Ok(Self { head, titles, is_partial, bookmark })
    }

    pub fn title(&self) -> &str {
        let (head, later) = (&self.head, &self.titles);
        let best_first = [&later.own, &head.titles.own, &later.generated, &head.titles.generated, &head.prompt];
        best_first.into_iter().find(|title| !title.is_empty()).map_or("", String::as_str)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_passes_the_budget_is_searched_by_later_listings() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.jsonl");
        let filler = format!("{{\"x\":\"{}\"}}\n", "x".repeat(1000)).repeat(2000);
        let (own, generated) =
            (r#"{"type":"custom-title","customTitle":"mine"}"#, r#"{"type":"ai-title","aiTitle":"made"}"#);
        let prompt = r#"{"type":"user","cwd":"/p","message":{"content":"go"}}"#;
        std::fs::write(&path, [prompt, &filler, own, &filler, generated].join("\n")).unwrap();
        let transcript = JsonlFile::open(&path).unwrap();
        let (version, mut earlier) = (FileVersion::of(&path.metadata().unwrap()), None);
        for expected in [("made", true), ("mine", true), ("mine", false)] {
            let claude = crate::history::format_of("claude").unwrap();
            let summary = Summary::read(claude, &transcript, version, earlier.as_ref(), 1_500_000, &|| true).unwrap();
            assert_eq!((summary.title(), summary.is_partial), expected);
            earlier = Some(summary);
        }
    }
}
