//! Shows what was said as a matching line or a preview.

use dotbar_engine::agents::said::{LINE_CHARS, MARGIN_CHARS};
use dotbar_engine::secrets::mask;
use dotbar_engine::text::{first_chars, printable, shorten};

const PREVIEW_CHARS: usize = 4000;
const CHARS_BEFORE_MATCH: usize = 24;

/// Escapes go first, so that none can split a secret.
fn masked(text: &str) -> String {
    mask(&text.split('\n').map(|line| printable(&line.replace('\t', "    "))).collect::<Vec<_>>().join("\n"))
}

/// A preview keeps its line breaks.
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
    use dotbar_engine::agents::said::{Said, title_of_prompt};
    use dotbar_engine::jsonl::Json;
    use proptest::prelude::*;

    use super::*;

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
            let quoted = serde_json::json!(text).to_string();
            let typed = Said::new("user", Json::of(&quoted), &[]).map(|said| said.text).unwrap_or_default();
            for line in [title_of_prompt(&typed), matching_line(&text, |text| text.find('x')).unwrap_or_default()] {
                prop_assert!(line.chars().count() <= LINE_CHARS && printable(&line) == line);
            }
        }
    }
}
