//! What `install` adds to Copilot's folder.

use serde_json::{Map, json};

use crate::agents::skill;
use crate::agents::wiring::{SIGNATURE, WHY_HOOKS, Wire, WiringTarget, hook_command};
use crate::edit::JsonEdit;

/// Each event stands with its matcher, if it has one. A capital in the name chooses the payload that names its event.
const EVENTS: [(&str, Option<&str>); 10] = [
    ("SessionStart", None),
    ("UserPromptSubmit", None),
    // Any failure of this hook denies the tool, so it is kept to the two dialogs whose text no other hook has.
    ("PreToolUse", Some("ask_user|exit_plan_mode")),
    // This one comes before each command and edit, whether or not a dialog follows. Only exit status 2 denies.
    ("PermissionRequest", None),
    ("Notification", Some("permission_prompt")),
    ("PostToolUse", None),
    ("PostToolUseFailure", None),
    ("Stop", None),
    ("SubagentStop", None),
    ("SessionEnd", None),
];
const TIMEOUT_SECONDS: u32 = 5;

/// There is no rule of permission among these, because Copilot keeps such rules only for single projects.
pub fn wires(target: &WiringTarget) -> Vec<Wire> {
    let hooks = Map::from_iter(EVENTS.map(|(event, matcher)| {
        let mut hook = json!({"type": "command", "bash": hook_command(target.agent), "timeoutSec": TIMEOUT_SECONDS});
        if let Some(matcher) = matcher {
            hook["matcher"] = json!(matcher);
        }
        (event.to_owned(), json!([hook]))
    }));
    let description = format!("{SIGNATURE}. `status uninstall` removes it.");
    let text = format!("{:#}\n", json!({"version": 1, "description": description, "hooks": hooks}));
    let why = "Stop Copilot CLI from setting the tab's title, which would overwrite ours.";
    let edits = vec![JsonEdit::set(&["updateTerminalTitle"], json!(false), why)];
    let mut wires = vec![
        Wire::File { path: target.folder.join("hooks/dotbar.json"), text, why: WHY_HOOKS },
        Wire::Json { path: target.folder.join("settings.json"), edits },
    ];
    wires.extend(skill::wire(target));
    wires
}
