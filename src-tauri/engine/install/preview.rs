//! What the user is shown before anything changes.

use std::path::Path;

use serde::{Deserialize, Serialize};
use similar::{Change, ChangeTag, TextDiff};

use crate::paths::Paths;
use crate::{Result, refusal, secrets, text};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ts_rs::TS)]
pub struct Preview {
    pub agents: Vec<String>,
    pub files: Vec<PreviewedFile>,
    /// Read-only files, with the lines that the user would have to change.
    pub by_hand: Vec<PreviewedFile>,
    pub notes: Vec<String>,
    /// A profile that suits this machine and is not yet in force.
    pub offered_profile: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ts_rs::TS)]
pub struct PreviewedFile {
    pub path: String,
    pub reasons: Vec<String>,
    /// The changed lines, or for a change to make by hand a whole unified diff.
    pub diff: Vec<String>,
}

impl Preview {
    /// Refuses a plan that was made again after the user agreed to `shown`, if it differs.
    pub fn check_same_as(&self, shown: &Self) -> Result<()> {
        let is_same = self.agents == shown.agents && self.files == shown.files;
        is_same.then_some(()).ok_or_else(|| refusal!("something changed after the preview"; "look at it again"))
    }
}

impl PreviewedFile {
    pub(super) fn without_diff(paths: &Paths, path: &Path, why: &str) -> Self {
        Self { path: paths.abbreviate(path), reasons: vec![why.to_owned()], diff: Vec::new() }
    }
}

fn lines(text: &str) -> Vec<&str> {
    text.lines().flat_map(|line| line.split('\r')).collect()
}

/// The user's own lines may hold keys. They are masked together, since a key can span several.
fn masked(lines: &[&str]) -> Vec<String> {
    let printable: Vec<_> = lines.iter().map(|line| text::printable(&line.replace('\t', "  "))).collect();
    secrets::mask_lines(&printable.iter().map(String::as_str).collect::<Vec<_>>())
}

/// These lines are only for reading, so a line that just gains or loses its comma is left out.
pub(super) fn changed_lines(before: &str, after: &str) -> Vec<String> {
    let originals = [before, after].map(lines);
    let [old, new] = originals
        .each_ref()
        .map(|lines| lines.iter().map(|line| line.trim_end().trim_end_matches(',')).collect::<Vec<_>>());
    let (diff, shown) = (TextDiff::from_slices(&old, &new), originals.each_ref().map(|lines| masked(lines)));
    let changes = diff.iter_all_changes().filter(|change| change.tag() != ChangeTag::Equal);
    changes.map(|change| format!("{} {}", change.tag(), text::shorten(line_of(&change, &shown), 8000))).collect()
}

/// A person applies this diff, so it has every comma, and line numbers and context that say where each line goes.
pub(super) fn unified_diff(before: &str, after: &str) -> Vec<String> {
    let [old, new] = [before, after].map(lines);
    let (diff, shown) = (TextDiff::from_slices(&old, &new), [masked(&old), masked(&new)]);
    let mut all = Vec::new();
    for hunk in diff.unified_diff().iter_hunks() {
        all.push(hunk.header().to_string());
        all.extend(hunk.iter_changes().map(|change| format!("{}{}", change.tag(), line_of(&change, &shown))));
    }
    all
}

fn line_of<'a>(change: &Change<&str>, [old, new]: &'a [Vec<String>; 2]) -> &'a str {
    let line = change.old_index().map_or_else(|| new.get(change.new_index()?), |index| old.get(index));
    line.map_or("", String::as_str)
}
