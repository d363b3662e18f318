//! Puts our entries into a settings file, and takes them out again.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::json_text::JsonText;
use super::{Fault, OWN_HOOKS_LIMIT, OwnHooks};

#[derive(Clone, Debug, PartialEq)]
pub struct JsonEdit {
    path: Vec<String>,
    value: Value,
    /// Whether `value` goes into a list at `path`, or is the value there.
    appends: bool,
    pub why: &'static str,
}

impl JsonEdit {
    pub fn set(path: &[&str], value: Value, why: &'static str) -> Self {
        Self { path: path.iter().map(|&key| key.to_owned()).collect(), value, appends: false, why }
    }

    /// The event and the handler, if this adds a hook.
    pub fn hook(&self) -> Option<(&str, &Value)> {
        let handler = &self.value["hooks"][0];
        handler.get("command").and(Some((self.path.last()?, handler)))
    }

    pub fn is_undone_by(&self, step: &JsonUndo) -> bool {
        matches!(step, JsonUndo::Appended { path, value } | JsonUndo::Set { path, value, .. } if self.path == *path && self.value == *value)
    }

    pub fn append(path: &[&str], value: Value, why: &'static str) -> Self {
        Self { appends: true, ..Self::set(path, value, why) }
    }
}

/// How to take one change out again. Hooks need none, since they are known by their command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JsonUndo {
    /// The file held no JSON, and this text was added to it.
    Began(String),
    Created(Vec<String>),
    Appended {
        path: Vec<String>,
        value: Value,
    },
    /// `before` is the source text of the user's own value.
    Set {
        path: Vec<String>,
        value: Value,
        before: Option<String>,
    },
}

pub struct JsonSettings {
    bom: &'static str,
    text: String,
}

fn child_path(path: &[String], step: impl ToString) -> Vec<String> {
    [path, &[step.to_string()]].concat()
}

/// Steps are undone from the last, so one that is made again goes to the end.
fn record(undo: &mut Vec<JsonUndo>, step: JsonUndo) {
    undo.retain(|earlier| *earlier != step);
    undo.push(step);
}

fn command(handler: &Value) -> Option<&str> {
    handler["command"].as_str()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The events for which these settings have a hook of ours.
pub fn hooked_events(settings: &Value, own: OwnHooks) -> BTreeSet<String> {
    let has_ours = |groups: &Value| {
        list(groups).iter().flat_map(|group| list(&group["hooks"])).filter_map(command).any(own.is_ours)
    };
    settings["hooks"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(_, groups)| has_ours(groups))
        .map(|(event, _)| event.clone())
        .collect()
}

impl JsonSettings {
    pub fn new(text: &str) -> Result<Self, Fault> {
        let (bom, text) = text.strip_prefix('\u{feff}').map_or(("", text), |rest| ("\u{feff}", rest));
        JsonText::parse(text)?;
        Ok(Self { bom, text: text.to_owned() })
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.bom, self.text)
    }

    pub fn value(&self, path: &[String]) -> Result<Option<Value>, Fault> {
        Ok(JsonText::parse(&self.text)?.value(path))
    }

    fn change(&mut self, change: impl FnOnce(&JsonText) -> Option<String>) -> Result<(), Fault> {
        let changed = change(&JsonText::parse(&self.text)?);
        changed.into_iter().for_each(|text| self.text = text);
        Ok(())
    }

    fn insert_member(&mut self, path: &[String], value: &Value) -> Result<(), Fault> {
        self.change(|json| {
            path.split_last().and_then(|(key, above)| json.insert(above, &format!("{}: {value}", json!(key))))
        })
    }

    /// Makes the file hold exactly these edits of ours. Returns why each one that it lacked is there.
    pub fn apply(
        &mut self,
        edits: &[JsonEdit],
        own: OwnHooks,
        undo: &mut Vec<JsonUndo>,
    ) -> Result<Vec<&'static str>, Fault> {
        while let Some(path) = self.unwanted_hook(edits, own)? {
            self.change(|json| json.remove(&path))?;
        }
        self.withdraw(edits, undo)?;
        let mut reasons = Vec::new();
        // Replacing a value can change a line's indent, which an insertion copies and its removal must find again.
        let json = JsonText::parse(&self.text)?;
        let (replacing, inserting): (Vec<_>, Vec<_>) =
            edits.iter().partition(|edit| !edit.appends && json.source(&edit.path).is_some());
        drop(json);
        for edit in replacing.into_iter().chain(inserting) {
            if self.add(edit, undo)? && !reasons.contains(&edit.why) {
                reasons.push(edit.why);
            }
        }
        JsonText::parse(&self.text)?;
        Ok(reasons)
    }

    /// Returns whether the file lacked this edit.
    fn add(
        &mut self,
        JsonEdit { path, value, appends, .. }: &JsonEdit,
        undo: &mut Vec<JsonUndo>,
    ) -> Result<bool, Fault> {
        for depth in 0..path.len() {
            self.require(&path[..depth], json!({}), undo)?;
        }
        if !appends {
            let before = JsonText::parse(&self.text)?.source(path).map(str::to_owned);
            match self.value(path)? {
                Some(present) if present == *value => return Ok(false),
                Some(_) => self.change(|json| json.replace(path, &value.to_string()))?,
                None => self.insert_member(path, value)?,
            }
            undo.retain(|step| !matches!(step, JsonUndo::Set { path: earlier, .. } if earlier == path));
            undo.push(JsonUndo::Set { path: path.clone(), value: value.clone(), before });
            return Ok(true);
        }
        self.require(path, json!([]), undo)?;
        // The user may have changed a hook's other keys, or put it into a group of theirs.
        let hook = command(&value["hooks"][0]);
        let is_it = |present: &Value| {
            present == value
                || (hook.is_some() && list(&present["hooks"]).iter().any(|handler| command(handler) == hook))
        };
        if list(&self.value(path)?.unwrap_or_default()).iter().any(is_it) {
            return Ok(false);
        }
        self.change(|json| json.insert(path, &value.to_string()))?;
        if hook.is_none() {
            record(undo, JsonUndo::Appended { path: path.clone(), value: value.clone() });
        }
        Ok(true)
    }

    /// Sees that there is a container like `empty` at `path`.
    fn require(&mut self, path: &[String], empty: Value, undo: &mut Vec<JsonUndo>) -> Result<(), Fault> {
        let json = JsonText::parse(&self.text)?;
        let step = match json.source(path) {
            Some(source) if source.starts_with(if empty.is_array() { '[' } else { '{' }) => return Ok(()),
            Some(_) => {
                let name = if path.is_empty() { "the file".to_owned() } else { format!("`{}`", path.join(".")) };
                return Err(format!(
                    "line {}: {name} should be {}",
                    json.line_of(path),
                    if empty.is_array() { "a list" } else { "an object" }
                ));
            }
            None if path.is_empty() => {
                let newline = json.newline();
                let added = format!(
                    "{}{{}}{newline}",
                    if self.text.is_empty() || self.text.ends_with(newline) { "" } else { newline }
                );
                self.text += &added;
                JsonUndo::Began(added)
            }
            None => {
                self.insert_member(path, &empty)?;
                JsonUndo::Created(path.to_vec())
            }
        };
        record(undo, step);
        Ok(())
    }

    /// Undoes each step that `keep` does not need. What the user has changed since is theirs, and stays.
    fn withdraw(&mut self, keep: &[JsonEdit], undo: &mut Vec<JsonUndo>) -> Result<(), Fault> {
        let is_kept = |step: &JsonUndo| {
            keep.iter().any(|edit| match step {
                JsonUndo::Began(_) => true,
                JsonUndo::Created(path) => edit.path.starts_with(path),
                _ => edit.is_undone_by(step),
            })
        };
        for step in undo.extract_if(.., |step| !is_kept(step)).collect::<Vec<_>>().iter().rev() {
            match step {
                JsonUndo::Began(added) => self.text.truncate(self.text.strip_suffix(added).unwrap_or(&self.text).len()),
                JsonUndo::Created(path) => {
                    let is_empty = |source: &str| source[1..].trim_start().len() == 1 && source.starts_with(['{', '[']);
                    self.change(|json| {
                        json.source(path)
                            .filter(|source| source.is_ascii() && is_empty(source))
                            .and_then(|_| json.remove(path))
                    })?;
                }
                JsonUndo::Appended { path, value } => {
                    let index =
                        list(&self.value(path)?.unwrap_or_default()).iter().rposition(|present| present == value);
                    self.change(|json| json.remove(&child_path(path, index?)))?;
                }
                JsonUndo::Set { path, value, .. } if self.value(path)?.as_ref() != Some(value) => {}
                JsonUndo::Set { path, before: Some(source), .. } => self.change(|json| json.replace(path, source))?,
                JsonUndo::Set { path, before: None, .. } => self.change(|json| json.remove(path))?,
            }
        }
        Ok(())
    }

    /// The path of a handler of ours that `keep` does not ask for, or of its group if it is alone there.
    fn unwanted_hook(&self, keep: &[JsonEdit], own: OwnHooks) -> Result<Option<Vec<String>>, Fault> {
        let hooks = ["hooks".to_owned()];
        let events = self.value(&hooks)?.unwrap_or_default();
        let events = || events.as_object().into_iter().flatten();
        let handlers = events().flat_map(|(_, groups)| list(groups)).flat_map(|group| list(&group["hooks"]));
        if handlers.filter_map(command).filter(|found| (own.is_ours)(found)).count() > OWN_HOOKS_LIMIT {
            let line = JsonText::parse(&self.text)?.line_of(&hooks);
            return Err(format!("line {line}: `hooks` runs Dotbar more often than the limit of {OWN_HOOKS_LIMIT}"));
        }
        for (event, groups) in events() {
            let path = child_path(&hooks, event);
            let wanted = keep.iter().find(|edit| edit.path == path).and_then(|edit| command(&edit.value["hooks"][0]));
            for (index, group) in list(groups).iter().enumerate() {
                let handlers = list(&group["hooks"]);
                if let Some(position) = handlers.iter().position(|handler| {
                    command(handler).is_some_and(|found| (own.is_ours)(found) && Some(found) != wanted)
                }) {
                    let group = child_path(&path, index);
                    let holds_place =
                        index + 1 < list(groups).len() && command(&handlers[position]).is_some_and(own.holds_place);
                    let is_whole = handlers.len() == 1 && !holds_place;
                    return Ok(Some(if is_whole { group } else { child_path(&child_path(&group, "hooks"), position) }));
                }
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::edit::TEST_HOOKS;

    fn edits() -> Vec<JsonEdit> {
        let hook = json!({"hooks": [{"type": "command", "command": "ours"}]});
        vec![
            JsonEdit::append(&["hooks", "Stop"], hook.clone(), "hooks"),
            JsonEdit::append(&["hooks", "PreToolUse"], hook, "hooks"),
            JsonEdit::set(&["env", "X"], json!("1"), "title"),
            JsonEdit::append(&["allow"], json!("a"), "rules"),
            JsonEdit::append(&["allow"], json!("b"), "rules"),
        ]
    }

    fn edited(text: &str, edits: &[JsonEdit], undo: &mut Vec<JsonUndo>) -> String {
        let mut settings = JsonSettings::new(text).unwrap();
        settings.apply(edits, TEST_HOOKS, undo).unwrap();
        settings.text()
    }

    fn round_trip(text: &str) -> String {
        let mut undo = Vec::new();
        let installed = edited(text, &edits(), &mut undo);
        let value = JsonSettings::new(&installed).unwrap().value(&[]).unwrap().unwrap();
        assert_eq!(
            (&value["env"]["X"], list(&value["hooks"]["Stop"]).last()),
            (&json!("1"), Some(&edits()[0].value)),
            "{installed}"
        );
        assert_eq!(edited(&installed, &edits(), &mut undo), installed);
        assert_eq!(edited(&installed, &[], &mut undo), text, "{installed}");
        installed
    }

    #[test]
    fn files_with_little_in_them_come_back_the_same() {
        for text in [
            "",
            "\n",
            "// only a note",
            "{}",
            "{\n}\n",
            "\u{feff}{ }",
            "{ // note\n}",
            r#"{"env":{"X":0},"allow":["a"],"hooks":{}}"#,
            r#"{"env":1,"env":{}}"#,
            r#"{"hooks":{"Stop":[ ]},"allow":[]}"#,
            "{\"env\":{\"X\":[\n  ]},\"hooks\":{\"Stop\":[]}}",
        ] {
            round_trip(text);
        }
    }

    #[test]
    fn a_comment_stays_beside_its_entry_and_the_files_style_is_followed() {
        let installed = round_trip("{\r\n\t\"z\": 1, /* one */\r\n\t\"a\": 2 // two\r\n}\r\n");
        assert!(
            installed.starts_with(
                "{\r\n\t\"z\": 1, /* one */\r\n\t\"a\": 2, // two\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [\r\n"
            ),
            "{installed}"
        );
        assert!(!installed.replace("\r\n", "").contains('\n'));
    }

    #[test]
    fn the_users_later_changes_survive() {
        let mut undo = Vec::new();
        let installed = edited("{\n  \"a\": 1\n}\n", &edits(), &mut undo);
        let changed =
            installed.replace("\"a\": 1", "\"a\": 2").replace("\"X\": \"1\"", "\"X\": \"1\",\n    \"MINE\": true");
        let changed = changed.replacen(r#"{"hooks":["#, r#"{"hooks":[{"command":"not ours"},"#, 1);
        let expected = "{\n  \"a\": 2,\n  \"hooks\": {\n    \"Stop\": [\n      {\"hooks\":[{\"command\":\"not ours\"}]}\n    ]\n  },\n  \"env\": {\n    \"MINE\": true\n  }\n}\n";
        assert_eq!(edited(&changed, &[], &mut undo), expected);
    }

    #[test]
    fn a_fault_names_its_line() {
        assert!(JsonSettings::new("{\n\"a\": 1\n\"b\": 2}").err().unwrap().starts_with("line 2"));
        assert_eq!(
            JsonSettings::new("{\n\"hooks\": []}").unwrap().apply(&edits(), TEST_HOOKS, &mut Vec::new()).unwrap_err(),
            "line 2: `hooks` should be an object"
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn any_spacing_comes_back_byte_for_byte(
            gaps in prop::collection::vec(prop::sample::select(vec!["", "", " ", "\n", "\n  ", " \n\t", " // c \n  ", "/* , */", "\n\n"]), 40),
            shape in prop::sample::select(vec![
                r#"{ "hooks" : { "Stop" : [ { "hooks" : [ ] } ] } , "allow" : [ "x" , "b" ] }"#,
                r#"{ "hooks" : { "Stop" : [ ] , } , "env" : { "X" : null , } , "allow" : [ "x" , ] , }"#,
                r#"{ "hooks" : { } , "env" : { "é" : 1.50 } }"#,
            ]),
            crlf: bool,
        ) {
            let text: String = shape.split(' ').zip(gaps).flat_map(|(token, gap)| [token, gap]).collect();
            round_trip(&if crlf { text.replace('\n', "\r\n") } else { text });
        }
    }
}
