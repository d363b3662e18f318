//! What the user or the agent said in a transcript, and the title that is made of it.

use std::borrow::Cow;

use crate::jsonl::{Json, lines};
use crate::text::{first_chars, masked_line, shorten};

pub const LINE_CHARS: usize = 200;
/// Text is masked this far beyond what is shown, so that a cut does not part a secret from what gives it away.
pub const MARGIN_CHARS: usize = 400;
/// A title is made from no more of a prompt, which spares a huge one another copy.
const PROMPT_CHARS: usize = 1 << 20;
/// The search for each tag that is never closed reads the rest of the text.
const UNCLOSED_TAGS: usize = 16;
/// This bounds the list of spans in one text. Any more stay in it.
const SPAN_LIMIT: usize = 100_000;

pub struct Said {
    pub is_user: bool,
    pub text: String,
}

impl Said {
    /// `content` is a string, or parts of which only the text counts: no tool call, result, image or thought.
    /// `injected` lists how the texts open that the agent writes in the user's name.
    pub fn new(role: &str, content: Json, injected: &[&str]) -> Option<Self> {
        let is_user = role == "user";
        if !is_user && role != "assistant" {
            return None;
        }
        let parts = content.items().map(Json::object).filter(|part| {
            matches!(&*part.text("type"), "" | "text" | "input_text" | "output_text") && !part.is_true("thought")
        });
        let texts = parts.map(|part| part.text("text")).chain([content.text()]);
        let mut texts = texts.map(|text| if is_user { typed(owned(text), injected) } else { owned(text) });
        let mut text = texts.find(|text| !text.trim().is_empty())?;
        texts.filter(|more| !more.trim().is_empty()).for_each(|more| text.extend(["\n", &more]));
        Some(Self { is_user, text })
    }

    /// What the user typed to run a command, which the transcript has in another form.
    pub fn command(name: &str, arguments: &str) -> Self {
        Self { is_user: true, text: format!("{name} {}", arguments.trim()).trim_end().to_owned() }
    }
}

fn owned(text: Cow<str>) -> String {
    match text {
        Cow::Borrowed(text) => String::with_capacity(lines::room_for(text.len())) + text,
        Cow::Owned(text) => text,
    }
}

/// What the user really typed. Agents' own tags have compound names, such as `system-reminder`; pasted HTML does not.
fn typed(text: String, injected: &[&str]) -> String {
    let rest = without_spans(text, |name| name.contains(['-', '_']) && !name.starts_with("pasted"));
    if injected.iter().any(|opening| rest.trim_start().starts_with(opening)) { String::new() } else { rest }
}

/// Replaces each `<name>…</name>` that `is_dropped` picks by a space. It works in place, since a prompt can be huge.
fn without_spans(text: String, is_dropped: impl Fn(&str) -> bool) -> String {
    let (mut spans, mut rest, mut unclosed) = (Vec::new(), text.as_str(), 0);
    while let Some((_, tag)) = rest.split_once('<').filter(|_| unclosed < UNCLOSED_TAGS && spans.len() < SPAN_LIMIT) {
        let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
        let (name, inside) = tag.split_at(tag.find(|letter| !is_in_name(letter)).unwrap_or(tag.len()));
        let is_span = !name.is_empty() && inside.starts_with(['>', ' ']) && is_dropped(name);
        if let Some((_, after)) = is_span.then(|| inside.split_once(&format!("</{name}>"))).flatten() {
            spans.push(text.len() - tag.len() - 1..text.len() - after.len());
            rest = after;
        } else {
            unclosed += usize::from(is_span);
            rest = tag;
        }
    }
    let (mut bytes, mut kept, mut next) = (text.into_bytes(), 0, 0);
    for span in spans {
        bytes.copy_within(next..span.start, kept);
        kept += span.start - next;
        bytes[kept] = b' ';
        (kept, next) = (kept + 1, span.end);
    }
    bytes.drain(kept..next);
    // Every cut is beside an ASCII character.
    String::from_utf8(bytes).unwrap_or_default()
}

pub fn title(text: &str) -> String {
    shorten(&masked_line(first_chars(text.trim_start(), LINE_CHARS + MARGIN_CHARS)), LINE_CHARS)
}

pub fn title_of_prompt(text: &str) -> String {
    let outside = without_spans(first_chars(text, PROMPT_CHARS).to_owned(), |_| true);
    title(if outside.trim().is_empty() { text } else { &outside })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn titles_lose_spans_spaces_controls_and_secrets() {
        for (prompt, expected) in [
            ("<file name=\"a\">x\ny</file> fix\n\tthis", "fix this"),
            ("is a < b in Vec<T>?", "is a < b in Vec<T>?"),
            ("<task>all of it</task>", "<task>all of it</task>"),
            ("\u{1b}]0;x\u{7} \u{202e}use API_KEY=abc", "]0;x use API_KEY=•••"),
        ] {
            assert_eq!(title_of_prompt(prompt), expected);
        }
        assert_eq!(title(&"é".repeat(999)), "é".repeat(199) + "…");
    }

    #[test]
    fn a_prompt_loses_its_spans_without_being_copied() {
        let prompt = "<a-b>x</a-b>é <b>1</b><c_d e>日</c_d> <f-g> end".to_owned();
        let place = prompt.as_ptr();
        let rest = typed(prompt, &[]);
        assert_eq!((rest.as_str(), rest.as_ptr()), (" é <b>1</b>  <f-g> end", place));
    }
}
