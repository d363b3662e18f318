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
    /// What lies between each pair of quotes, in order of its start.
    strings: Vec<Span>,
}

/// Pairs quotes as a shell does, and those one level further in, where `sh -c '…'` and JSON arguments have theirs.
fn strings(text: &str) -> Vec<Span> {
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
    strings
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
    let word = &text[..text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)];
    word.strip_suffix("**").unwrap_or(word).trim_end_matches([',', '.', ':', ']', '}']).len()
}

impl<'a> Line<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, strings: strings(text) }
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

    /// The string whose opening quote ends at `start`, unless it could be a script.
    pub fn string(&self, start: usize) -> Option<Span> {
        let span = self.strings[self.strings.binary_search_by_key(&start, |string| string.start).ok()?].clone();
        let inside = &self.text[span.clone()];
        let runs_something = inside.contains("$(") || inside.contains(['`', '\n']);
        // Where quotes were paired wrongly, what seems a string is the gap between two, and its edges show that.
        let is_edge = |letter: char| letter.is_whitespace() || is_operator(letter);
        let is_gap = inside.contains([' ', '\t']) && (inside.starts_with(is_edge) || inside.ends_with(is_edge));
        let has_arguments = [" -", " /", " ~"].iter().any(|sign| inside.contains(sign));
        (!runs_something && !is_gap && !has_arguments).then_some(span)
    }

    /// The value at `at`, without its quotes, if it passes for a secret.
    pub fn secret(&self, at: usize, proof: Proof) -> Option<Span> {
        let start = self.after_quote(at);
        if let Some(string) = self.string(start).filter(|_| start > at) {
            return proof.is_met_by(&self.text[string.clone()]).then_some(string);
        }
        let word = self.word(start);
        let after = &self.text[start + word.len()..];
        // The first word of a script is a command.
        let proof =
            if start > at && after.starts_with(' ') && proof < Proof::NotWords { Proof::NotWords } else { proof };
        let is_descriptor = word.len() == 1 && after.starts_with(['<', '>']);
        let is_code = word.starts_with(['[', '{'])
            || (after.starts_with(['(', '"', '\'']) && word.ends_with('['))
            || (after.starts_with('(')
                && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.:!".contains(&byte)));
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
