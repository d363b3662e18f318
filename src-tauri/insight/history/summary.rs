//! What a listing needs of one session's file.
//!
//! The user's title can be anywhere, so the file is searched for the few lines that may hold one, without parsing the
//! rest. That is done once: a later listing goes on where this one stopped.

use std::io;
use std::os::unix::fs::FileExt;

use dotbar_engine::files::MIB;
use dotbar_engine::text::hash;
use serde::{Deserialize, Serialize};

use super::formats::Format;
use super::json::with_record;
use super::transcript::{Transcript, stop_if};
use super::{lines, words};
use crate::running::is_session_id;

const HEAD_BYTES: u64 = 4 * lines::LINE_LIMIT;
const HEAD_LINES: usize = 10_000;
/// How much of one file a listing searches for titles. It also searches the end; the next listing takes the rest.
pub const SEARCH_BUDGET: u64 = 2048 * MIB;
const TAIL: u64 = MIB;
const PATH_LIMIT: usize = 4096;

/// Ready to show; empty if there is none.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Titles {
    pub own: String,
    pub generated: String,
}

/// From the first lines, which are read again whenever the file has changed.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Head {
    pub id: String,
    pub cwd: String,
    pub prompt: String,
    pub titles: Titles,
    pub is_hidden: bool,
    /// The agent, if the file tells it more surely than its place does.
    pub written_by: Option<String>,
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Summary {
    pub head: Head,
    /// The last of those that were appended.
    pub titles: Titles,
    pub is_partial: bool,
    searched_to: u64,
    /// Of the bytes just before `searched_to`: it tells an append from a rewrite.
    seam: u32,
}

fn seam(transcript: &Transcript, offset: u64) -> io::Result<u32> {
    let mut bytes = vec![0; offset.min(256) as usize];
    let start = offset - bytes.len() as u64;
    transcript.file.read_exact_at(&mut bytes, start).map(|()| hash(bytes))
}

fn read_head(format: &dyn Format, transcript: &Transcript) -> io::Result<Head> {
    let (mut head, mut count) = (Head::default(), 0);
    transcript.forwards(0..HEAD_BYTES, |block| {
        lines::split(block).try_for_each(|line| {
            with_record(line, |record| {
                format.read_head(record, &mut head);
                if head.prompt.is_empty() {
                    let prompt = format.said(record).into_iter().find(|said| said.is_user);
                    head.prompt = prompt.map(|said| words::title_of_prompt(&said.text)).unwrap_or_default();
                }
            });
            count += 1;
            let has_header = !head.id.is_empty() || !head.cwd.is_empty();
            stop_if(head.is_hidden || (has_header && !head.prompt.is_empty()) || count == HEAD_LINES)
        })
    })?;
    format.finish_head(transcript, &mut head);
    let is_listed = !head.is_hidden && is_session_id(&head.id) && head.cwd.len() <= PATH_LIMIT;
    Ok(if is_listed { head } else { Head { is_hidden: true, ..Head::default() } })
}

impl Summary {
    /// `earlier` is from when the same file was this long or shorter. `goes_on` is asked after each block.
    pub fn read(
        format: &dyn Format,
        transcript: &Transcript,
        earlier: Option<&Self>,
        budget: u64,
        goes_on: &dyn Fn() -> bool,
    ) -> io::Result<Self> {
        let head = read_head(format, transcript)?;
        let Some(marker) = format.title_marker().filter(|_| !head.is_hidden) else {
            return Ok(Self { head, ..Self::default() });
        };
        let still_holds = |earlier: &&Self| {
            earlier.searched_to > 0
                && earlier.head.id == head.id
                && seam(transcript, earlier.searched_to).is_ok_and(|seam| seam == earlier.seam)
        };
        let Self { mut titles, searched_to: start, .. } = earlier.filter(still_holds).cloned().unwrap_or_default();
        let mut is_partial = transcript.size > start + budget;
        let mut was_stopped = false;
        let mut search = |block: &[u8]| {
            for line in lines::matching(block, marker) {
                with_record(line, |record| format.read_title(record, &mut titles));
            }
            was_stopped |= !goes_on();
            stop_if(was_stopped)
        };
        let mut searched_to = transcript.forwards(start..start + budget, &mut search)?;
        if is_partial {
            transcript.forwards(transcript.size.saturating_sub(TAIL)..transcript.size, &mut search)?;
            // A line too long to read must not hold every listing at its start.
            searched_to =
                searched_to.max(if was_stopped { 0 } else { (start + budget).saturating_sub(lines::LINE_LIMIT) });
        }
        is_partial |= was_stopped;
        Ok(Self { head, titles, is_partial, searched_to, seam: seam(transcript, searched_to)? })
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
        let transcript = Transcript::open(&path).unwrap();
        let mut earlier = None;
        for expected in [("made", true), ("mine", true), ("mine", false)] {
            let claude = crate::history::formats::ALL[0];
            let summary = Summary::read(claude, &transcript, earlier.as_ref(), 1_500_000, &|| true).unwrap();
            assert_eq!((summary.title(), summary.is_partial), expected);
            earlier = Some(summary);
        }
    }
}
