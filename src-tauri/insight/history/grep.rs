//! Searches what the user and the agent said. The file's bytes are searched first, and only lines that pass are parsed.

use dotbar_engine::agents::history::History;
use dotbar_engine::jsonl::{JsonlFile, lines, stop_if, with_record};
use regex::bytes::{Regex, RegexBuilder};

use super::words;

/// So much of the text is enough to pick the lines, and keeps the pattern quick.
const SIEVE_CHARS: usize = 48;
/// A command's name and its arguments are typed with a space between them, and may be stored in a tag each.
const SPACE_OR_TAGS: &str = r"(?: |</[a-z<>\\-]+>)";

pub struct Grep {
    /// This picks lines by the file's bytes, in which the text may be escaped.
    sieve: Regex,
    /// This finds the text once it is decoded.
    exact: Regex,
}

/// The ways in which JSON writers spell a character.
fn spellings(letter: char) -> String {
    let quoted = serde_json::Value::from(letter.to_string()).to_string();
    let plain = regex::escape(&quoted[1..quoted.len() - 1]);
    if letter.is_ascii() && !"<>&'/".contains(letter) {
        return plain;
    }
    let escaped = |case: String| case.encode_utf16().map(|unit| format!(r"\\u{unit:04x}")).collect::<String>();
    let cases = [letter.to_string(), letter.to_lowercase().collect(), letter.to_uppercase().collect()];
    format!("(?:{}{plain}|{})", if letter == '/' { r"\\?" } else { "" }, cases.map(escaped).join("|"))
}

impl Grep {
    /// Gives `None` for a text too long to search for.
    pub fn new(text: &str) -> Option<Self> {
        let compile = |pattern: &str| RegexBuilder::new(pattern).case_insensitive(true).build().ok();
        let sieve: String = text.chars().take(SIEVE_CHARS).map(spellings).collect();
        let sieve = sieve.replacen(' ', SPACE_OR_TAGS, 1);
        Some(Self { sieve: compile(&sieve)?, exact: compile(&regex::escape(text))? })
    }

    /// The first matching line. `goes_on` is asked after each block.
    pub fn search(&self, format: &dyn History, transcript: &JsonlFile, goes_on: &dyn Fn() -> bool) -> Option<String> {
        let find = |text: &str| self.exact.find(text.as_bytes()).map(|found| found.start());
        let in_line = |line: &[u8]| {
            let said = with_record(line, |record| format.said(record))?;
            said.iter().find_map(|said| words::matching_line(&said.text, find))
        };
        let mut found = None;
        let read = transcript.forwards(0..u64::MAX, |block| {
            found = lines::matching(block, &self.sieve).filter(|line| !format.is_silent(line)).find_map(in_line);
            stop_if(found.is_some() || !goes_on())
        });
        read.ok().and(found)
    }
}
