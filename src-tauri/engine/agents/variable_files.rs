//! The files from which an agent takes variables after it has started. The process table does not show those.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::files;

const SIZE_LIMIT: u64 = 32 * files::MIB;

/// Where and how an agent starts, which decides the files that it reads.
pub struct Startup<'a> {
    pub home: &'a Path,
    /// The folder with its settings.
    pub folder: &'a Path,
    pub cwd: &'a Path,
    pub arguments: &'a [String],
}

#[derive(Default)]
pub struct VariableFile {
    pub path: PathBuf,
    pub variables: BTreeMap<String, String>,
    /// It may name a proxy in a part that we cannot read.
    pub is_unclear: bool,
    /// Its values replace those that are set already.
    pub overrides: bool,
    /// The agent follows changes to it while it runs.
    pub is_reread: bool,
    /// The agent reads it only in a folder that the user trusts.
    pub needs_trust: bool,
}

fn mentions_proxy(text: &str) -> bool {
    text.to_ascii_lowercase().contains("proxy")
}

impl VariableFile {
    fn read(path: PathBuf, parse: impl FnOnce(&str) -> Self) -> Self {
        let parsed = match files::read_text(&path, SIZE_LIMIT) {
            Ok(text) => text.map(|text| parse(&text)).unwrap_or_default(),
            // Python's virtual environments are often folders named `.env`.
            Err(_) => Self { is_unclear: !path.is_dir(), ..Self::default() },
        };
        Self { path, ..parsed }
    }

    /// Reads lines of `NAME=value`.
    pub(super) fn dotenv(path: PathBuf) -> Self {
        Self::read(path, |text| {
            // What `$NAME` gives depends on the agent and on its variables, not on ours.
            let is_unclear = text
                .lines()
                .filter(|line| !line.starts_with('#') && mentions_proxy(line))
                .any(|line| line.contains('$') || dotenvy::from_read_iter(line.as_bytes()).any(|pair| pair.is_err()));
            let variables = dotenvy::from_read_iter(text.as_bytes()).flatten().collect();
            Self { variables, is_unclear, ..Self::default() }
        })
    }

    pub(super) fn json<T: DeserializeOwned>(path: PathBuf, variables: fn(T) -> BTreeMap<String, String>) -> Self {
        Self::read(path, |text| Self::json_text(text, variables))
    }

    pub(super) fn json_text<T: DeserializeOwned>(text: &str, variables: fn(T) -> BTreeMap<String, String>) -> Self {
        match serde_json::from_str(text) {
            Ok(settings) => Self { variables: variables(settings), ..Self::default() },
            Err(_) => Self { is_unclear: mentions_proxy(text), ..Self::default() },
        }
    }
}
