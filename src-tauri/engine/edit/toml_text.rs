//! Sets one key in a TOML file and puts it back, leaving every other byte alone.
//!
//! The text is spliced, since writing a parsed document out again changes its line endings.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use toml_edit::{Document, Item};

use super::{Fault, line_at};

#[derive(Clone, Copy, Debug)]
pub struct TomlEdit {
    pub table: &'static str,
    pub key: &'static str,
    /// The value as TOML text.
    pub value: &'static str,
    pub why: &'static str,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TomlUndo {
    table: String,
    key: String,
    value: String,
    /// The user's own value, as it was written.
    before: Option<String>,
    /// If the user had no value, these give the text that was put in, and whether it begins the table.
    added: String,
    began_table: bool,
}

pub(super) fn parse(text: &str) -> Result<Document<&str>, Fault> {
    Document::parse(text).map_err(|error| {
        let line = line_at(text, error.span().map_or(0, |span| span.start));
        format!("line {line}: {}", error.message().trim().replace('\n', ": "))
    })
}

pub(super) fn spliced(text: &str, range: Range<usize>, with: &str) -> String {
    [&text[..range.start], with, &text[range.end..]].concat()
}

pub(super) fn newline_of(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

pub(super) fn end_of_line(text: &str, offset: usize) -> usize {
    text[offset..].find(['\r', '\n']).map_or(text.len(), |length| offset + length)
}

impl TomlEdit {
    /// Gives `None` if the file already has the value.
    pub fn apply(&self, text: &str) -> Result<Option<(String, TomlUndo)>, Fault> {
        let Self { table: name, key, value, .. } = *self;
        let (document, newline) = (parse(text)?, newline_of(text));
        let table = document.get(name);
        let mut undo = TomlUndo { table: name.into(), key: key.into(), value: value.into(), ..TomlUndo::default() };
        if let Some(span) = table.and_then(|table| table.get(key)?.as_value()?.span()) {
            undo.before = Some(text[span.clone()].to_owned());
            return Ok((text[span.clone()] != *value).then(|| (spliced(text, span, value), undo)));
        }
        let start = table.and_then(Item::span).map_or(0, |span| span.start);
        let (place, added) = match table {
            Some(Item::Table(table)) if table.is_dotted() => {
                (text.len() - text.trim_start_matches('\u{feff}').len(), format!("{name}.{key} = {value}{newline}"))
            }
            Some(Item::Table(table)) if !table.is_implicit() => {
                (end_of_line(text, start), format!("{newline}{key} = {value}"))
            }
            Some(Item::Value(toml_edit::Value::InlineTable(table))) => {
                (start + 1, format!(" {key} = {value}{}", if table.is_empty() { " " } else { "," }))
            }
            _ => {
                undo.began_table = true;
                let gap = if text.is_empty() { "" } else { newline };
                (text.len(), format!("{gap}[{name}]{newline}{key} = {value}{newline}"))
            }
        };
        let edited = spliced(text, place..place, &added);
        parse(&edited).map_err(|_| format!("line {}: `{name}` should be a table", line_at(text, start)))?;
        Ok(Some((edited, TomlUndo { added, ..undo })))
    }
}

impl TomlUndo {
    /// A value that the user has changed since is theirs, and stays.
    pub fn revert(&self, text: &str) -> Result<String, Fault> {
        let document = parse(text)?;
        let table = document.get(&self.table).and_then(Item::as_table_like);
        let ours = table.and_then(|table| table.get(&self.key)?.span()).filter(|span| text[span.clone()] == self.value);
        let (Some(table), Some(span)) = (table, ours) else { return Ok(text.to_owned()) };
        if let Some(before) = &self.before {
            return Ok(spliced(text, span, before));
        }
        // The agent may have put keys of its own under our heading, which must then stay.
        let is_shared = self.began_table && table.iter().filter(|(_, item)| item.is_value()).count() > 1;
        // The text that we added goes if it is still there as it was. Otherwise the key's line does, if it holds no other.
        let mut places = text.match_indices(&self.added).map(|(start, added)| start..start + added.len());
        let as_added = places.find(|place| !is_shared && place.contains(&span.start));
        let line_start = text[..span.start].rfind('\n').map_or(0, |at| at + 1);
        let line = line_start..text[span.end..].find('\n').map_or(text.len(), |length| span.end + length + 1);
        let is_own_line = text[line_start..span.start].matches('=').count() == 1;
        let candidates = as_added.into_iter().chain(is_own_line.then_some(line)).map(|range| spliced(text, range, ""));
        Ok(candidates.into_iter().find(|reverted| parse(reverted).is_ok()).unwrap_or_else(|| text.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EDIT: TomlEdit = TomlEdit { table: "tui", key: "terminal_title", value: "[]", why: "" };

    #[test]
    fn every_way_of_writing_the_table_comes_back_the_same() {
        for text in [
            "",
            "model = 'x'",
            "\u{feff}model = 'x' # mine\r\n",
            "\u{feff}[tui] # mine\r\ntheme = 'x'\r\n[other]\r\n",
            "[tui]",
            "[tui.nux]\na = 1\n",
            "[tui.nux]\na = 1\n[tui]\nb = 2\n",
            "\u{feff}tui.theme = 'x'\n[other]\n",
            "tui = { theme = 'x' }\n",
            "tui = {}\n",
            "[tui]\nterminal_title = [\n  'status', # mine\n]\n",
        ] {
            let (edited, undo) = EDIT.apply(text).unwrap().unwrap();
            assert!(parse(&edited).unwrap()["tui"]["terminal_title"].as_array().unwrap().is_empty(), "{edited}");
            assert_eq!(EDIT.apply(&edited), Ok(None));
            assert_eq!(undo.revert(&edited).unwrap(), text);
        }
    }

    #[test]
    fn what_the_agent_or_the_user_added_since_stays() {
        let (edited, undo) = EDIT.apply("a = 1\n").unwrap().unwrap();
        assert_eq!(undo.revert(&format!("{edited}seen = true\n")).unwrap(), "a = 1\n\n[tui]\nseen = true\n");
        assert_eq!(undo.revert(&format!("{edited}\n[hooks]\nb = 2\n")).unwrap(), "a = 1\n\n[hooks]\nb = 2\n");
        let changed = edited.replace("[]", "['status']");
        assert_eq!(undo.revert(&changed).unwrap(), changed);
    }

    #[test]
    fn a_fault_names_its_line() {
        assert!(EDIT.apply("a = 1\nb = \n").unwrap_err().starts_with("line 2"));
        assert_eq!(EDIT.apply("a = 1\ntui = 2\n").unwrap_err(), "line 2: `tui` should be a table");
    }
}
