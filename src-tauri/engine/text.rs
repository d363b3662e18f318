//! Making other people's text safe to store and to show.

use crate::secrets;

const DETAIL_CHARS: usize = 200;
/// This is enough for a secret that starts inside a detail to be recognised whole.
const MASKED_CHARS: usize = 2000;

/// Controls, line separators and the characters that reorder text.
pub fn is_unsafe(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub fn printable(text: &str) -> String {
    text.chars().filter(|&letter| !is_unsafe(letter)).collect()
}

/// As [`printable`], but newlines and tabs stay.
pub fn printable_lines(text: &str) -> String {
    text.chars().filter(|&letter| matches!(letter, '\n' | '\t') || !is_unsafe(letter)).collect()
}

pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)
}

/// The number of the line that has the byte at `offset`, counted from 1.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// `words` has a space between each two.
pub fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

/// A pattern that ends in `*` stands for all names that begin so.
pub fn fits(name: &str, pattern: &str) -> bool {
    pattern.strip_suffix('*').map_or(name == pattern, |stem| name.starts_with(stem))
}

pub fn first_chars(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}

pub fn shorten(text: &str, chars: usize) -> String {
    if first_chars(text, chars).len() == text.len() {
        return text.to_owned();
    }
    format!("{}…", first_chars(text, chars.saturating_sub(1)).trim_end())
}

/// The start of the text as one printable line, with its secrets masked.
pub fn masked_line(text: &str) -> String {
    let kept = |letter: &char| letter.is_whitespace() || !is_unsafe(*letter);
    let start: String = text.trim_start().chars().take(MASKED_CHARS).filter(kept).collect();
    secrets::mask(&start).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// One short printable line with its secrets masked.
pub fn detail(text: &str) -> String {
    shorten(&masked_line(text), DETAIL_CHARS)
}

pub fn first_line(text: &str) -> &str {
    text.trim_start().lines().next().unwrap_or_default()
}

/// The first line as a detail, without a Markdown heading's marks.
pub fn headline(text: &str) -> String {
    let line = first_line(text);
    detail(line.trim_start_matches('#').strip_prefix(' ').unwrap_or(line))
}

/// The parts that are not empty, with ` · ` between them.
pub fn dotted(parts: &[&str]) -> String {
    parts.iter().copied().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

/// `a`, `a and b`, or `a, b and c`.
pub fn listed(names: &[&str]) -> String {
    match names {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => names.concat(),
    }
}

/// `word`, unless `text` begins with it already.
pub fn unless_said<'a>(word: &'a str, text: &str) -> &'a str {
    if text.strip_prefix(word).is_some_and(|rest| rest.is_empty() || rest.starts_with(' ')) { "" } else { word }
}

pub fn escape_markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// FNV-1a. Stored values need a hash that no Rust release changes, which rules out std's.
pub fn hash(bytes: impl IntoIterator<Item = u8>) -> u32 {
    bytes.into_iter().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// The numbers of `2.1.358` or `3.7.0beta2`, which compare as releases do.
pub fn version(text: &str) -> Option<[u32; 3]> {
    let mut numbers = text.trim().split('.').map(|part| part.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
    Some([numbers.next()??, numbers.next()??, numbers.next().flatten().unwrap_or(0)])
}
