//! The body of a PEM or OpenSSH key, on lines of its own or on one.

use super::Span;
use super::line::next_run;
use super::proof::{has_every_class, is_base64};

/// A shorter piece is part of a key only where the key's end follows it, since it could as well be a command.
const LEAST_PIECE: usize = 16;

/// A full line of a key, which an excerpt may show without its heading. A digest has only one case.
fn is_key_line(word: &str) -> bool {
    matches!(word.len(), 64 | 70) && word.matches('/').count() < 6 && has_every_class(word)
}

/// Each run of base64 in the text. The `n` of a written-out `\n` is not part of one.
fn pieces(text: &str) -> impl Iterator<Item = Span> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let run = next_run(text, at, is_base64)?;
        at = run.end;
        Some(run.start + usize::from(text[..run.start].ends_with('\\'))..run.end)
    })
}

pub fn find(text: &str) -> Vec<Span> {
    let (mut found, mut is_in_key) = (Vec::new(), false);
    for piece in pieces(text) {
        let (word, before, after) = (&text[piece.clone()], &text[..piece.start], &text[piece.end..]);
        if !is_in_key && !is_key_line(word) && !after.starts_with("-----") {
            continue;
        }
        let near = &after[..after.floor_char_boundary(24)];
        // A listing may put a number before each line, and source code quotes around it.
        let is_filler =
            |letter: char| letter.is_ascii_digit() || letter.is_whitespace() || "\\nr\"',+:→".contains(letter);
        let is_last = word.ends_with('=') || near.trim_start_matches(is_filler).starts_with("-----END");
        let ends_line = after.is_empty() || after.starts_with(['\n', '\r', '"', '\'', '\\']);
        if (is_key_line(word) && ends_line && !before.ends_with(['-', '_', '.']))
            || (is_in_key
                && ((word.len() >= LEAST_PIECE && word.contains(char::is_uppercase)) || (is_last && word.len() > 1)))
        {
            found.push(piece);
            is_in_key = !is_last;
        } else if ["KEY", "BLOCK"].contains(&word) && after.starts_with("-----") {
            let heading = &before[before.ceil_char_boundary(before.len().saturating_sub(40))..];
            is_in_key = heading.contains("PRIVATE") && heading.rfind("-BEGIN") > heading.rfind("-END");
        } else {
            is_in_key &= word.chars().all(is_filler);
        }
    }
    found
}
