//! Puts our entries into a settings file, and takes them out again.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::json_text::JsonText;
use super::{Fault, OWN_HOOKS_LIMIT, OwnHooks, split_bom};

const WHY_WITHDRAWN: &str = "Take out what an earlier install put in, and is no longer wanted.";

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

impl JsonUndo {
    /// The name of the setting that this would take back, if `edits` no longer ask for it and `settings` still have it.
    pub fn retired_setting(&self, edits: &[JsonEdit], settings: &Value) -> Option<String> {
        let Self::Set { path, value, .. } = self else { return None };
        let is_there = path.iter().fold(settings, |inner, key| &inner[key]) == value;
        (is_there && !edits.iter().any(|edit| edit.is_undone_by(self))).then(|| path.join("."))
    }
}

/// One command under `hooks`, with the index of its group among the event's, and its own in that group.
pub struct Handler<'a> {
    pub event: &'a str,
    pub group: usize,
    pub index: usize,
    pub command: &'a str,
}

/// A file's text without its BOM, while it is being edited.
struct Draft(String);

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

pub fn handlers(settings: &Value) -> impl Iterator<Item = Handler<'_>> {
    let events = settings["hooks"].as_object().into_iter().flatten();
    let groups = events.flat_map(|(event, groups)| list(groups).iter().enumerate().map(move |group| (event, group)));
    groups.flat_map(|(event, (group, members))| {
        let commands = list(&members["hooks"]).iter().map(|handler| command(handler).unwrap_or_default());
        commands.enumerate().map(move |(index, command)| Handler { event, group, index, command })
    })
}

/// The events for which these settings have a hook of ours.
pub fn hooked_events(settings: &Value, own: OwnHooks) -> BTreeSet<String> {
    handlers(settings).filter(|found| (own.is_ours)(found.command)).map(|found| found.event.to_owned()).collect()
}

/// Makes the text hold exactly these edits of ours. Also returns the reasons for what changed.
pub fn edited_json(
    text: &str,
    edits: &[JsonEdit],
    own: OwnHooks,
    undo: &mut Vec<JsonUndo>,
) -> Result<(String, Vec<&'static str>), Fault> {
    let (bom, text) = split_bom(text);
    let (mut draft, mut reasons) = (Draft(text.to_owned()), Vec::new());
    while let Some(path) = draft.unwanted_hook(edits, own)? {
        draft.change(|json| json.remove(&path))?;
    }
    let with_earlier_edits = draft.0.clone();
    draft.withdraw(edits, undo)?;
    if draft.0 != with_earlier_edits {
        reasons.push(WHY_WITHDRAWN);
    }
    // Replacing a value can change a line's indent, which an insertion copies and its removal must find again.
    let (replacing, inserting): (Vec<_>, Vec<_>) = {
        let json = draft.json()?;
        edits.iter().partition(|edit| !edit.appends && json.source(&edit.path).is_some())
    };
    for edit in replacing.into_iter().chain(inserting) {
        if draft.add(edit, undo)? && !reasons.contains(&edit.why) {
            reasons.push(edit.why);
        }
    }
    draft.json()?;
    Ok((format!("{bom}{}", draft.0), reasons))
}

impl Draft {
    fn json(&self) -> Result<JsonText<'_>, Fault> {
        JsonText::parse(&self.0)
    }

    fn value(&self, path: &[String]) -> Result<Option<Value>, Fault> {
        Ok(self.json()?.value(path))
    }

    fn change(&mut self, change: impl FnOnce(&JsonText) -> Option<String>) -> Result<(), Fault> {
        let changed = change(&self.json()?);
        changed.into_iter().for_each(|text| self.0 = text);
        Ok(())
    }

    fn insert_member(&mut self, path: &[String], value: &Value) -> Result<(), Fault> {
        self.change(|json| {
            path.split_last().and_then(|(key, above)| json.insert(above, &format!("{}: {value}", json!(key))))
        })
    }

    /// Returns whether the file lacked this edit.
    fn add(&mut self, edit: &JsonEdit, undo: &mut Vec<JsonUndo>) -> Result<bool, Fault> {
        let JsonEdit { path, value, appends, .. } = edit;
        for depth in 0..path.len() {
            self.require(&path[..depth], json!({}), undo)?;
        }
        if !appends {
            let before = self.json()?.source(path).map(str::to_owned);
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
        let json = self.json()?;
        let (bracket, kind) = if empty.is_array() { ('[', "a list") } else { ('{', "an object") };
        let step = match json.source(path) {
            Some(source) if source.starts_with(bracket) => return Ok(()),
            Some(_) => {
                let name = if path.is_empty() { "the file".to_owned() } else { format!("`{}`", path.join(".")) };
                return Err(format!("line {}: {name} should be {kind}", json.line_of(path)));
            }
            None if path.is_empty() => {
                let newline = json.newline();
                let gap = if self.0.is_empty() || self.0.ends_with(newline) { "" } else { newline };
                let added = format!("{gap}{{}}{newline}");
                self.0 += &added;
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
                JsonUndo::Began(added) => self.0.truncate(self.0.strip_suffix(added).unwrap_or(&self.0).len()),
                JsonUndo::Created(path) => {
                    let is_empty = |source: &&str| {
                        source.is_ascii() && source.starts_with(['{', '[']) && source[1..].trim_start().len() == 1
                    };
                    self.change(|json| json.source(path).filter(is_empty).and_then(|_| json.remove(path)))?;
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
        let settings = json!({"hooks": self.value(&hooks)?});
        let ours = || handlers(&settings).filter(|found| (own.is_ours)(found.command));
        if ours().count() > OWN_HOOKS_LIMIT {
            let line = self.json()?.line_of(&hooks);
            return Err(format!("line {line}: `hooks` runs Dotbar more often than the limit of {OWN_HOOKS_LIMIT}"));
        }
        let wanted = |event| command(keep.iter().filter_map(JsonEdit::hook).find(|(its, _)| *its == event)?.1);
        let Some(found) = ours().find(|found| wanted(found.event) != Some(found.command)) else { return Ok(None) };
        let groups = list(&settings["hooks"][found.event]);
        let holds_place = found.group + 1 < groups.len() && (own.holds_place)(found.command);
        let is_whole = list(&groups[found.group]["hooks"]).len() == 1 && !holds_place;
        let group = child_path(&child_path(&hooks, found.event), found.group);
        Ok(Some(if is_whole { group } else { child_path(&child_path(&group, "hooks"), found.index) }))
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
        edited_json(text, edits, TEST_HOOKS, undo).unwrap().0
    }

    fn round_trip(text: &str) -> String {
        let mut undo = Vec::new();
        let installed = edited(text, &edits(), &mut undo);
        let value = JsonText::parse(split_bom(&installed).1).unwrap().value(&[]).unwrap();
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
    fn a_setting_that_is_no_longer_wanted_goes_and_the_rest_is_still_undone_to_the_byte() {
        let fewer: Vec<_> = edits().into_iter().filter(|edit| edit.why != "title").collect();
        for text in [
            "",
            "{}",
            "{\n  \"a\": 1 // one\n}\n",
            r#"{"env":{"X":0}}"#,
            r#"{"env": {"Y": 2}}"#,
            r#"{"env":{"X":"1"}}"#,
        ] {
            let (mut undo, fresh) = (Vec::new(), edited(text, &fewer, &mut Vec::new()));
            let mended = edited(&edited(text, &edits(), &mut undo), &fewer, &mut undo);
            assert_eq!(mended, fresh);
            assert_eq!(edited(&mended, &[], &mut undo), text);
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
        let fault = |text| edited_json(text, &edits(), TEST_HOOKS, &mut Vec::new()).unwrap_err();
        assert!(fault("{\n\"a\": 1\n\"b\": 2}").starts_with("line 2"));
        assert_eq!(fault("{\n\"hooks\": []}"), "line 2: `hooks` should be an object");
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
