//! The last prompt and the answer to it, whole.

use std::path::Path;

use dotbar_engine::agents::history::History;
use dotbar_engine::{Doing, Result, secrets};

use crate::escapes::without_escapes;
use crate::history;

/// Both are masked and safe to print.
pub fn last(format: Option<&dyn History>, transcript: &Path) -> Result<(Option<String>, Option<String>)> {
    let Some(format) = format else { return Ok((None, None)) };
    let (mut prompt, mut texts) = (None, Vec::new());
    let read = history::since_last_prompt(format, transcript, |said| match said.is_user {
        true => prompt = Some(said.text),
        false => texts.push(said.text),
    });
    read.doing("read", transcript)?;
    // An agent may write a message again once it has made its calls.
    texts.dedup();
    let answer = texts.iter().rev().map(|text| text.trim_matches('\n')).collect::<Vec<_>>().join("\n\n");
    let shown = |text: String| secrets::mask(without_escapes(&text).trim_end());
    Ok((prompt.map(shown), Some(answer).filter(|answer| !answer.is_empty()).map(shown)))
}
