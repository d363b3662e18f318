//! pi's format, with the title on the first line. Each profile has its own sessions, and they may be in an XDG folder.

use std::path::{Path, PathBuf};

use super::{Omp, PROFILE_VARIABLE, PROFILES, root};
use crate::agents::Variables;
use crate::agents::history::{Head, History, Place, SessionVariable, data_home};
use crate::agents::pi::{self, Pi};
use crate::agents::said::Said;
use crate::files;
use crate::jsonl::Object;

/// Where `omp config init-xdg` puts the data of this settings folder. A folder of the user's choosing keeps its own.
fn xdg_folder(home: &Path, folder: &Path, variable: Variables) -> Option<PathBuf> {
    let profile = folder.parent()?.strip_prefix(root(home, variable)).ok()?;
    Some(data_home(home, variable).join("omp").join(profile)).filter(|moved| moved.is_dir())
}

impl History for Omp {
    fn places(&self, home: &Path, folder: &Path, variable: Variables) -> Vec<Place> {
        let given = variable(pi::SESSIONS_VARIABLE).and_then(|given| pi::chosen_place(home, &given));
        let moved = xdg_folder(home, folder, variable).map(|moved| pi::usual_place(&moved));
        given.into_iter().chain(moved).chain([pi::usual_place(folder)]).collect()
    }

    fn session_variable(&self) -> Option<SessionVariable> {
        Pi.session_variable()
    }

    fn profile_variable(&self) -> Option<&'static str> {
        Some(PROFILE_VARIABLE)
    }

    fn profile_folders(&self, home: &Path, variable: Variables) -> Vec<PathBuf> {
        let root = root(home, variable);
        let named = files::paths_in(&root.join(PROFILES));
        named.chain([root.clone()]).map(|profile| profile.join("agent")).collect()
    }

    fn read_head(&self, record: &Object, head: &mut Head) {
        Pi.read_head(record, head);
    }

    fn is_silent(&self, line: &[u8]) -> bool {
        Pi.is_silent(line)
    }

    fn said(&self, record: &Object) -> Vec<Said> {
        Pi.said(record)
    }
}
