//! What Gemini CLI asks at its start, which only its settings tell. It runs no hook in a folder that it does not trust,
//! and it sends `SessionStart` even while it asks how to log in.

use std::path::{Path, PathBuf};

use crate::agents::Launched;
use crate::agents::command_line::has_any;
use crate::agents::launched::{Layers, started_with};
use crate::agents::wiring::Obstacle;
use crate::status::{StartPrompt, StartScreen};
use crate::{edit, files};

pub const HOOKS_ENABLED: &str = "/hooksConfig/enabled";
const SYSTEM_FOLDER: &str =
    if cfg!(target_os = "macos") { "/Library/Application Support/GeminiCli" } else { "/etc/gemini-cli" };
const TRUST_VARIABLE: &str = "GEMINI_CLI_TRUST_WORKSPACE";

enum Trust {
    Given,
    Undecided,
    Refused(Obstacle),
}

pub fn screen(launched: &Launched) -> StartScreen {
    let settings = settings(launched);
    let has_greeted = launched.facts.has_spoken();
    if !has_greeted && matches!(trust(launched, &settings), Trust::Undecided) {
        launched.asks(StartPrompt::FolderTrust)
    } else if settings.get("/security/auth/selectedType").or(settings.get("/selectedAuthType")).is_none() {
        launched.asks(StartPrompt::LogIn)
    } else if has_greeted {
        StartScreen::Ready
    } else {
        StartScreen::Unknown
    }
}

pub fn obstacles(launched: &Launched) -> Vec<Obstacle> {
    let settings = settings(launched);
    let is_ours_off =
        |(names, _): &(&serde_json::Value, _)| names.as_array().is_some_and(|names| names.contains(&"dotbar".into()));
    let by_name = settings.get("/hooksConfig/disabled").filter(is_ours_off).map(|(_, source)| Obstacle {
        finding: format!("{source} lists Dotbar's hooks under hooksConfig.disabled"),
        remedy: "run `/hooks enable dotbar` there",
    });
    let by_trust = match trust(launched, &settings) {
        Trust::Given => None,
        Trust::Undecided => Some(distrust(launched.cwd())),
        Trust::Refused(obstacle) => Some(obstacle),
    };
    [by_trust, settings.obstacle_if(HOOKS_ENABLED, false), by_name].into_iter().flatten().collect()
}

fn distrust(folder: &Path) -> Obstacle {
    let finding = format!("it does not trust {}, and runs no hooks in an untrusted folder", folder.display());
    Obstacle { finding, remedy: "trust the folder with `/permissions` there" }
}

fn path_in(launched: &Launched, variable: &str, usual: PathBuf) -> PathBuf {
    launched.variable(variable).map_or(usual, PathBuf::from)
}

fn settings(launched: &Launched) -> Layers {
    let system = path_in(launched, "GEMINI_CLI_SYSTEM_SETTINGS_PATH", Path::new(SYSTEM_FOLDER).join("settings.json"));
    let defaults = path_in(launched, "GEMINI_CLI_SYSTEM_DEFAULTS_PATH", system.with_file_name("system-defaults.json"));
    let [user, project] = [launched.folder, &launched.cwd().join(".gemini")].map(|folder| folder.join("settings.json"));
    Layers::of_json([defaults, user, project, system])
}

fn trust(launched: &Launched, settings: &Layers) -> Trust {
    let is_skipped = has_any(&launched.running.arguments, &["--skip-trust"]);
    match if is_skipped { Some("true") } else { launched.variable(TRUST_VARIABLE) } {
        _ if launched.variable("GEMINI_RESTRICTED_MODE") == Some("true") => {
            return Trust::Refused(started_with("GEMINI_RESTRICTED_MODE"));
        }
        Some("false") => return Trust::Refused(started_with(&format!("{TRUST_VARIABLE}=false"))),
        Some("true") => return Trust::Given,
        _ if settings.get("/security/folderTrust/enabled").is_some_and(|(is_on, _)| is_on == false) => {
            return Trust::Given;
        }
        _ => {}
    }
    let path = path_in(launched, "GEMINI_CLI_TRUSTED_FOLDERS_PATH", launched.folder.join("trustedFolders.json"));
    let rules = edit::read_json(&path).unwrap_or_default();
    let covers = |(named, level): &(&String, &serde_json::Value)| {
        let named = Path::new(named);
        launched.cwd().starts_with(files::real_path(if *level == "TRUST_PARENT" {
            files::folder_of(named)
        } else {
            named
        }))
    };
    // The rule with the longest path decides.
    match rules.as_object().into_iter().flatten().filter(covers).max_by_key(|(named, _)| named.len()) {
        Some((_, level)) if level == "DO_NOT_TRUST" => Trust::Refused(distrust(launched.cwd())),
        Some(_) => Trust::Given,
        None => Trust::Undecided,
    }
}
