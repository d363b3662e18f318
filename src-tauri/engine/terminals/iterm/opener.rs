//! Opens iTerm2's tabs and reads its layout, by AppleScript.

use super::scripts::{MAKE, READ};
use super::{Iterm, api};
use crate::process::Tty;
use crate::terminals::build::{self, Builder, Cut, MadePane, NewTab, Target};
use crate::terminals::launch_script::LaunchScript;
use crate::terminals::layout::{LayoutTab, LayoutWindow, NewPane, OpenPane, Panes};
use crate::terminals::opener::{callers_ttys, own_title};
use crate::terminals::sizes::{self, Block};
use crate::terminals::{Jump, Opener, Restored, Scope, Spawner, Spot, icon_title, macos};
use crate::{Result, clock, paths, refusal};

const TERMDECK_PROFILE: &str = "Library/Application Support/iTerm2/DynamicProfiles/termdeck.json";
/// A cell's height over its width, in the usual fonts.
const CELL_SHAPE: f64 = 2.2;

/// Runs [`MAKE`], which says what its arguments mean.
fn ask(spawner: &Spawner, how: &str, near: &str, command: &str) -> Result<MadePane> {
    let has_termdeck = paths::home().is_ok_and(|home| home.join(TERMDECK_PROFILE).is_file());
    let profile = if has_termdeck { "TermDeck" } else { "" };
    match macos::spawning_script(spawner, "iTerm2", MAKE, &[how, near, profile, command])? {
        id if id.is_empty() => Err(refusal!("iTerm2 has closed the pane")),
        id => Ok(MadePane { id, ..MadePane::default() }),
    }
}

fn make(spawner: &Spawner, how: &str, near: &str, title: &str, start: &NewPane) -> Result<MadePane> {
    let launcher = LaunchScript::titled(start, title, icon_title)?;
    let pane = ask(spawner, how, near, &launcher.lasting_command())?;
    launcher.leave();
    let by_api = || paths::home().and_then(|home| api::set_tab_title(&home, &pane.id, title)).is_ok();
    let note = "The tabs' titles went to their first panes; with its Python API on, iTerm2 lets Dotbar title tabs";
    Ok(MadePane { note: (!title.is_empty() && !by_api()).then_some(note), ..pane })
}

impl Builder for Iterm {
    fn tab(&self, tab: &NewTab, spawner: &Spawner) -> Result<MadePane> {
        let own = std::env::var("ITERM_SESSION_ID").unwrap_or_default();
        let (how, near) = match tab.target {
            Target::New => ("window", ""),
            Target::Current => ("tab", own.split_once(':').unwrap_or_default().1),
            Target::Of(pane) => ("tab", pane.id.as_str()),
        };
        make(spawner, how, near, tab.title, tab.start)
    }

    fn find(&self, spot: &Spot) -> Option<MadePane> {
        let (_, id) = spot.identity.get("ITERM_SESSION_ID").split_once(':')?;
        Some(MadePane { id: id.to_owned(), ..MadePane::default() })
    }

    fn split(&self, pane: &MadePane, cut: &Cut, start: &NewPane, spawner: &Spawner) -> Option<MadePane> {
        make(spawner, if cut.stacked { "below" } else { "beside" }, &pane.id, "", start).ok()
    }

    fn show(&self, pane: &MadePane, spawner: &Spawner) -> Result<Jump> {
        ask(spawner, "show", &pane.id, "").map(|_| Jump::Exact)
    }
}

fn is_even(panes: &Panes<NewPane>) -> bool {
    let Panes::Split { parts, .. } = panes else { return true };
    parts.iter().all(|(size, part)| size.abs_diff(parts[0].0) <= size / 10 && is_even(part))
}

fn tab(rows: &[&[&str; 9]]) -> Option<LayoutTab<OpenPane>> {
    let number = |text: &str| text.parse::<u32>().unwrap_or(1).max(1);
    let block = |&&[.., tty, columns, rows, folder]: &&[&str; 9]| {
        let folder = if folder.starts_with('/') { folder.into() } else { paths::home().unwrap_or_default() };
        Block::one(OpenPane { tty: Tty::parse(tty), folder }, [columns, rows].map(number))
    };
    let [_, width, height, _, title, ..] = rows.first()?;
    let shape = CELL_SHAPE * f64::from(number(width)) / f64::from(number(height));
    Some(LayoutTab { title: own_title(title), panes: sizes::arrange(rows.iter().map(block).collect(), shape)? })
}

impl Opener for Iterm {
    fn at(_place: &str) -> Result<Self> {
        Ok(Self::default())
    }

    fn read(&self, scope: Scope) -> Result<Vec<LayoutWindow<OpenPane>>> {
        let gap = format!("<{}>", clock::now().ns);
        let said = macos::script("iTerm2", READ, &gap)?;
        if said == "closed" {
            return Err(refusal!("iTerm2 is not running"; "start it"));
        }
        let cells: Vec<_> = said.split(&gap).collect();
        let (rows, [""]) = cells.as_chunks::<9>() else {
            return Err(refusal!("iTerm2's list of its panes was cut short"; "try again"));
        };
        // A session with no tty shows a pane of tmux in control mode, and is read from tmux.
        let rows: Vec<_> = rows.iter().filter(|row| Tty::parse(row[5]).is_some()).collect();
        let mut windows: Vec<_> = rows.chunk_by(|one, next| one[0] == next[0]).collect();
        if scope == Scope::Current {
            let callers = callers_ttys();
            let is_callers = |row: &&[&str; 9]| Tty::parse(row[5]).is_some_and(|tty| callers.contains(&tty));
            let own = windows.iter().find(|rows| rows.iter().any(is_callers));
            windows = Vec::from_iter(own.or(windows.first()).copied());
        }
        let window = |rows: &[&[&str; 9]]| LayoutWindow {
            name: String::new(),
            tabs: rows.chunk_by(|one, next| one[3] == next[3]).filter_map(tab).collect(),
        };
        Ok(windows.into_iter().map(window).collect())
    }

    fn restore(&self, window: &LayoutWindow<NewPane>, spawner: &Spawner) -> Result<Restored> {
        let mut restored = build::restore(self, window, spawner)?;
        if !window.tabs.iter().all(|tab| is_even(&tab.panes)) {
            let rest = restored.note.map(|note| format!(". {note}")).unwrap_or_default();
            restored.note = Some(format!("iTerm2 gave the panes of each split equal sizes{rest}"));
        }
        Ok(restored)
    }
}
