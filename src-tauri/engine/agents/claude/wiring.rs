//! What `install` adds to Claude Code's settings.

use std::path::Path;

use serde_json::json;

use super::session_file::SessionFile;
use crate::agents::skill;
use crate::agents::wiring::{
    SIGNATURE, WHY_PERMISSION, WHY_QUIET, Wire, WiringTarget, allowed_commands, waiting_hook_command,
};
use crate::edit::{self, JsonEdit};
use crate::manifest::PROGRAM_UNDER_HOME;

/// An event name that a release does not know stops each of its sessions at a warning. So each group
/// stands with the first release that is known to take it, which may be later than the true first.
const EVENTS: [([u32; 3], &[&str]); 4] = [
    (
        [0, 0, 0],
        &[
            "SessionStart",
            "UserPromptSubmit",
            "PreToolUse",
            "PostToolUse",
            "Stop",
            "SubagentStop",
            "PreCompact",
            "SessionEnd",
        ],
    ),
    ([2, 1, 0], &["PermissionRequest", "PostToolUseFailure", "SubagentStart"]),
    (
        [2, 1, 292],
        &["StopFailure", "PostToolBatch", "PostCompact", "PermissionDenied", "Elicitation", "ElicitationResult"],
    ),
    ([2, 1, 358], &["Interrupt", "PostModelSwitch"]),
];
/// Where no `claude` can be asked, we assume the oldest release that Dotbar is tested with.
const ASSUMED_RELEASE: [u32; 3] = [2, 1, 292];

/// Claude Code goes on writing the tab's title, since the switch that stops it also stops it from titling sessions.
pub fn wires(target: &WiringTarget) -> Vec<Wire> {
    // An editor's copy of Claude Code is on no PATH, but its sessions say which release it is.
    let in_sessions = || SessionFile::live(target.folder).filter_map(|file| file.release()).min();
    let release = target.oldest_release(in_sessions).unwrap_or(ASSUMED_RELEASE);
    let events = EVENTS.iter().filter(|(first, _)| release >= *first).flat_map(|(_, events)| *events);
    // The hooks are synchronous, because the guard against subagents must know of a tool call before it runs.
    let hook = |event: &&str| target.hook(event, json!({"timeout": 5}));
    let takes_answers = target.parts.answers && release >= target.agent.spec().first_with_answers;
    let mut edits: Vec<_> = events
        .map(|event| if takes_answers && *event == "PermissionRequest" { waiting_hook(target) } else { hook(event) })
        .collect();
    if target.parts.permission {
        let rules = allowed_commands(":*").map(|command| format!("Bash({command})"));
        let skill = target.parts.skill.then(|| format!("Skill({})", skill::NAME));
        let allow = |rule| JsonEdit::append(&["permissions", "allow"], json!(rule), WHY_PERMISSION);
        edits.extend(rules.chain(skill).map(allow));
    }
    let path = target.folder.join("settings.json");
    edits.extend(no_notifications(&path).filter(|_| target.parts.quiet == Some(true)));
    let settings = Wire::Json { path, edits };
    let plugin = plugin(target).into_iter().filter(|_| takes_answers);
    [settings].into_iter().chain(skill::wire(target)).chain(plugin).collect()
}

/// A way of being notified that the user has chosen stays.
fn no_notifications(settings: &Path) -> Option<JsonEdit> {
    let (key, off) = ("preferredNotifChannel", "notifications_disabled");
    let is_chosen =
        edit::read_json(settings).ok()?[key].as_str().is_some_and(|chosen| ![off, "auto"].contains(&chosen));
    (!is_chosen).then(|| JsonEdit::set(&[key], json!(off), WHY_QUIET))
}

/// The dialog is drawn and usable while this waits. When its time is up, only the tab can answer.
fn waiting_hook(target: &WiringTarget) -> JsonEdit {
    let handler = json!({"timeout": 86400, "type": "command", "command": waiting_hook_command(target.agent)});
    let why = "Let the hook at a dialog wait for your answer in the Inbox. The dialog in the tab works as before.";
    JsonEdit::append(&["hooks", "PermissionRequest"], json!({"hooks": [handler]}), why)
}

fn plugin(target: &WiringTarget) -> [Wire; 3] {
    let note = format!("{SIGNATURE}. `status uninstall` removes it.");
    let code = include_str!("plugin.js").replace("{program}", PROGRAM_UNDER_HOME);
    let files = [
        (".claude-plugin/plugin.json", json!({"name": "dotbar", "version": "1.0.0", "description": note}).to_string()),
        ("hooks/hooks.json", json!({"description": note, "modules": ["./register.js"]}).to_string()),
        ("hooks/register.js", format!("// {note}\n{}", code.trim_end())),
    ];
    files.map(|(name, text)| Wire::File {
        path: target.folder.join("skills/dotbar").join(name),
        text: text + "\n",
        why: "Add a plugin that passes on your replies from the Inbox, and tells Dotbar of usage and limits.",
    })
}
