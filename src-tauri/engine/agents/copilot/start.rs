//! Whether Copilot asks for trust in its folder. It has made its session by then, and a trust that is given for one
//! session is stored nowhere. But it starts its language servers only in a trusted folder, and logs that.

use crate::agents::launched::Layers;
use crate::agents::wiring::Obstacle;
use crate::agents::{Launched, Progress};
use crate::status::{StartPrompt, StartScreen};
use crate::{edit, files, jsonl};

pub const HOOKS_DISABLED: &str = "/disableAllHooks";
/// A log that lacks this is of a release or a level that would not tell of the answer.
const DETAILED_LINE: &str = "[INFO] [rust:";
const TRUSTED_LINE: &str = "[rust:lsp::session_service]";

pub fn progress(launched: &Launched) -> Progress {
    let past_trust = if launched.facts.has_spoken() { StartScreen::Ready } else { StartScreen::Unknown };
    if launched.facts.hooks.heard_at.is_some() || is_trusted(launched) {
        return past_trust.into();
    }
    let ending = format!("-{}.log", launched.running.process.id.pid);
    let Some((path, since_ms)) = launched.written_in("logs", |name| name.ends_with(&ending)).next() else {
        return StartScreen::Unknown.into();
    };
    let log = files::read(&path, files::MIB).ok().flatten().unwrap_or_default();
    let screen = if jsonl::holds(&log, TRUSTED_LINE) {
        past_trust
    } else if jsonl::holds(&log, DETAILED_LINE) {
        StartScreen::Prompt { prompt: StartPrompt::FolderTrust, since_ms }
    } else {
        StartScreen::Unknown
    };
    Progress { screen, file: (screen != StartScreen::Ready && !log.is_empty()).then_some(path) }
}

fn is_trusted(launched: &Launched) -> bool {
    let config = edit::read_json(&launched.folder.join("config.json")).unwrap_or_default();
    let mut trusted = config["trustedFolders"].as_array().into_iter().flatten().filter_map(|folder| folder.as_str());
    trusted.any(|folder| launched.cwd().starts_with(files::real_path(folder.as_ref())))
}

pub fn obstacles(launched: &Launched) -> Vec<Obstacle> {
    let cwd = launched.cwd();
    let project = cwd.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(cwd).join(".github/copilot");
    let paths =
        [launched.folder.join("settings.json"), project.join("settings.json"), project.join("settings.local.json")];
    Vec::from_iter(Layers::of_json(paths).obstacle_if(HOOKS_DISABLED, true))
}
