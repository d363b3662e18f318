//! What was said, and how it is shown: as a title, a matching line or a preview.

use std::borrow::Cow;

use dotbar_engine::secrets::mask;
use dotbar_engine::text::{first_chars, masked_line, printable, shorten};

use super::json::Json;

const LINE_CHARS: usize = 200;
const PREVIEW_CHARS: usize = 4000;
/// Text is masked this far beyond what is shown, so that a cut does not part a secret from what gives it away.
const MARGIN_CHARS: usize = 400;
/// A title is made from no more of a prompt, which spares a huge one another copy.
const PROMPT_CHARS: usize = 1 << 20;
const CHARS_BEFORE_MATCH: usize = 24;
/// The search for each tag that is never closed reads the rest of the text.
const UNCLOSED_TAGS: usize = 16;
/// Bounds the list of spans in one text. Any more stay in it.
const SPAN_LIMIT: usize = 100_000;

/// How the text opens that agents write in the user's name.
const INJECTED: [&str; 8] = [
    "<command-",
    "<local-command",
    "Caveat:",
    "[Request interrupted by user",
    "<environment_context",
    "<user_instructions",
    "# AGENTS.md",
    "<session_context",
];

pub struct Said {
    pub is_user: bool,
    pub text: String,
}

impl Said {
    /// `content` is a string, or parts of which only the text counts: no tool call, result, image or thought.
    pub fn new(role: &str, content: Json) -> Option<Self> {
        let is_user = role == "user";
        if !is_user && role != "assistant" {
            return None;
        }
        let parts = content.items().map(Json::object).filter(|part| {
            matches!(&*part.text("type"), "" | "text" | "input_text" | "output_text") && !part.is_true("thought")
        });
        let texts = parts.map(|part| part.text("text")).chain([content.text()]);
        let mut texts = texts.map(|text| if is_user { typed(owned(text)) } else { owned(text) });
        let mut text = texts.find(|text| !text.trim().is_empty())?;
        texts.filter(|more| !more.trim().is_empty()).for_each(|more| text.extend(["\n", &more]));
        Some(Self { is_user, text })
    }
}

fn owned(text: Cow<str>) -> String {
    match text {
        Cow::Borrowed(text) => String::with_capacity(super::lines::room_for(text.len())) + text,
        Cow::Owned(text) => text,
    }
}

/// Agents' own tags have compound names, such as `system-reminder`; the HTML that users paste does not.
fn typed(text: String) -> String {
    let rest = without_spans(text, |name| name.contains(['-', '_']) && !name.starts_with("pasted"));
    if INJECTED.iter().any(|opening| rest.trim_start().starts_with(opening)) { String::new() } else { rest }
}

/// In place, since a prompt can be as long as its line.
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

/// Escapes go first, so that none can split a secret.
fn masked(text: &str) -> String {
    mask(&text.split('\n').map(|line| printable(&line.replace('\t', "    "))).collect::<Vec<_>>().join("\n"))
}

/// Keeps its line breaks.
pub fn preview(text: &str) -> String {
    shorten(&masked(first_chars(text.trim(), PREVIEW_CHARS + MARGIN_CHARS)), PREVIEW_CHARS)
}

fn last_chars(text: &str, count: usize) -> &str {
    &text[text.char_indices().rev().nth(count - 1).map_or(0, |(start, _)| start)..]
}

/// The line of `text` in which `find` finds something, cut so that the match shows.
pub fn matching_line(text: &str, find: impl Fn(&str) -> Option<usize>) -> Option<String> {
    let (before, after) = text.split_at(find(text)?);
    let (before, after) = (last_chars(before, MARGIN_CHARS), first_chars(after, LINE_CHARS + MARGIN_CHARS));
    // The line before and the line after come along, since they may show it to be part of a private key.
    let before = &before[before.rmatch_indices('\n').nth(1).map_or(0, |(at, _)| at + 1)..];
    let after = &after[..after.match_indices('\n').nth(1).map_or(after.len(), |(at, _)| at)];
    let its_line = |text: &str| {
        let masked = masked(text);
        let line = masked.split('\n').nth(before.matches('\n').count()).unwrap_or_default();
        line.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let line = its_line(&format!("{before}{after}"));
    // The match may itself have been masked.
    let at = find(&line).unwrap_or_else(|| line.floor_char_boundary(its_line(before).len()));
    let lead = last_chars(&line[..at], CHARS_BEFORE_MATCH);
    let fits = lead.len() == at
        || ((before.len() < MARGIN_CHARS || before.contains('\n')) && line.chars().count() <= LINE_CHARS);
    Some(shorten(&if fits { line } else { format!("…{}", &line[at - lead.len()..]) }, LINE_CHARS))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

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
        let rest = typed(prompt);
        assert_eq!((rest.as_str(), rest.as_ptr()), (" é <b>1</b>  <f-g> end", place));
    }

    #[test]
    fn a_match_shows_in_a_long_line_and_a_secret_does_not() {
        let line = |text: &str, word: &str| matching_line(text, |text| text.find(word));
        let long = format!("first\n{} needle {}\nlast", "a".repeat(900), "b".repeat(900));
        assert!(line(&long, "needle").unwrap().starts_with(&format!("…{} needle b", "a".repeat(23))));
        assert_eq!(line("one\nuse password=hunter2 now", "hunter").unwrap(), "use password=••• now");
        let key = "see\n-----BEGIN RSA PRIVATE KEY-----\nMIIabc\n-----END RSA PRIVATE KEY-----\nthanks";
        assert_eq!(line(key, "MII").unwrap(), "•••");
        assert_eq!(preview(key), "see\n-----BEGIN RSA PRIVATE KEY-----\n•••\n-----END RSA PRIVATE KEY-----\nthanks");
        assert_eq!(preview(&"MIIEvgQ1".repeat(8)), "•••");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_becomes_a_printable_line(text in "(<a-b>|</a-b>|<|é|x|token=|[ \n\r\u{1b}]){0,300}") {
            for line in [title_of_prompt(&typed(text.clone())), matching_line(&text, |text| text.find('x')).unwrap_or_default()] {
                prop_assert!(line.chars().count() <= LINE_CHARS && printable(&line) == line);
            }
        }
    }
}
