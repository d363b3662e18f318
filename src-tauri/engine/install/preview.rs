//! What the user is shown before anything changes.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::paths::Paths;
use crate::{Result, refusal, secrets, text};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Preview {
    pub agents: Vec<String>,
    pub files: Vec<PreviewedFile>,
    /// Read-only files, with the lines that the user would have to change.
    pub by_hand: Vec<PreviewedFile>,
    pub notes: Vec<String>,
    /// A profile that suits this machine and is not yet in force.
    pub offered_profile: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct PreviewedFile {
    pub path: String,
    pub reasons: Vec<String>,
    /// Lines that start with `+` or `-`.
    pub diff: Vec<String>,
}

impl Preview {
    /// For a plan that was made again after the user agreed to `shown`.
    pub fn check_same_as(&self, shown: &Self) -> Result<()> {
        let is_same = self.agents == shown.agents && self.files == shown.files;
        is_same.then_some(()).ok_or_else(|| refusal!("something changed after the preview; look at it again"))
    }
}

impl PreviewedFile {
    pub(super) fn without_diff(paths: &Paths, path: &Path, why: &str) -> Self {
        Self { path: paths.abbreviate(path), reasons: vec![why.to_owned()], diff: Vec::new() }
    }
}

/// A line that only gains or loses its comma is left out. The user's own lines may hold keys, so they are masked.
pub(super) fn diff(before: &str, after: &str) -> Vec<String> {
    let originals = [before, after].map(|text| text.lines().flat_map(|line| line.split('\r')).collect::<Vec<_>>());
    let [old, new] = originals
        .each_ref()
        .map(|lines| lines.iter().map(|line| line.trim_end().trim_end_matches(',')).collect::<Vec<_>>());
    let diff = similar::TextDiff::from_slices(&old, &new);
    let line = |change: similar::Change<&str>| match (change.old_index(), change.new_index()) {
        (Some(old), None) => Some(('-', originals[0][old])),
        (None, Some(new)) => Some(('+', originals[1][new])),
        _ => None,
    };
    let shown = |(sign, line): (char, &str)| {
        format!("{sign} {}", secrets::mask(&text::printable(&text::shorten(line, 8000).replace('\t', "  "))))
    };
    diff.iter_all_changes().filter_map(line).map(shown).collect()
}
