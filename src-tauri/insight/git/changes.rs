//! `git status`, read in the form that survives any file name.

use std::fmt::Write;

use dotbar_engine::{Result, text};
use serde::Serialize;

use super::program::{Git, output};

#[derive(Clone, Debug, PartialEq, Serialize, ts_rs::TS)]
pub struct FileChange {
    /// The path starts at the root, and is as `path_text` writes it.
    pub path: String,
    /// `conflicted`, `modified`, `added`, `deleted`, `renamed`, `copied`, `retyped` or `untracked`.
    pub status: String,
    /// The earlier path of a renamed or copied file.
    pub from: Option<String>,
    /// Some of the change is in the index.
    pub is_staged: bool,
}

pub struct Entry {
    pub path: Vec<u8>,
    pub from: Option<Vec<u8>>,
    pub status: &'static str,
    is_staged: bool,
}

#[derive(Default)]
pub struct Status {
    pub commit: Option<String>,
    pub branch: Option<String>,
    pub upstream: Option<String>,
    /// `None` also for an upstream that is gone.
    pub ahead_behind: Option<(u32, u32)>,
    pub entries: Vec<Entry>,
}

fn quoted(name: &[u8]) -> String {
    let mut out = String::from('"');
    let octal = |out: &mut String, bytes: &[u8]| bytes.iter().for_each(|byte| _ = write!(out, "\\{byte:03o}"));
    for chunk in name.utf8_chunks() {
        for letter in chunk.valid().chars() {
            match letter {
                '"' | '\\' | '\n' | '\t' => out.extend(letter.escape_default()),
                _ if text::is_unsafe(letter) => octal(&mut out, letter.to_string().as_bytes()),
                _ => out.push(letter),
            }
        }
        octal(&mut out, chunk.invalid());
    }
    out + "\""
}

/// Returns the name as it is. One that is not UTF-8, or could pass for such a one, is quoted as git does it: `"caf\351"`.
pub fn path_text(name: &[u8]) -> String {
    let plain = str::from_utf8(name).ok().filter(|name| !(name.starts_with('"') && name.ends_with('"')));
    plain.map_or_else(|| quoted(name), str::to_owned)
}

/// A change's path for a terminal. `diff` takes this form too.
pub fn printable_path(path: &str) -> String {
    if path.contains(text::is_unsafe) { quoted(path.as_bytes()) } else { path.to_owned() }
}

impl Entry {
    pub fn committed(letters: &[u8], path: &[u8], from: Option<&[u8]>) -> Self {
        Self { path: path.into(), from: from.map(Vec::from), status: word(letters), is_staged: false }
    }

    pub fn change(&self) -> FileChange {
        let from = self.from.as_deref().map(path_text);
        FileChange { path: path_text(&self.path), status: self.status.to_owned(), from, is_staged: self.is_staged }
    }
}

fn word(letters: &[u8]) -> &'static str {
    let words = [(b'D', "deleted"), (b'R', "renamed"), (b'C', "copied"), (b'A', "added"), (b'T', "retyped")];
    words.into_iter().find(|(letter, _)| letters.contains(letter)).map_or("modified", |(_, word)| word)
}

impl Status {
    pub fn read(git: &mut Git) -> Result<Self> {
        git.turn_off_submodules_helpers()?;
        // A home folder that is kept in git is usually set to hide untracked files.
        let hides_untracked = matches!(git.value("status.showuntrackedfiles"), Some("no" | "false" | "off" | "0"));
        let mut command = git.command_for_submodules();
        command.args(["status", "--porcelain=v2", "-z", "--branch", "--ahead-behind", "--renames"]);
        let listing =
            output(command.arg(if hides_untracked { "--untracked-files=no" } else { "--untracked-files=all" }))?;
        let mut status = Self::default();
        let mut records = listing.split(|&byte| byte == 0);
        while let Some(record) = records.next() {
            let letters = record.get(2..4).unwrap_or(b"..");
            let (fields_before_path, word) = match record.first() {
                Some(b'1') => (8, word(letters)),
                Some(b'2') => (9, word(letters)),
                Some(b'u') => (10, "conflicted"),
                Some(b'?') => (1, "untracked"),
                _ => {
                    status.take_header(&String::from_utf8_lossy(record));
                    continue;
                }
            };
            let path = record.splitn(fields_before_path + 1, |&byte| byte == b' ').last().unwrap_or_default().into();
            let from = if record[0] == b'2' { records.next().map(Vec::from) } else { None };
            let is_staged = matches!(record[0], b'1' | b'2') && letters[0] != b'.';
            status.entries.push(Entry { path, from, status: word, is_staged });
        }
        status.entries.sort_by_key(|entry| (entry.status != "conflicted", entry.status == "untracked"));
        Ok(status)
    }

    fn take_header(&mut self, line: &str) {
        match line.strip_prefix("# branch.").and_then(|rest| rest.split_once(' ')) {
            Some(("oid", hash)) if hash != "(initial)" => self.commit = Some(hash.to_owned()),
            Some(("head", name)) if name != "(detached)" => self.branch = Some(name.to_owned()),
            Some(("upstream", name)) => self.upstream = Some(name.to_owned()),
            Some(("ab", counts)) => {
                let (ahead, behind) = counts.split_once(" -").unwrap_or_default();
                self.ahead_behind = ahead.parse().ok().zip(behind.parse().ok());
            }
            _ => {}
        }
    }

    /// What changes are measured against: HEAD, or the empty tree before the first commit.
    pub fn baseline(&self, git: &Git) -> Result<String> {
        self.commit.clone().map_or_else(|| git.text(&["hash-object", "-t", "tree", "--stdin"]), Ok)
    }
}
