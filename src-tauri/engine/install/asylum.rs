//! The link at which iTerm2 keeps its `cc-status`. Asylum's broker runs that for each event from its containers, so with
//! the link leading to us an unmodified Asylum lights its tab. We pass each call on to iTerm2's own program.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use super::PreviewedFile;
use crate::manifest::Manifest;
use crate::paths::{PROGRAM_UNDER_HOME, Paths};
use crate::{Doing, Engine, Result, child, files};

pub const PROGRAM: &str = "cc-status";

fn link_path(home: &Path) -> PathBuf {
    home.join(".config/iterm2").join(PROGRAM)
}

/// iTerm2's own link is kept beside ours, where no loss of Dotbar's files can take it.
pub fn original_path(home: &Path) -> PathBuf {
    link_path(home).with_extension("original")
}

fn is_ours(target: &Path) -> bool {
    target.ends_with(PROGRAM_UNDER_HOME)
}

/// A change of where the link leads.
pub(super) enum Relink {
    Take,
    GiveBack,
}

impl Relink {
    /// Records the choice in `manifest`. Unless the user has chosen, the link is taken where Asylum is installed. The
    /// error is for a user who asked for what cannot be had.
    pub fn plan(paths: &Paths, manifest: &mut Manifest, asked: Option<bool>) -> Result<Option<Self>, String> {
        let link = link_path(&paths.home);
        let present = fs::read_link(&link).ok();
        if present.is_none() && asked == Some(true) {
            let (name, remedy) = (paths.abbreviate(&link), "turn on iTerm2's integration with Claude Code");
            return Err(format!("{name} is no link, so Asylum has nothing to call; {remedy}"));
        }
        let is_found = || child::on_path("asylum").is_some() || paths.home.join(".asylum").is_dir();
        manifest.asylum = asked.or(manifest.asylum).or_else(|| (present.is_some() && is_found()).then_some(true));
        Ok(match manifest.asylum {
            Some(true) => present.filter(|target| *target != paths.program()).map(|_| Self::Take),
            Some(false) => Self::undoing(paths),
            None => None,
        })
    }

    pub fn undoing(paths: &Paths) -> Option<Self> {
        original_path(&paths.home).is_symlink().then_some(Self::GiveBack)
    }

    pub fn preview(&self, paths: &Paths) -> PreviewedFile {
        let (link, original) = (link_path(&paths.home), original_path(&paths.home));
        let why = match self {
            Self::Take => format!(
                "Lead this link to Dotbar, so that agents in Asylum light their tabs. iTerm2's own is kept as {}, and \
                 still gets every event. `--no-asylum` leaves it alone.",
                paths.abbreviate(&original)
            ),
            Self::GiveBack => format!("Leave this link to iTerm2 again, and remove {}.", paths.abbreviate(&original)),
        };
        PreviewedFile::without_diff(paths, &link, &why)
    }

    /// Each link is renamed into place, since an agent may call it at any moment.
    pub fn apply(&self, paths: &Paths) -> Result<()> {
        let (link, original) = (link_path(&paths.home), original_path(&paths.home));
        let lead = |path: &Path, target: &Path| {
            let draft = link.with_extension("dotbar-new");
            files::remove(&draft)?;
            symlink(target, &draft).and_then(|()| fs::rename(&draft, path)).doing("write", path)
        };
        match (self, fs::read_link(&link)) {
            (Self::Take, Ok(theirs)) if !is_ours(&theirs) => {
                lead(&original, &theirs).and_then(|()| lead(&link, &paths.program()))
            }
            (Self::Take, _) => lead(&link, &paths.program()),
            (Self::GiveBack, Ok(target)) if is_ours(&target) => fs::rename(&original, &link).doing("write", &link),
            (Self::GiveBack, _) => files::remove(&original),
        }
    }
}

/// Says so if iTerm2 has taken its link back, as it does after an upgrade.
pub fn fault(engine: &Engine) -> Option<String> {
    engine.manifest.asylum.filter(|is_wanted| *is_wanted)?;
    let link = link_path(&engine.paths.home);
    fs::read_link(&link).ok().filter(|target| !is_ours(target))?;
    Some(format!("{} no longer leads to Dotbar, so agents in Asylum light no tab", engine.paths.abbreviate(&link)))
}
