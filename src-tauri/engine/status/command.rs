//! Recognising a tool call's shell command in the process table, without storing the command.
//!
//! Agents wrap and re-quote a command before they run it, so only its letters and digits count.

use serde::{Deserialize, Serialize};

use crate::text;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint {
    length: usize,
    hash: u32,
    /// The arguments of each `status` call that the command spells out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    status_calls: Vec<u32>,
    /// The last of several commands, or one that variables precede. A shell replaces itself with that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    last_step: Option<u32>,
}

/// A running `status`, as the process table shows it.
#[derive(Debug, Default)]
pub struct Caller {
    /// These leave out the program's name.
    pub arguments: Vec<String>,
    /// The command lines from the caller up to its agent.
    pub command_lines: Vec<Vec<String>>,
}

fn letters(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().filter(u8::is_ascii_alphanumeric)
}

fn hash_words(words: &[String]) -> u32 {
    text::hash(words.iter().flat_map(|word| letters(word)))
}

impl Fingerprint {
    pub fn new(command: &str, status_calls: &[Vec<String>]) -> Self {
        let status_calls = status_calls.iter().map(|arguments| hash_words(arguments)).collect();
        let last = command.trim_end().rsplit(['&', '|', ';', '\n']).next().unwrap_or_default().split_whitespace();
        let last: Vec<_> = last.skip_while(|word| word.contains('=') || *word == "exec").map(str::to_owned).collect();
        let (hash, last_step) = (text::hash(letters(command)), Some(hash_words(&last)));
        Self { length: letters(command).count(), hash, status_calls, last_step: last_step.filter(|step| *step != hash) }
    }

    /// Whether this command line is the command, or a shell that was given it.
    fn is_run_by(&self, command_line: &[String]) -> bool {
        let is_whole = |text: &str| letters(text).count() == self.length && text::hash(letters(text)) == self.hash;
        let is_evaluated = |text: &str| {
            text.split_once("eval ").is_some_and(|(_, rest)| text::hash(letters(rest).take(self.length)) == self.hash)
        };
        self.length > 0
            && (is_whole(&command_line.concat())
                || command_line.iter().any(|word| is_whole(word) || is_evaluated(word)))
    }

    /// Whether the command stands somewhere in this command line as whole words, or the line is its last step.
    pub(super) fn is_within(&self, command_line: &[String]) -> bool {
        let line = command_line.join(" ");
        let words: Vec<_> =
            line.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let offsets: Vec<_> =
            words.iter().scan(0, |end, word| Some(std::mem::replace(end, *end + word.len()))).collect();
        let all = words.concat();
        let is_at = |&start: &usize| {
            let end = start + self.length;
            (end == all.len() || offsets.binary_search(&end).is_ok())
                && text::hash(all[start..end].bytes()) == self.hash
        };
        !all.is_empty()
            && (self.last_step == Some(hash_words(command_line)) || self.length > 0 && offsets.iter().any(is_at))
    }

    /// How strongly this command accounts for the caller; `None` if it does not.
    pub(super) fn claim_on(&self, caller: &Caller) -> Option<usize> {
        if caller.command_lines.iter().any(|line| self.is_run_by(line)) {
            return Some(self.length);
        }
        self.status_calls.contains(&hash_words(&caller.arguments)).then_some(0)
    }
}
