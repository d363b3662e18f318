//! Changes the config file. Comments, order and line endings stay, and a value that is a mistake is refused.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toml_edit::ser::ValueSerializer;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike, TomlError};

use super::Config;
use super::load::{self, in_our_words};
use crate::error::Doing;
use crate::paths::CONFIG_LIMIT;
use crate::{Result, files, refusal, swap};

/// The settings in force, as a file that would give them.
pub fn to_toml(config: &Config) -> String {
    toml::to_string(config).unwrap_or_default()
}

pub struct Draft {
    document: DocumentMut,
    has_bom: bool,
    has_crlf: bool,
}

fn check(table: &str, key: &str, value: &Value) -> Result<()> {
    let names = || table.split('.').filter(|name| !name.is_empty()).chain([key]);
    let alone = names().rfold(value.clone(), |inner, name| json!({name: inner}));
    let name = names().collect::<Vec<_>>().join(".");
    Config::deserialize(&alone).map(drop).map_err(|error| refusal!("{name}: {}", in_our_words(&error.to_string())))
}

fn put(table: &mut dyn TableLike, key: &str, mut value: toml_edit::Value) {
    let slot = table.entry(key).or_insert(Item::None);
    if let Some(old) = slot.as_value() {
        *value.decor_mut() = old.decor().clone();
    }
    *slot = Item::Value(value);
}

fn single(key: &str, value: &Value) -> Result<toml_edit::Value> {
    value.serialize(ValueSerializer::new()).map_err(|error| refusal!("{key}: {error}"))
}

fn as_json(item: Item) -> Value {
    item.into_value().ok().and_then(|value| Value::deserialize(value.into_deserializer()).ok()).unwrap_or_default()
}

impl Draft {
    /// A file with a mistake is refused: it is not in force, so a change to it would not be either.
    pub fn parse(text: &str) -> Result<Self> {
        load::parse(text).map_err(|mistake| refusal!("config.toml, {mistake}"))?;
        let body = text.trim_start_matches('\u{feff}');
        let document = body.parse().map_err(|error: TomlError| refusal!("config.toml: {}", error.message()))?;
        Ok(Self { document, has_bom: body.len() < text.len(), has_crlf: body.contains("\r\n") })
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&load::read(path)?.unwrap_or_default())
    }

    /// Reads the file, changes it and saves it. It may now hold a password, so only its owner can read it.
    pub fn edit<T>(path: &Path, change: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let _turn = files::Lock::on_folder(files::folder_of(path), Duration::from_secs(5))?;
        let (place, saved) = (files::real_path(path), files::read(path, CONFIG_LIMIT)?);
        let mut draft = Self::parse(&load::decode(saved.as_deref().unwrap_or_default(), path)?)?;
        let before = draft.text();
        let outcome = change(&mut draft)?;
        let after = draft.text();
        if after.len() as u64 > CONFIG_LIMIT {
            return Err(refusal!("{} would pass the limit of 1 MiB, so nothing was changed", path.display()));
        }
        if after != before {
            load::parse(&after).map_err(|mistake| refusal!("{}: {}", mistake.key, mistake.problem))?;
            if !files::can_replace(&place) {
                return Err(refusal!("{} is read-only", place.display(); "make the change there by hand"));
            }
            if saved.is_some() {
                fs::set_permissions(path, Permissions::from_mode(0o600)).doing("write", path)?;
            }
            swap::change(&place, saved.as_deref(), Some(after.as_bytes()))?;
        }
        Ok(outcome)
    }

    fn text(&self) -> String {
        let text = self.document.to_string().replace("\r\n", "\n");
        let text = if self.has_crlf { text.replace('\n', "\r\n") } else { text };
        if self.has_bom { format!("\u{feff}{text}") } else { text }
    }

    /// `path` has dots between its names, and is empty for the top.
    fn table(&mut self, path: &str) -> Result<&mut dyn TableLike> {
        let mut table: &mut dyn TableLike = self.document.as_table_mut();
        for name in path.split('.').filter(|name| !name.is_empty()) {
            let mut new = Table::new();
            new.set_implicit(true);
            let inner = table.entry(name).or_insert(Item::Table(new)).as_table_like_mut();
            table = inner.ok_or_else(|| refusal!("`{path}` in the config is not a table"))?;
        }
        Ok(table)
    }

    /// Returns the value as it stands in the file, with no secret masked, or null if it is not there.
    pub fn get(&self, table: &str, key: &str) -> Value {
        let found = table.split('.').chain([key]).try_fold(self.document.as_item(), |item, name| item.get(name));
        found.cloned().map_or(Value::Null, as_json)
    }

    pub fn set(&mut self, table: &str, key: &str, value: &Value) -> Result<()> {
        check(table, key, value)?;
        put(self.table(table)?, key, single(key, value)?);
        Ok(())
    }

    fn list(&mut self, table: &str, key: &str) -> Result<&mut ArrayOfTables> {
        let parent = self.table(table)?;
        let slot = parent.entry(key).or_insert(Item::None);
        if slot.is_none() || slot.as_array().is_some_and(|list| list.is_empty()) {
            *slot = Item::ArrayOfTables(ArrayOfTables::new());
        }
        *slot = std::mem::take(slot).into_array_of_tables().map_or_else(|other| other, Item::ArrayOfTables);
        slot.as_array_of_tables_mut().ok_or_else(|| refusal!("`{key}` in the config is not a list of tables"))
    }

    /// Those of a list of tables, as they stand in the file.
    pub fn entries(&mut self, table: &str, key: &str) -> Result<Vec<Value>> {
        Ok(self.list(table, key)?.iter().map(|entry| as_json(Item::Table(entry.clone()))).collect())
    }

    /// Changes the entry at `index`, or with none adds one.
    pub fn set_entry(&mut self, table: &str, key: &str, index: Option<usize>, entry: &Value) -> Result<()> {
        check(table, key, &json!([entry]))?;
        let list = self.list(table, key)?;
        if index.is_none() {
            list.push(Table::new());
        }
        let at = index.unwrap_or(list.len().saturating_sub(1));
        let target = list.get_mut(at).ok_or_else(|| refusal!("that entry of `{key}` is no longer in the config"))?;
        let mut fields: Vec<_> = entry.as_object().into_iter().flatten().collect();
        fields.sort_by_key(|(name, _)| *name != "name");
        for (name, value) in fields {
            put(target, name, single(name, value)?);
        }
        Ok(())
    }

    pub fn remove_entry(&mut self, table: &str, key: &str, index: usize) -> Result<()> {
        let mut places = 0..;
        self.list(table, key)?.retain(|_| places.next() != Some(index));
        Ok(())
    }
}

/// Changes one setting in the file, unless the value is a mistake.
pub fn save_setting(path: &Path, table: &str, key: &str, value: &Value) -> Result<()> {
    Draft::edit(path, |draft| draft.set(table, key, value))
}

/// The config file's text with one setting changed.
pub fn with_setting(text: &str, table: &str, key: &str, value: impl Into<toml_edit::Value>) -> Result<String> {
    let mut draft = Draft::parse(text)?;
    put(draft.table(table)?, key, value.into());
    Ok(draft.text())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_read_only_broken_or_saved_meanwhile_is_left_as_it_is() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("config.toml");
        let refusal = |meanwhile: &str| {
            let change = |draft: &mut Draft| {
                meanwhile.lines().for_each(|saved| fs::write(&path, saved).unwrap());
                draft.set("bar", "pulse", &json!(false))
            };
            (Draft::edit(&path, change).unwrap_err().to_string(), fs::read_to_string(&path).unwrap())
        };
        for (text, mode, meanwhile, cause) in [
            ("# one", 0o600, "# two", "changed after"),
            ("oops", 0o600, "", "line 1"),
            ("# one", 0o444, "", "read-only"),
        ] {
            fs::write(&path, text).unwrap();
            fs::set_permissions(&path, Permissions::from_mode(mode)).unwrap();
            let (said, left) = refusal(meanwhile);
            assert!(said.contains(cause), "{said}");
            assert_eq!(left, if meanwhile.is_empty() { text } else { meanwhile });
        }
    }

    #[test]
    fn changing_a_setting_keeps_the_rest() {
        let text = "# mine\r\n[paint]\r\ntitles_only = false # why\r\n";
        assert_eq!(with_setting(text, "paint", "titles_only", true).unwrap(), text.replace("false", "true"));
    }
}
