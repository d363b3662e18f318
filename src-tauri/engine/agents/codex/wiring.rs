//! What `install` adds to Codex's settings, and whether Codex trusts it.

use std::path::Path;

use serde_json::json;
use toml_edit::{DocumentMut, Item};

use super::Codex;
use crate::agents::skill;
use crate::agents::wiring::{OWN_HOOKS, Obstacle, Wire, WiringTarget, hook_command};
use crate::edit::{self, TomlEdit, toml_hooks};
use crate::files;

/// Each event comes with its timeout in seconds. Codex's trust covers these, the command and the hook's position:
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

const HOOKS_FILE: &str = "hooks.json";
const CONFIG_FILE: &str = "config.toml";

/// One command that Codex runs at an event.
struct Hook {
    file: &'static str,
    event: String,
    /// The index of its group, and its own in that group.
    position: (usize, usize),
    is_ours: bool,
}

fn read_config(folder: &Path) -> DocumentMut {
    let text = edit::read(&folder.join(CONFIG_FILE)).ok().flatten();
    text.unwrap_or_default().parse().unwrap_or_default()
}

fn hooks_in(folder: &Path, config: &DocumentMut) -> Vec<Hook> {
    let in_config = toml_hooks::handlers(config, OWN_HOOKS).into_iter().map(|found| Hook {
        file: CONFIG_FILE,
        event: found.event.to_owned(),
        position: found.position,
        is_ours: found.is_ours,
    });
    let mut hooks: Vec<_> = in_config.collect();
    let (settings, command) = (edit::read_json(&folder.join(HOOKS_FILE)).unwrap_or_default(), hook_command(&Codex));
    for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
        for (group_index, group) in groups.as_array().into_iter().flatten().enumerate() {
            for (index, handler) in group["hooks"].as_array().into_iter().flatten().enumerate() {
                let is_ours = handler["command"] == *command;
                hooks.push(Hook { file: HOOKS_FILE, event: event.clone(), position: (group_index, index), is_ours });
            }
        }
    }
    hooks
}

/// Codex warns at each launch if both files have hooks, so ours go where the user's are. Otherwise they stay where they
/// are, since moving them costs their trust.
fn belong_in_config(target: &WiringTarget) -> bool {
    let hooks = hooks_in(target.folder, &read_config(target.folder));
    let has = |file, is_ours| hooks.iter().any(|hook| hook.file == file && hook.is_ours == is_ours);
    let can_replace = |file| files::can_replace(&files::real_path(&target.folder.join(file)));
    let theirs_in_config = has(CONFIG_FILE, false);
    if target.may_move_hooks
        && theirs_in_config != has(HOOKS_FILE, false)
        && [CONFIG_FILE, HOOKS_FILE].into_iter().all(can_replace)
    {
        return theirs_in_config;
    }
    has(CONFIG_FILE, true)
}

pub fn wires(target: &WiringTarget) -> Vec<Wire> {
    let ours = Vec::from(EVENTS.map(|(event, timeout)| target.hook(event, json!({"timeout": timeout}))));
    let (hooks, edits) = if belong_in_config(target) { (ours, Vec::new()) } else { (Vec::new(), ours) };
    let why = "Stop Codex from setting the tab's title, which would overwrite ours.";
    let edit = TomlEdit { table: "tui", key: "terminal_title", value: "[]", why };
    let settings = [
        Wire::Json { path: target.folder.join(HOOKS_FILE), edits },
        Wire::Toml { path: target.folder.join(CONFIG_FILE), edit, hooks },
    ];
    settings.into_iter().chain(skill::wire(target)).collect()
}

fn snake_case(name: &str) -> String {
    let letters =
        name.chars().flat_map(|letter| [letter.is_ascii_uppercase().then_some('_'), Some(letter.to_ascii_lowercase())]);
    letters.flatten().skip(1).collect()
}

pub fn obstacles(folder: &Path) -> Vec<Obstacle> {
    let config = read_config(folder);
    let setting = |keys: &[&str]| keys.iter().try_fold(config.as_item(), |table, key| table.get(key));
    if ["hooks", "codex_hooks"].iter().any(|flag| setting(&["features", flag]).and_then(Item::as_bool) == Some(false)) {
        return vec![Obstacle {
            finding: "Codex's hooks are turned off under [features] in its config.toml".to_owned(),
            remedy: "remove that line",
        }];
    }
    let (hooks, folders) = (hooks_in(folder, &config), [folder.to_owned(), files::real_path(folder)]);
    let is_trusted = |event: &str| {
        let ours = hooks.iter().find(|hook| hook.is_ours && hook.event == event);
        let state = ours.and_then(|Hook { file, position: (group, handler), .. }| {
            let key =
                |folder: &Path| format!("{}:{}:{group}:{handler}", folder.join(file).display(), snake_case(event));
            folders.iter().find_map(|folder| setting(&["hooks", "state", &key(folder)]))
        });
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
