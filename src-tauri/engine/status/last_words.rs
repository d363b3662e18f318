//! The one line for a finished turn: the question that its last message ends in, or else that message's first line.
//!
//! The message is read from its end, and not by a Markdown parser, since its middle may have been cut out on the way.

#[cfg(test)]
mod tests;

use crate::{secrets, text};

/// Only so much of a message's end is read, so whoever shortens a message must keep this much.
pub const CLOSING_BYTES: usize = 3000;
/// This much after a cut is masked but never shown, since the cut may have parted a secret from what gives it away.
const MARGIN_BYTES: usize = 400;
const ASKS: &str = "Asks: ";
/// A longer list is a report, and no set of options.
const MOST_OPTIONS: usize = 6;
/// Questions in a row are shown together while they fit in this.
const QUESTIONS_CHARS: usize = 190;
const REMARK_CHARS: usize = 160;
const MARKS: [char; 12] = ['?', '？', '؟', '\u{37e}', '፧', '⁇', '⁈', '⁉', '‽', '﹖', '❓', '❔'];
/// A question with one of these is put to the user. One without may be answered by what follows it.
const PERSONS: [&str; 5] = ["i", "me", "we", "you", "your"];

pub fn last_words(message: &str) -> String {
    match closing_question(&closing_lines(message)) {
        Some(question) => text::detail(&format!("{ASKS}{}", question.replace('`', ""))),
        None => text::headline(message),
    }
}

/// Whether [`last_words`] found a question.
pub(super) fn asks(detail: &str) -> bool {
    detail.starts_with(ASKS)
}

/// The lines at the end, masked, if they may hold a question.
fn closing_lines(message: &str) -> Vec<String> {
    let message = message.trim_end();
    let start = message.ceil_char_boundary(message.len().saturating_sub(CLOSING_BYTES));
    // Most messages ask nothing, and a hook has no time to spare.
    if message[start..].is_ascii() && !message[start..].contains('?') {
        return Vec::new();
    }
    let lines: Vec<_> = message[start..].lines().map(|line| text::printable(&line.replace('\t', "    "))).collect();
    let masked = secrets::mask_lines(&Vec::from_iter(lines.iter().map(String::as_str)));
    let mut margin = if start == 0 { 0 } else { MARGIN_BYTES };
    let fit = |(line, mut masked): (&String, String)| {
        // The mask takes a question mark for the end of the secret.
        if masked.ends_with(secrets::MASK) && line.ends_with(MARKS) {
            masked.push('?');
        }
        let left = margin.saturating_sub(line.len() + 1);
        masked.split_off(masked.ceil_char_boundary(std::mem::replace(&mut margin, left)))
    };
    lines.iter().zip(masked).map(fit).collect()
}

#[derive(PartialEq)]
enum Block {
    Prose(String),
    Heading(String),
    /// The first line of each item.
    List(Vec<String>),
    /// Code, a quotation or a table, in which a question mark is not the agent's own.
    Exhibit,
}

/// The last comes first.
fn blocks(lines: &[String]) -> Vec<Block> {
    let fence = |line: &str| {
        let line = line.trim_start();
        let (marks, language) = line.split_at(line.find(|letter| !"`~".contains(letter)).unwrap_or(line.len()));
        (marks.len() >= 3 && !language.contains('`')).then(|| (marks.to_owned(), !language.trim().is_empty()))
    };
    let (mut blocks, mut lines) = (Vec::new(), lines.iter().rev());
    while let Some(line) = lines.next() {
        let (words, is_indented) = (line.trim(), line.starts_with("  "));
        let block = match (fence(line), list_item(words), blocks.last_mut()) {
            // It opens a block that was never closed, so all below it was code.
            (Some((_, true)), ..) => {
                blocks.clear();
                Block::Exhibit
            }
            (Some((marks, _)), ..) => {
                lines.find(|line| fence(line).is_some_and(|(opening, _)| opening == marks));
                Block::Exhibit
            }
            _ if words.chars().all(|letter| "-*_= ".contains(letter)) => continue,
            // What is indented under an item explains it.
            _ if is_indented && lines.clone().find(|line| is_flush(line)).is_some_and(|up| list_item(up).is_some()) => {
                continue;
            }
            (_, Some(item), Some(Block::List(items))) => {
                items.insert(0, plain(item));
                continue;
            }
            (_, Some(item), _) => Block::List(vec![plain(item)]),
            _ if words.starts_with(['>', '|']) || line.starts_with("    ") => Block::Exhibit,
            _ if is_heading(words) => Block::Heading(plain(words.trim_start_matches('#'))),
            // A sentence may be wrapped over several lines.
            (.., Some(Block::Prose(below))) if below.starts_with(char::is_lowercase) && !words.ends_with('.') => {
                *below = format!("{} {below}", plain(words));
                continue;
            }
            _ => Block::Prose(plain(words)),
        };
        blocks.push(block);
    }
    blocks.dedup_by(|above, below| *above == Block::Exhibit && *below == Block::Exhibit);
    blocks
}

fn is_flush(line: &str) -> bool {
    !line.is_empty() && !line.starts_with("  ")
}

/// A few words in bold, such as "What changed?", serve as one too.
fn is_heading(line: &str) -> bool {
    line.trim_start_matches('#').starts_with(' ')
        || (line.starts_with("**") && line.ends_with("**") && line.is_ascii() && line.split(' ').count() <= 3)
}

/// What follows a bullet, a number or a letter.
fn list_item(line: &str) -> Option<&str> {
    let (marker, item) = line.split_once(' ')?;
    let label = marker.trim_matches(['*', '(']).strip_suffix(['.', ')']);
    let is_label = |label: &str| label.parse::<u8>().is_ok() || label.len() == 1;
    (["-", "*", "+", "•"].contains(&marker) || label.is_some_and(is_label)).then_some(item)
}

/// Without bold and the targets of links. Backticks stay, to tell what is code.
fn plain(line: &str) -> String {
    let pieces = line.trim().split('`').enumerate();
    let pieces = pieces.map(|(index, piece)| if index % 2 == 0 { piece.replace("**", "") } else { piece.to_owned() });
    let mut line = pieces.collect::<Vec<_>>().join("`");
    while let Some(middle) = line.find("](").filter(|&middle| line[..middle].matches('`').count() % 2 == 0)
        && let (Some(start), Some(length)) = (line[..middle].rfind('['), line[middle..].find(')'))
    {
        line.replace_range(middle..=middle + length, "");
        line.remove(start);
    }
    line
}

fn sentences(line: &str) -> Vec<&str> {
    let (mut found, mut start, mut is_code) = (Vec::new(), 0, false);
    for (index, letter) in line.char_indices() {
        is_code ^= letter == '`';
        let (before, after) = line.split_at(index + letter.len_utf8());
        let is_spaced = after.starts_with(' ') && !after.trim_start().starts_with(char::is_lowercase);
        let is_end = match letter {
            '。' | '！' | '？' => after.starts_with(char::is_alphanumeric) || is_spaced,
            '.' => is_spaced && !["e.g.", "i.e.", " vs."].iter().any(|short| before.ends_with(short)),
            _ => is_spaced && (MARKS.contains(&letter) || "!։।".contains(letter)),
        };
        if is_end && !is_code {
            found.push(&line[std::mem::replace(&mut start, before.len())..before.len()]);
        }
    }
    found.push(&line[start..]);
    found.into_iter().map(|sentence| sentence.trim_matches([' ', '*', '_'])).filter(|kept| !kept.is_empty()).collect()
}

fn is_question(sentence: &str) -> bool {
    let sentence = sentence.trim_end_matches(['!', '！', ')', '）', '\u{fe0f}']);
    // Greek asks with a semicolon, Armenian with a mark inside a word, and Japanese often with a particle alone.
    let is_greek = || sentence.contains(|letter| ('α'..='ω').contains(&letter));
    (sentence.ends_with(MARKS) && sentence.contains(char::is_alphanumeric))
        || (sentence.ends_with(';') && is_greek())
        || sentence.contains('՞')
        || sentence.ends_with("か。")
}

/// The questions that a line ends in. `later` is what is said after the line.
fn questions_in(line: &str, later: &str) -> Option<String> {
    let sentences = sentences(line);
    let (asked, after) = sentences.split_at(sentences.iter().rposition(|sentence| is_question(sentence))? + 1);
    let (last, earlier) = asked.split_last()?;
    let remark = after.join(" ") + later;
    let is_aside =
        !remark.contains(char::is_alphanumeric) || (remark.starts_with(['(', '[']) && remark.ends_with([')', ']']));
    let mut words = last.split(|letter: char| !letter.is_alphanumeric());
    let is_to_user = words.any(|word| PERSONS.iter().any(|person| word.eq_ignore_ascii_case(person)));
    let mut questions = (*last).to_owned();
    for question in earlier.iter().rev().take_while(|sentence| is_question(sentence)) {
        if question.chars().count() + questions.chars().count() >= QUESTIONS_CHARS {
            break;
        }
        questions = format!("{question} {questions}");
    }
    (is_aside || (is_to_user && remark.chars().count() <= REMARK_CHARS)).then_some(questions)
}

fn closing_question(lines: &[String]) -> Option<String> {
    match blocks(lines).as_slice() {
        [Block::Heading(last), ..] => questions_in(last, ""),
        [Block::Prose(last), above @ ..] => questions_in(last, "").or_else(|| question_above(above, last)),
        blocks => question_above(blocks, ""),
    }
}

/// A question may have its options below it, or what it is about, and then a remark such as "Let me know."
fn question_above(blocks: &[Block], remark: &str) -> Option<String> {
    match blocks {
        [Block::Prose(line), ..] | [Block::Exhibit, Block::Prose(line), ..] => questions_in(line, remark),
        [Block::List(items), above @ ..] if items.len() <= MOST_OPTIONS => {
            let lead = if let [Block::Prose(lead), ..] = above { lead.as_str() } else { "" };
            questions_in(lead, remark).or_else(|| listed_questions(lead, items, remark))
        }
        _ => None,
    }
}

/// The items do the asking, as after "Would you like me to:".
fn listed_questions(lead: &str, items: &[String], remark: &str) -> Option<String> {
    let opening = sentences(lead).pop().filter(|opening| opening.ends_with([':', '：'])).unwrap_or_default();
    questions_in(&format!("{opening} {}", items.last()?), remark)?;
    let asked = |item: &String| questions_in(item, "").or_else(|| (!opening.is_empty()).then(|| item.clone()));
    Some(format!("{opening} {}", items.iter().filter_map(asked).collect::<Vec<_>>().join(" · ")))
}
