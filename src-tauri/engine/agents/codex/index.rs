//! `session_index.jsonl`, which has the sessions' names. A rename is appended, so the last line for a session counts.

use std::ops::ControlFlow;
use std::path::Path;

use crate::jsonl::{JsonlFile, holds, lines, with_record};

pub const FILE: &str = "session_index.jsonl";

/// Visits each id and name in the last `reach` bytes, newest first. Only the lines that hold `hint` are parsed.
pub fn visit_names(folder: &Path, reach: u64, hint: &str, mut visit: impl FnMut(&str, &str) -> ControlFlow<()>) {
    let in_block = |block: &[u8]| {
        let hinted = holds(block, hint).then(|| lines::split(block).rev()).into_iter().flatten();
        hinted.filter(|line| holds(line, hint)).try_for_each(|line| {
            let flow = with_record(line, |record| visit(&record.text("id"), &record.text("thread_name")));
            flow.unwrap_or(ControlFlow::Continue(()))
        })
    };
    // Without an index, the sessions only lack their names.
    JsonlFile::open(&folder.join(FILE)).and_then(|index| index.backwards(reach, in_block)).ok();
}
