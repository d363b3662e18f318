//! Brings agentbelt's settings into ours. Its file is only read, and a setting that we already have stays.

mod shell;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use dotbar_engine::config::{self, Draft};
use dotbar_engine::{Engine, Result, process, refusal, text};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::numbers::number;

/// It names settings and never their values, some of which are passwords.
#[derive(Default, Serialize)]
pub struct Report {
    pub source: PathBuf,
    pub imported: Vec<String>,
    pub left_out: Vec<String>,
}

struct Import<'a> {
    draft: &'a mut Draft,
    home: &'a Path,
    report: Report,
}

/// Each pair is agentbelt's key and ours.
type Keys = &'static [(&'static str, &'static str)];

const PROXY: Keys = &[("name", "name"), ("url", "url"), ("no_proxy", "no_proxy")];
const SERVER: Keys = &[("name", "name"), ("host", "host"), ("port", "port"), ("banner", "banner")];
const CHECK: Keys = &[
    ("name", "name"),
    ("file", "file"),
    ("cmd", "command"),
    ("timeout", "timeout_seconds"),
    ("max_lines", "max_lines"),
];
const NUMBERS: [&str; 3] = ["port", "timeout", "max_lines"];
const NO_SUCH_SETTING: &str = "Dotbar has no such setting";

fn is_unset(value: &Value) -> bool {
    value.is_null() || *value == "" || *value == json!([]) || *value == json!({})
}

fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten().filter(|(_, value)| !is_unset(value))
}

impl Import<'_> {
    fn leave(&mut self, theirs: &str, why: impl std::fmt::Display) {
        // Our refusal starts with our own key, which is often the same.
        let (label, why) = (format!("{theirs}: "), why.to_string());
        self.report.left_out.push(if why.starts_with(&label) { why } else { label + &why });
    }

    fn note(&mut self, theirs: &str, outcome: Result<()>) {
        match outcome {
            Ok(()) => self.report.imported.push(theirs.to_owned()),
            Err(why) => self.leave(theirs, why),
        }
    }

    fn setting(&mut self, theirs: &str, table: &str, key: &str, value: &Value) {
        match self.draft.get(table, key) {
            _ if is_unset(value) => {}
            Value::Null => {
                let outcome = self.draft.set(table, key, value);
                self.note(theirs, outcome);
            }
            ours if ours == *value => {}
            _ => self.leave(theirs, format!("you have set {table}.{key} already")),
        }
    }

    fn prefix(&mut self, table: &str, given: &Value) {
        let theirs = format!("{table}.prefix");
        let (variables, rest) = match shell::prefix(given, self.home) {
            Ok(parts) => parts,
            Err(why) => return self.leave(&theirs, why),
        };
        self.setting(&format!("{theirs} (its variables, as `environment`)"), table, "environment", &json!(variables));
        self.setting(&theirs, table, "prefix", &json!(rest));
    }

    fn agent(&mut self, name: &str, settings: &Value) {
        let table = format!("agents.{name}");
        if dotbar_engine::agents::named(name).is_none() {
            return self.leave(&table, "Dotbar does not launch this agent");
        }
        for (key, value) in fields(settings) {
            let theirs = format!("{table}.{key}");
            match key.as_str() {
                "prefix" if !is_unset(&settings["proxy"]) => {
                    self.leave(&theirs, "its proxy replaces it, as in agentbelt")
                }
                "prefix" => self.prefix(&table, value),
                "flags" => match shell::flags(value) {
                    Ok(words) => self.setting(&theirs, &table, key, &json!(words)),
                    Err(why) => self.leave(&theirs, why),
                },
                "proxy" | "skip_permissions" => self.setting(&theirs, &table, key, value),
                _ => self.leave(&theirs, NO_SUCH_SETTING),
            }
        }
    }

    fn list(&mut self, theirs: &str, table: &str, keys: Keys, given: &[Value]) -> Result<()> {
        let mut ours: HashSet<_> = self.draft.entries(table, theirs)?.into_iter().collect();
        let mut names: HashSet<_> = ours.iter().map(|entry| entry["name"].clone()).collect();
        for (index, given) in given.iter().enumerate() {
            let label = given["name"].as_str().or(given["host"].as_str()).filter(|name| !name.is_empty());
            let label = format!("{theirs} {}", label.map_or_else(|| (index + 1).to_string(), text::detail));
            let mut entry = Map::new();
            for (key, value) in fields(given) {
                let Some((_, ours)) = keys.iter().find(|(known, _)| known == key) else {
                    self.leave(&format!("{label}, {key}"), NO_SUCH_SETTING);
                    continue;
                };
                let number = number(value).filter(|_| NUMBERS.contains(&key.as_str()));
                entry.insert((*ours).to_owned(), number.unwrap_or_else(|| value.clone()));
            }
            let entry = Value::Object(entry);
            if is_unset(&entry) || (keys == CHECK && entry["command"].is_null()) {
                self.leave(&label, "it is incomplete");
            } else if ours.contains(&entry) {
            } else if !entry["name"].is_null() && names.contains(&entry["name"]) {
                self.leave(&label, "you have one of that name already");
            } else {
                let outcome = self.draft.set_entry(table, theirs, None, &entry);
                if outcome.is_ok() {
                    names.insert(entry["name"].clone());
                    ours.insert(entry);
                }
                self.note(&label, outcome);
            }
        }
        Ok(())
    }

    /// The router comes over whole or not at all, since one router's password must not go to another.
    fn router(&mut self, given: &Value) {
        let keys = ["host", "login", "password"];
        if keys.iter().any(|key| ![&Value::Null, &given[key]].contains(&&self.draft.get("network.router", key))) {
            return self.leave("keenetic", "you have set network.router already");
        }
        let mut fields: Vec<_> = fields(given).collect();
        fields.sort_by_key(|(key, _)| *key == "password");
        for (key, value) in fields {
            let theirs = format!("keenetic.{key}");
            match key.as_str() {
                "password" if !is_unset(&given["host"]) && self.draft.get("network.router", "host").is_null() => {
                    self.leave(&theirs, "its host was left out");
                }
                known if keys.contains(&known) => self.setting(&theirs, "network.router", key, value),
                _ => self.leave(&theirs, NO_SUCH_SETTING),
            }
        }
    }

    fn all(mut self, settings: &Value) -> Result<Report> {
        for (key, value) in fields(settings) {
            match (key.as_str(), value) {
                ("agents", Value::Object(agents)) => agents.iter().for_each(|(name, its)| self.agent(name, its)),
                ("proxies", Value::Array(list)) => self.list(key, "network", PROXY, list)?,
                ("servers", Value::Array(list)) => self.list(key, "network", SERVER, list)?,
                ("repo_checks", Value::Array(list)) => self.list(key, "", CHECK, list)?,
                ("keenetic", Value::Object(_)) => self.router(value),
                ("agents" | "proxies" | "servers" | "repo_checks" | "keenetic", _) => {
                    self.leave(key, "it is not in agentbelt's format");
                }
                ("open_in", _) => self.setting(key, "launch", key, value),
                ("autosave", _) => self.setting(key, "snapshots", key, value),
                _ => self.leave(key, NO_SUCH_SETTING),
            }
        }
        Ok(self.report)
    }
}

pub fn import(engine: &Engine, dry_run: bool) -> Result<Report> {
    let given = ["AGENTBELT_HOME", "ITERM_TOOLBELT_HOME"].into_iter().find_map(process::own_variable);
    let source =
        engine.paths.expand(given.as_deref().unwrap_or("~/.config/agentbelt"), "".as_ref()).join("config.json");
    let text = config::read(&source)?
        .ok_or_else(|| refusal!("there is no {}", source.display(); "set AGENTBELT_HOME to agentbelt's folder"))?;
    let settings: Value =
        serde_json::from_str(&text).map_err(|error| refusal!("{} is not JSON: {error}", source.display()))?;
    if !settings.is_object() {
        return Err(refusal!("{} does not hold agentbelt's settings", source.display()));
    }
    let all = |draft: &mut Draft| {
        Import { draft, home: &engine.paths.home, report: Report { source, ..Report::default() } }.all(&settings)
    };
    let path = engine.paths.config_file();
    if dry_run { all(&mut Draft::read(&path)?) } else { Draft::edit(&path, all) }
}
