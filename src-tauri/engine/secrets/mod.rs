//! The one mask for credentials. It hides a secret's own characters, and never a command, a separator or a redirection.

mod commands;
mod line;
mod names;
mod options;
mod private_keys;
mod proof;
mod shapes;
#[cfg(test)]
mod tests;

use std::ops::Range;

use line::Line;

/// What stands in place of a secret.
pub const MASK: &str = "•••";

type Span = Range<usize>;

/// Where the secrets are, in order and apart.
fn find(text: &str) -> Vec<Span> {
    let (mut found, mut start, mut is_in_doubt) = (private_keys::find(text), 0, false);
    // A command that goes on after a backslash is judged whole.
    let ends = text.match_indices('\n').map(|(end, _)| end).filter(|&end| !text[..end].ends_with('\\'));
    for end in ends.chain([text.len()]) {
        let line = Line::new(&text[start..end]);
        let mut spans = [names::find(&line), options::find(&line), shapes::find(line.text)].concat();
        commands::spare(&line, is_in_doubt, &mut spans);
        found.extend(spans.iter().filter(|span| !span.is_empty()).map(|span| start + span.start..start + span.end));
        is_in_doubt |= line.has_open_quote && !line.text.trim_start().starts_with('#');
        start = end + 1;
    }
    found.sort_by_key(|span| span.start);
    found.dedup_by(|later, earlier| {
        let overlaps = later.start <= earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    found
}

/// The `part` of `text`, without what lies in `secrets`.
fn hide(text: &str, part: Span, secrets: &[Span]) -> String {
    let (mut shown, mut next) = (String::with_capacity(part.len()), part.start);
    let from_first = &secrets[secrets.partition_point(|secret| secret.end <= part.start)..];
    for secret in from_first.iter().take_while(|secret| secret.start < part.end) {
        shown.extend([&text[next..secret.start.max(next)], MASK]);
        next = secret.end.min(part.end);
    }
    shown + &text[next..part.end]
}

/// Call it before lines are joined: a line break ends a command, so the word after one is nobody's value.
pub fn mask(text: &str) -> String {
    hide(text, 0..text.len(), &find(text))
}

/// Gives a line for each line.
pub fn mask_lines(lines: &[&str]) -> Vec<String> {
    mask(&lines.join("\n")).split('\n').take(lines.len()).map(str::to_owned).collect()
}

/// Masks a program and its arguments, judging them as the command that a shell would need for them.
pub fn mask_words(words: &[String]) -> Vec<String> {
    let (mut command, mut places) = (String::new(), Vec::new());
    for word in words {
        let is_name = |name: &&str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        let (name, rest) =
            word.split_at(word.split_once('=').map(|(name, _)| name).filter(is_name).map_or(0, |name| name.len() + 1));
        let is_plain = !rest.contains(|letter: char| letter.is_whitespace() || line::is_operator(letter));
        let quote = if is_plain {
            ""
        } else if rest.contains('\'') {
            "\""
        } else {
            "'"
        };
        command.extend([name, quote]);
        places.push((name, command.len()..command.len() + rest.len()));
        command.extend([rest, quote, " "]);
    }
    let secrets = find(&command);
    places.into_iter().map(|(name, rest)| mask(name) + &hide(&command, rest, &secrets)).collect()
}
