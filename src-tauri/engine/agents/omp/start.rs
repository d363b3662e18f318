//! What omp asks at its start. Its picker of sessions comes before its first event, and its setup after.

use crate::agents::command_line::{has_any, lacks_value};
use crate::agents::{Launched, Progress};
use crate::edit;
use crate::status::{StartPrompt, StartScreen};

/// It runs no setup when it resumes a session, and another file of settings may say that the setup is done.
const NO_SETUP_FLAGS: [&str; 7] = ["-c", "--continue", "-r", "--resume", "--session", "--fork", "--config"];
const NO_SETUP_LINES: [&str; 3] = ["setupVersion:", "setupWizard:false", "autoResume:true"];

pub fn progress(launched: &Launched) -> Progress {
    let arguments = &launched.running.arguments;
    if !launched.facts.has_spoken() {
        let is_picking = !launched.facts.start.is_blocked && lacks_value(arguments, &["-r", "--resume"]);
        return if is_picking { launched.asks(StartPrompt::SessionPicker) } else { StartScreen::Unknown }.into();
    }
    let path = launched.folder.join("config.yml");
    let settings = [&path, &path.with_extension("yaml")]
        .map(|path| edit::read(path).ok().flatten().unwrap_or_default().replace([' ', '"', '\''], ""));
    if has_any(arguments, &NO_SETUP_FLAGS)
        || launched.variable("OMP_SKIP_SETUP").is_some()
        || NO_SETUP_LINES.iter().any(|line| settings.iter().any(|text| text.contains(line)))
    {
        return StartScreen::Ready.into();
    }
    Progress { screen: launched.asks(StartPrompt::Onboarding), file: Some(path) }
}
