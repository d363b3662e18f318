//! Whether pi asks for trust in its project. It overwrites its arguments, so its picker of sessions and a run with
//! `--no-extensions` look alike from outside, and neither is foretold here.

use std::path::Path;

use crate::agents::Launched;
use crate::edit;
use crate::status::{StartPrompt, StartScreen};

/// It asks only where the project's `.pi` has one of these, or a folder above has skills.
const PROJECT_RESOURCES: &str = "settings.json mcp.json extensions skills prompts themes SYSTEM.md APPEND_SYSTEM.md";
const SHARED_SKILLS: &str = ".agents/skills";
/// A key that comes this late was pressed by the user, who has then seen whatever was asked.
const FIRST_KEY_MS: i64 = 10_000;

pub fn screen(launched: &Launched) -> StartScreen {
    let (cwd, facts) = (launched.cwd(), launched.facts);
    if facts.has_spoken() || launched.last_input_ms() > Some(facts.started_ms + FIRST_KEY_MS) {
        return StartScreen::Unknown;
    }
    let has_resources = PROJECT_RESOURCES.split(' ').any(|name| cwd.join(".pi").join(name).exists())
        || cwd.ancestors().any(|folder| folder != launched.home && folder.join(SHARED_SKILLS).exists());
    let read = |name| edit::read_json(&launched.folder.join(name)).unwrap_or_default();
    let is_decided = || {
        let decisions = read("trust.json");
        cwd.ancestors().any(|folder: &Path| decisions[&*folder.to_string_lossy()].is_boolean())
            || read("settings.json")["defaultProjectTrust"].as_str().is_some_and(|answer| answer != "ask")
    };
    if has_resources && !is_decided() { launched.asks(StartPrompt::FolderTrust) } else { StartScreen::Unknown }
}
