//! The last prompt and the answer to it, whole.

use std::path::Path;

use dotbar_engine::agents::history::History;
use dotbar_engine::agents::said::Said;
use dotbar_engine::{Doing, Result, secrets};

use crate::escapes::without_escapes;
use crate::history;

/// Both are masked and safe to print.
pub fn last(format: Option<&dyn History>, transcript: &Path) -> Result<(Option<String>, Option<String>)> {
    let Some(format) = format else { return Ok((None, None)) };
    let read = |path: &Path| -> Result<Vec<Said>> {
        let mut all = Vec::new();
        history::since_last_prompt(format, path, |said| all.push(said)).doing("read", path)?;
        Ok(all)
    };
    let mut said = read(transcript)?;
    if let Some(earlier) = said.is_empty().then(|| format.moved_from(transcript)).flatten() {
        said = read(&earlier)?;
    }
    let prompt = said.pop_if(|oldest| oldest.is_user).map(|oldest| oldest.text);
    let mut texts = Vec::from_iter(said.into_iter().map(|said| said.text));
    // An agent may write a message again once it has made its calls.
    texts.dedup();
    let answer = texts.iter().rev().map(|text| text.trim_matches('\n')).collect::<Vec<_>>().join("\n\n");
    let shown = |text: String| secrets::mask(without_escapes(&text).trim_end());
    Ok((prompt.map(shown), Some(answer).filter(|answer| !answer.is_empty()).map(shown)))
}
