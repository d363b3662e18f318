//! Every AppleScript that we send, so that `status selftest` can compile it against its app's dictionary.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::desktop::{self, iterm_scripts};
use super::{apple, ghostty, iterm, macos};
use crate::error::Doing;
use crate::{Result, child};

#[derive(Clone, Copy)]
pub struct Script {
    pub job: &'static str,
    source: &'static str,
}

const ALL: [Script; 9] = [
    Script { job: "names iTerm2's front tab", source: iterm::CURRENT_TTY },
    Script { job: "names iTerm2's front tmux pane", source: iterm::CURRENT_PANE },
    Script { job: "finds a tmux pane in iTerm2", source: iterm::SESSIONS_OF_PANE },
    Script { job: "reads iTerm2's titles", source: iterm::TITLES_SCRIPT },
    Script { job: "reads iTerm2's layout", source: iterm_scripts::READ },
    Script { job: "opens a tab in iTerm2", source: iterm_scripts::MAKE },
    Script { job: "selects a tab in Terminal", source: apple::SELECT },
    Script { job: "selects a tab in Ghostty", source: ghostty::FOCUS },
    Script { job: "opens a tab in Ghostty", source: desktop::ghostty::MAKE },
];

/// Fails for an app that is not installed, and sends no event to one that is.
const LOOK_UP: &str = "on run argv\nreturn id of application id (item 1 of argv)\nend run";

pub fn for_installed_apps() -> Vec<Script> {
    if child::find_system("osacompile").is_err() {
        return Vec::new();
    }
    let is_installed = |bundle_id| macos::script(bundle_id, LOOK_UP, bundle_id).is_ok();
    ALL.into_iter().filter(|script| script.bundle_id().is_none_or(is_installed)).collect()
}

impl Script {
    fn bundle_id(&self) -> Option<&'static str> {
        self.source.split_once("application id \"")?.1.split('"').next()
    }

    pub fn compile(&self) -> Result<()> {
        let folder = tempfile::tempdir().doing("create", Path::new("a temporary folder"))?;
        let mut osacompile = Command::new(child::find_system("osacompile")?);
        osacompile.arg("-o").arg(folder.path().join("check.scpt")).args(["-e", self.source]);
        child::run(&mut osacompile, Duration::from_secs(60)).map(drop)
    }
}
