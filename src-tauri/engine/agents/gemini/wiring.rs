//! What `install` adds to Gemini CLI's settings.

use serde_json::json;

use crate::agents::skill;
use crate::agents::wiring::{WHY_PERMISSION, Wire, WiringTarget, program_spellings};
use crate::edit::JsonEdit;

/// PreCompress is left out, since it fires before every call of the model.
const EVENTS: [&str; 7] =
    ["SessionStart", "BeforeAgent", "BeforeTool", "Notification", "AfterTool", "AfterAgent", "SessionEnd"];
const TIMEOUT_MS: u32 = 5000;

pub fn wires(target: &WiringTarget) -> Vec<Wire> {
    // Without a name, Gemini CLI shows the whole command while a hook runs.
    let mut edits = Vec::from(EVENTS.map(|event| target.hook(event, json!({"name": "dotbar", "timeout": TIMEOUT_MS}))));
    edits.push(JsonEdit::set(
        &["ui", "hideWindowTitle"],
        json!(true),
        "Stop Gemini CLI from setting the tab's title, which would overwrite ours.",
    ));
    let prefixes = program_spellings().map(|program| [format!("{program} set"), format!("{program} clear")]);
    let rule = target.parts.permission.then(|| Wire::File {
            path: target.folder.join("policies/dotbar.toml"),
            text: format!(
                "# Added by Dotbar. `status uninstall` removes it.\n[[rule]]\ntoolName = \"run_shell_command\"\ncommandPrefix = {}\ndecision = \"allow\"\npriority = 100\n",
                json!(prefixes.as_flattened())
            ),
            why: WHY_PERMISSION,
        });
    [Wire::Json { path: target.folder.join("settings.json"), edits }]
        .into_iter()
        .chain(rule)
        .chain(skill::wire(target))
        .collect()
}
