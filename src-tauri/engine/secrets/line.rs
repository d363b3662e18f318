//! Where a value ends, in a line that may be a shell command, code or prose.

use super::Span;
use super::proof::Proof;

/// A value is judged by its start, so that a long line of names costs no more than its length.
const JUDGED_BYTES: usize = 256;

pub fn is_operator(letter: char) -> bool {
    matches!(letter, ';' | '&' | '|' | '<' | '>' | '(' | ')' | '`')
}

/// The first run of such letters from `at` on.
pub fn next_run(text: &str, at: usize, is_in_run: impl Fn(char) -> bool) -> Option<Span> {
    let start = at + text[at..].find(&is_in_run)?;
    Some(start..text[start..].find(|letter| !is_in_run(letter)).map_or(text.len(), |length| start + length))
}

pub struct Line<'a> {
    pub text: &'a str,
    pub has_open_quote: bool,
    /// What lies between each pair of quotes, in order of its start.
    strings: Vec<Span>,
}

/// Pairs quotes as a shell does, and those one level further in, where `sh -c '…'` and JSON arguments have theirs.
/// It also says whether one is left open.
fn strings(text: &str) -> (Vec<Span>, bool) {
    let (mut strings, mut open) = (Vec::new(), Vec::<(&str, usize)>::new());
    let mut at = 0;
    while let Some(skipped) = text[at..].find(['\'', '"', '\\']) {
        at += skipped;
        let is_literal =
            matches!(open[..], [("'", _)]) || (text[at..].starts_with("\\'") && matches!(open[..], [("'", _), ..]));
        let length = match text.as_bytes()[at..] {
            [b'\\', b'"' | b'\'' | b'\\', ..] if !is_literal => 2,
            _ => 1,
        };
        let mark = &text[at..at + length];
        match open.iter().position(|(quote, _)| *quote == mark) {
            Some(level) => {
                strings.push(open[level].1..at);
                open.truncate(level);
            }
            // Outside a string `\"` is a plain character.
            None if open.len() < 2 && (["'", "\""].contains(&mark) || (mark == "\\\"" && !open.is_empty())) => {
                open.push((mark, at + length));
            }
            None => {}
        }
        at += length;
    }
    strings.sort_by_key(|string| string.start);
    (strings, !open.is_empty())
}

/// The length of the word that `text` starts with, without the punctuation of a sentence or a list after it.
fn bare_length(text: &str) -> usize {
    let ends = |&(at, letter): &(usize, char)| match letter {
        ',' => text[at + 1..].trim_start_matches(|letter: char| letter.is_ascii_lowercase()).starts_with('='),
        '$' => text[at + 1..].starts_with('('),
        '\\' => !text[at + 1..].starts_with(['!', '$', '#', '*', '@']),
        // From here on are typographic marks, the mask itself, and scripts that have no spaces.
        '\u{2000}'.. | '\'' | '"' => true,
        _ => letter.is_whitespace() || is_operator(letter),
    };
    let run = |from: usize| {
        text[from..].char_indices().map(|(at, letter)| (from + at, letter)).find(ends).map_or(text.len(), |(at, _)| at)
    };
    let mut length = run(0);
    // `Summer(2024)` and `xk9(mq2)vl` are neither a call nor anything that a shell would take.
    if length > 0 && text[length..].starts_with('(') && text[run(length + 1)..].starts_with(')') {
        let (close, is_digit) = (run(length + 1), |letter: char| letter.is_ascii_digit());
        let is_password = (text.starts_with(char::is_uppercase) && text[length..close].matches(is_digit).count() > 2)
            || text[close + 1..].starts_with(char::is_alphanumeric);
        length = if is_password { run(close + 1) } else { length };
    }
    let word = &text[..length];
    word.strip_suffix("**").unwrap_or(word).trim_end_matches([',', '.', ':', ']', '}']).len()
}

impl<'a> Line<'a> {
    pub fn new(text: &'a str) -> Self {
        let (strings, has_open_quote) = strings(text);
        Self { text, has_open_quote, strings }
    }

    /// The first place from `at` on that is no blank.
    pub fn after_blanks(&self, mut at: usize) -> usize {
        while let Some(blank) = [" ", "\t", "\u{a0}", "\\\n"].iter().find(|blank| self.text[at..].starts_with(**blank))
        {
            at += blank.len();
        }
        at
    }

    /// `at`, or the place after the quote that stands there.
    pub fn after_quote(&self, at: usize) -> usize {
        at + ["\\\"", "\"", "'", "“", "‘"]
            .iter()
            .find(|quote| self.text[at..].starts_with(**quote))
            .map_or(0, |quote| quote.len())
    }

    /// The word at `start`, or as much of it as is judged.
    pub fn word(&self, start: usize) -> &'a str {
        let judged = &self.text[start..self.text.floor_char_boundary(start + JUDGED_BYTES)];
        &judged[..bare_length(judged)]
    }

    /// The string whose opening quote ends at `start`.
    pub fn string(&self, start: usize) -> Option<Span> {
        Some(self.strings[self.strings.binary_search_by_key(&start, |string| string.start).ok()?].clone())
    }

    /// Returns the [`Self::string`], unless it seems to be the gap between two strings, as after a wrongly paired quote.
    pub fn quoted_value(&self, start: usize) -> Option<Span> {
        let is_edge = |letter: char| letter.is_whitespace() || is_operator(letter);
        self.string(start).filter(|string| {
            let inside = &self.text[string.clone()];
            let is_gap = inside.contains([' ', '\t']) && (inside.starts_with(is_edge) || inside.ends_with(is_edge));
            !is_gap && !inside.contains('\n')
        })
    }

    /// The value at `at`, without its quotes, if it passes for a secret.
    pub fn secret(&self, at: usize, proof: Proof) -> Option<Span> {
        let start = self.after_quote(at);
        if let Some(string) = self.quoted_value(start).filter(|_| start > at) {
            return proof.is_met_by(&self.text[string.clone()]).then_some(string);
        }
        let word = self.word(start);
        let after = &self.text[start + word.len()..];
        let is_descriptor = word.len() == 1 && after.starts_with(['<', '>']);
        let is_structure = word.starts_with(['[', '{']) && !word.contains(|letter: char| letter.is_ascii_digit());
        let is_lookup = word.ends_with('[') && after.starts_with(['"', '\'']);
        let is_call =
            after.starts_with('(') && word.chars().all(|letter| letter.is_alphanumeric() || "_.:!".contains(letter));
        let is_code = is_structure || is_lookup || is_call;
        (!is_descriptor && !is_code && proof.is_met_by(word)).then(|| start..start + bare_length(&self.text[start..]))
    }

    /// The word in Markdown's code marks at `at`. In a shell those marks run a command instead.
    pub fn secret_in_code_marks(&self, at: usize, proof: Proof) -> Option<Span> {
        let judged = &self.text[at..self.text.floor_char_boundary(at + 16 * JUDGED_BYTES)];
        let inside = judged.strip_prefix('`')?.split_once('`')?.0;
        let before = &self.text[self.text.ceil_char_boundary(at.saturating_sub(JUDGED_BYTES))..at];
        let is_shell = ["echo ", "printf ", "&&", "$"].iter().any(|sign| before.contains(sign))
            || before.split(' ').any(|word| word.len() > 1 && word.starts_with('-'));
        let is_one_word =
            !inside.contains(|letter: char| letter.is_whitespace() || (letter != '&' && is_operator(letter)));
        (is_one_word && !is_shell && proof.is_met_by(inside)).then_some(at + 1..at + 1 + inside.len())
    }
}
