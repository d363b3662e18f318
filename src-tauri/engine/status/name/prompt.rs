//! A prompt in a few words.

use crate::{secrets, text};

const CHARS: usize = 40;
/// No more of a prompt is looked at. A hook keeps as much, so it and the transcript give the same name.
const READ_CHARS: usize = 1000;
/// A shorter prompt, such as "hi" or "go on", says no task, so the next one names the session.
const FEWEST_BYTES: usize = 6;
/// A longer path or URL would leave no room for the words around it.
const PATH_CHARS: usize = 24;
/// Agents put these in a prompt in place of what was pasted.
const PLACEHOLDERS: [&str; 3] = ["[Pasted ", "[Image ", "[paste "];
/// These open the lines of a stack trace or a log that would otherwise pass for a sentence.
const LOG_OPENINGS: [&str; 10] =
    ["Traceback ", "File \"", "at ", "thread '", "npm ERR", "error:", "error[", "warning:", "note:", "fatal:"];

/// The start of the first line that the user wrote, as opposed to pasted, with its secrets masked.
/// It is empty if the prompt says no task.
pub fn name_of_prompt(prompt: &str) -> String {
    let is_kept = |letter: &char| letter.is_whitespace() || !text::is_unsafe(*letter);
    let start: String = whole_words(prompt).trim_start().chars().filter(is_kept).collect();
    let masked = without_placeholders(secrets::mask(&start));
    let lines = || masked.lines().filter(|line| line.contains(char::is_alphanumeric) && !line.starts_with("```"));
    let is_command = masked.starts_with('/') && !masked[1..].split(' ').next().unwrap_or_default().contains('/');
    let written = unquoted_lines(&masked).find(|line| is_sentence(line)).filter(|_| !is_command);
    let name = few_words(written.or_else(|| lines().next()).unwrap_or_default());
    if name.len() < FEWEST_BYTES && !is_command { String::new() } else { name }
}

/// The start of a prompt, without a word that the cut may have split. The mask would not know half a secret.
fn whole_words(prompt: &str) -> &str {
    let start = text::first_chars(prompt, READ_CHARS);
    let is_cut = start.chars().count() == READ_CHARS;
    // Scripts that have no spaces end a word of ASCII too.
    if is_cut { start.trim_end_matches(|letter: char| letter.is_ascii_graphic()) } else { start }
}

fn without_placeholders(mut prompt: String) -> String {
    for opening in PLACEHOLDERS {
        while let Some((start, length)) = prompt.find(opening).and_then(|at| Some((at, prompt[at..].find(']')?))) {
            prompt.replace_range(start..=start + length, "");
        }
    }
    prompt
}

/// The lines outside code fences and outside the tags in which agents attach files.
fn unquoted_lines(prompt: &str) -> impl Iterator<Item = &str> {
    let mut closing = None;
    prompt.lines().filter(move |line| {
        let was_inside = closing.is_some();
        match closing {
            Some(mark) => closing = Some(mark).filter(|mark| !line.contains(mark)),
            None if line.starts_with("```") => closing = Some("```"),
            None if line.starts_with('<') && !line.contains("</") => closing = Some("</"),
            None => {}
        }
        !was_inside && closing.is_none()
    })
}

/// Whether a line reads like something that a person typed. Logs are indented, or begin with a time, a level or a place.
fn is_sentence(line: &str) -> bool {
    let first = line.split_whitespace().next().unwrap_or_default();
    let is_level = matches!(first.trim_end_matches(':'), "ERROR" | "WARN" | "WARNING" | "INFO" | "DEBUG" | "FAIL")
        || ["Error:", "Exception:"].iter().any(|ending| first.ends_with(ending));
    let is_place = first.contains(':') && first.contains(|letter: char| letter.is_ascii_digit()) && first.contains('.');
    line.starts_with(|letter: char| letter.is_alphabetic() || "#@`\"'".contains(letter))
        && line.len() >= FEWEST_BYTES
        && !is_level
        && (!is_place || first.contains("://"))
        && !LOG_OPENINGS.iter().any(|opening| line.starts_with(opening))
}

fn few_words(line: &str) -> String {
    let words = line.split_whitespace().skip_while(|word| word.chars().all(|letter| "#-*>".contains(letter)));
    let whole = text::printable(&words.map(end_of_path).collect::<Vec<_>>().join(" "));
    if whole.chars().count() <= CHARS {
        return whole.trim_end_matches([':', '.']).to_owned();
    }
    // Some scripts have no spaces, and one long word may be most of the line.
    match text::first_chars(&whole, CHARS).rsplit_once(' ').filter(|(words, _)| words.chars().count() >= CHARS / 2) {
        Some((words, _)) => format!("{}…", words.trim_end_matches([',', ':', ';', '.'])),
        None => text::shorten(&whole, CHARS),
    }
}

/// The last two parts of a long path or URL.
fn end_of_path(word: &str) -> &str {
    let slash = word.trim_end_matches('/').rmatch_indices('/').nth(1).filter(|_| word.chars().count() > PATH_CHARS);
    slash.map_or(word, |(at, _)| &word[at + 1..])
}
