//! What `install` adds to Codex's settings, and whether Codex trusts it.

use std::path::Path;

use heck::ToSnakeCase;
use serde_json::{Value, json};

use super::Codex;
use crate::agents::skill;
use crate::agents::wiring::{OWN_HOOKS, Obstacle, Wire, WiringTarget, hook_command};
use crate::edit::{self, Handler, TomlEdit};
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

/// What each of the two files holds. One that cannot be read is null.
fn read_settings(folder: &Path) -> [(&'static str, Value); 2] {
    let config = edit::read(&folder.join(CONFIG_FILE)).ok().flatten().and_then(|text| toml::from_str(&text).ok());
    let hooks = edit::read_json(&folder.join(HOOKS_FILE));
    [(CONFIG_FILE, config.unwrap_or_default()), (HOOKS_FILE, hooks.unwrap_or_default())]
}

/// `install` keeps an altered command of ours in the config, but replaces one in the hooks' file.
fn is_ours(file: &str, handler: &Handler) -> bool {
    if file == CONFIG_FILE { (OWN_HOOKS.is_ours)(handler.command) } else { handler.command == hook_command(&Codex) }
}

/// Codex warns at each launch if both files have hooks, so ours go where the user's are. Otherwise they stay where they
/// are, since moving them costs their trust.
fn belong_in_config(target: &WiringTarget) -> bool {
    let [(ours_in_config, theirs_in_config), (_, theirs_in_hooks)] =
        read_settings(target.folder).map(|(file, settings)| {
            let has = |ours| edit::handlers(&settings).any(|handler| is_ours(file, &handler) == ours);
            (has(true), has(false))
        });
    let can_replace = |file| files::can_replace(&files::real_path(&target.folder.join(file)));
    let may_move = target.may_move_hooks && can_replace(CONFIG_FILE) && can_replace(HOOKS_FILE);
    if may_move && theirs_in_config != theirs_in_hooks { theirs_in_config } else { ours_in_config }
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

pub fn obstacles(folder: &Path) -> Vec<Obstacle> {
    let both @ [(_, config), _] = &read_settings(folder);
    if ["hooks", "codex_hooks"].iter().any(|flag| config["features"][flag] == false) {
        let finding = "Codex's hooks are turned off under [features] in its config.toml".to_owned();
        return vec![Obstacle { finding, remedy: "remove that line" }];
    }
    let folders = [folder.to_owned(), files::real_path(folder)];
    let state_of_ours = |event: &str| {
        let (file, Handler { group, index, .. }) = both.iter().find_map(|(file, settings)| {
            Some((file, edit::handlers(settings).find(|handler| handler.event == event && is_ours(file, handler))?))
        })?;
        let key = |folder: &Path| format!("{}:{}:{group}:{index}", folder.join(file).display(), event.to_snake_case());
        folders.iter().find_map(|folder| config["hooks"]["state"].get(key(folder)))
    };
    let is_trusted = |state: &Value| state.get("trusted_hash").is_some() && state["enabled"] != false;
    // An older Codex passes over the events that it does not know, and so never asks about them.
    let events = ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"];
    let is_untrusted = !events.iter().all(|event| state_of_ours(event).is_some_and(is_trusted));
    let finding = "Codex runs Dotbar's hooks only once you trust them".to_owned();
    let remedy = "choose \"Trust all\" when Codex next starts, or review them with /hooks";
    Vec::from_iter(is_untrusted.then_some(Obstacle { finding, remedy }))
}
