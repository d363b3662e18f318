//! What `install` adds to Codex's settings, and whether Codex trusts it.

use std::path::Path;

use toml_edit::{DocumentMut, Item};

use super::Codex;
use crate::agents::{Obstacle, skill};
use crate::files;
use crate::install::{Site, TomlEdit, Wire, hook_command, read_settings};

/// Each with its timeout in seconds. Codex's trust covers these, the command and the hook's position:
/// changing any of them makes every user grant it again.
const EVENTS: [(&str, u32); 12] = [
    ("SessionStart", 5),
    ("UserPromptSubmit", 5),
    ("PreToolUse", 5),
    ("PermissionRequest", 5),
    ("PostToolUse", 5),
    ("Stop", 5),
    ("SubagentStart", 5),
    ("SubagentStop", 5),
    ("PreCompact", 5),
    ("PostCompact", 5),
    ("Interrupt", 1),
    ("SessionEnd", 1),
];

pub fn wires(site: &Site) -> Vec<Wire> {
    let hooks = Wire::Json {
        path: site.folder.join("hooks.json"),
        edits: EVENTS.map(|(event, timeout)| site.hook(event, timeout)).into(),
    };
    let why = "Stop Codex from setting the tab's title, which would overwrite ours.";
    let title = Wire::Toml {
        path: site.folder.join("config.toml"),
        edit: TomlEdit { table: "tui", key: "terminal_title", value: "[]", why },
    };
    [hooks, title].into_iter().chain(skill::wire(site)).collect()
}

fn snake_case(name: &str) -> String {
    let letters =
        name.chars().flat_map(|letter| [letter.is_ascii_uppercase().then_some('_'), Some(letter.to_ascii_lowercase())]);
    letters.flatten().skip(1).collect()
}

pub fn obstacles(folder: &Path) -> Vec<Obstacle> {
    let text = files::read_text(&folder.join("config.toml"), 16 * files::MIB).ok().flatten().unwrap_or_default();
    let config: DocumentMut = text.parse().unwrap_or_default();
    let setting = |keys: &[&str]| keys.iter().try_fold(config.as_item(), |table, key| table.get(key));
    if ["hooks", "codex_hooks"].iter().any(|flag| setting(&["features", flag]).and_then(Item::as_bool) == Some(false)) {
        return vec![Obstacle {
            finding: "Codex's hooks are turned off under [features] in its config.toml".to_owned(),
            remedy: "remove that line",
        }];
    }
    let path = folder.join("hooks.json");
    let (hooks, command) = (read_settings(&path).unwrap_or_default(), hook_command(&Codex));
    let files = [path.clone(), folder.canonicalize().unwrap_or_default().join("hooks.json")];
    let is_trusted = |event: &str| {
        let mut groups = hooks["hooks"][event].as_array().into_iter().flatten().enumerate();
        let ours = groups.find_map(|(index, group)| {
            Some((index, group["hooks"].as_array()?.iter().position(|handler| handler["command"] == *command)?))
        });
        let key = |file: &Path| {
            ours.map(|(group, handler)| format!("{}:{}:{group}:{handler}", file.display(), snake_case(event)))
        };
        let state = files.iter().find_map(|file| setting(&["hooks", "state", &key(file)?]));
        state.is_some_and(|state| {
            state.get("trusted_hash").is_some() && state.get("enabled").and_then(Item::as_bool) != Some(false)
        })
    };
    // An older Codex passes over the events that it does not know, and so never asks about them.
    let untrusted = !["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"].into_iter().all(is_trusted);
    let remedy = "choose \"Trust all\" when Codex next starts, or review them with /hooks";
    untrusted
        .then(|| Obstacle { finding: "Codex runs Dotbar's hooks only once you trust them".to_owned(), remedy })
        .into_iter()
        .collect()
}
