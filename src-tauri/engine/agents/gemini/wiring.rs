//! What `install` adds to Gemini CLI's settings.

use serde_json::{Value, json};

use crate::agents::skill;
use crate::agents::wiring::{WHY_PERMISSION, Wire, WiringTarget, allowed_commands};
use crate::edit::JsonEdit;

/// PreCompress is left out, since it fires before every call of the model.
const EVENTS: [&str; 7] =
    ["SessionStart", "BeforeAgent", "BeforeTool", "Notification", "AfterTool", "AfterAgent", "SessionEnd"];
const TIMEOUT_MS: u32 = 5000;

pub fn wires(target: &WiringTarget) -> Vec<Wire> {
    // Without a name, Gemini CLI shows the whole command while a hook runs.
    let mut edits = Vec::from(EVENTS.map(|event| target.hook(event, json!({"name": "dotbar", "timeout": TIMEOUT_MS}))));
    let why = "Stop Gemini CLI from setting the tab's title, which would overwrite ours.";
    edits.push(JsonEdit::set(&["ui", "hideWindowTitle"], json!(true), why));
    let mut wires = vec![Wire::Json { path: target.folder.join("settings.json"), edits }];
    if target.parts.permission {
        let prefixes = Value::from_iter(allowed_commands(""));
        let text = format!(
            "# Added by Dotbar. `status uninstall` removes it.\n[[rule]]\ntoolName = \"run_shell_command\"\n\
            commandPrefix = {prefixes}\ndecision = \"allow\"\npriority = 100\n"
        );
        wires.push(Wire::File { path: target.folder.join("policies/dotbar.toml"), text, why: WHY_PERMISSION });
    }
    wires.into_iter().chain(skill::wire(target)).collect()
}
