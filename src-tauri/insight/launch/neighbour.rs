//! Opens a launch's pane, and a resumed session's beside the other tabs of its project.

use std::path::{Path, PathBuf};

use dotbar_engine::config::{Launch, LaunchTerminal};
use dotbar_engine::git::Repository;
use dotbar_engine::sessions::Session;
use dotbar_engine::terminals::{Identity, Jump, Opener, Scope, Spawner, Spot};
use dotbar_engine::{Engine, Result, agents, attention, files};

use super::Reservation;

/// All the worktrees of a repository are one project.
fn project_of(folder: &Path) -> PathBuf {
    files::real_path(Repository::around(folder).as_ref().map_or(folder, Repository::shared_folder))
}

/// Takes a session in the very folder first, and the newest among equals.
fn beside_session(folder: &Path, wanted: LaunchTerminal, running: &[Session]) -> Option<(Box<dyn Opener>, Spot)> {
    let project = project_of(folder);
    let mut neighbours: Vec<_> = running.iter().filter(|session| project_of(&session.folder()) == project).collect();
    neighbours.sort_by_cached_key(|session| (session.folder() == folder, session.owner.process.id));
    neighbours.into_iter().rev().filter_map(Session::tab).find_map(|tab| {
        let identity = Identity::of(&tab.owner.environment);
        let is_wanted = |name| wanted == LaunchTerminal::Auto || wanted.name() == name;
        let opener = identity.opener().filter(|opener| is_wanted(opener.launch_name()))?;
        Some((opener, Spot { identity, tty: tab.outer_tty() }))
    })
}

fn beside_shell(folder: &Path, opener: &dyn Opener) -> Option<Spot> {
    let windows = (!opener.read_needs_consent()).then(|| opener.read(Scope::All))?.ok()?;
    let (project, panes) = (project_of(folder), windows.iter().flat_map(|window| &window.tabs));
    let pane = panes.flat_map(|tab| tab.panes.list()).rfind(|pane| project_of(&pane.folder) == project)?;
    Some(Spot { identity: Identity::default(), tty: pane.tty.clone()? })
}

pub(super) fn open(engine: &Engine, reservation: &Reservation, settings: &Launch, running: &[Session]) -> Result<Jump> {
    let resumed_in = reservation.request.session_id.as_ref().map(|_| reservation.request.folder.as_path());
    let (opener, beside) = match resumed_in.and_then(|folder| beside_session(folder, settings.terminal, running)) {
        Some((opener, spot)) => (opener, Some(spot)),
        None => {
            let opener = attention::openers(engine).choose(settings.terminal)?;
            let beside = resumed_in.and_then(|folder| beside_shell(folder, &*opener));
            (opener, beside)
        }
    };
    let spawner = Spawner::new(agents::child_variables());
    match opener.open(&reservation.pane(), settings.open_in, beside.as_ref(), &spawner)? {
        Jump::Partial(_) if attention::attach(engine, &*opener).is_ok_and(|has_attached| has_attached) => {
            Ok(Jump::Exact)
        }
        jump => Ok(jump),
    }
}
