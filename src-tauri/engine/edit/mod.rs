//! Edits a user's JSON or TOML file, and takes the edits out again to the byte.

mod json_edit;
mod json_text;
#[cfg(test)]
mod round_trips;
pub mod toml_hooks;
mod toml_text;

use std::path::Path;

pub use json_edit::{Handler, JsonEdit, JsonUndo, edited_json, handlers, hooked_events};
use json_text::JsonText;
pub use toml_text::{TomlEdit, TomlUndo};

use crate::text::line_at;
use crate::{Error, Result, files, refusal};

const SETTINGS_LIMIT: u64 = 16 * files::MIB;
/// Taking one hook out costs a pass over the file. We put in fewer than twenty.
const OWN_HOOKS_LIMIT: usize = 100;

/// What is wrong with a file's text, starting with its line.
pub type Fault = String;

/// Tells our hooks from the user's by their command, so that they need no record of how to undo them.
#[derive(Clone, Copy)]
pub struct OwnHooks {
    pub is_ours: fn(&str) -> bool,
    /// Whether this hook's group must stay, empty, where the user's later groups would otherwise move up.
    pub holds_place: fn(&str) -> bool,
}

#[cfg(test)]
const TEST_HOOKS: OwnHooks = OwnHooks { is_ours: |command| command == "ours", holds_place: |_| false };

/// The text of a settings file, or `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    files::read_text(path, SETTINGS_LIMIT)
}

/// A JSON settings file as its agent would read it. It is null if there is no such file.
pub fn read_json(path: &Path) -> Result<serde_json::Value> {
    let text = read(path)?.unwrap_or_default();
    Ok(JsonText::parse(split_bom(&text).1).map_err(unreadable(path))?.value(&[]).unwrap_or_default())
}

fn split_bom(text: &str) -> (&str, &str) {
    text.strip_prefix('\u{feff}').map_or(("", text), |rest| ("\u{feff}", rest))
}

pub fn unreadable(path: &Path) -> impl Fn(Fault) -> Error {
    move |fault| refusal!("cannot use {}, {fault}", path.display(); "mend it and try again")
}
