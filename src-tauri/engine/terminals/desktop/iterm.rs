//! iTerm2, by AppleScript.

use std::path::Path;

use super::build::{self, Builder, Cut};
use super::iterm_scripts::{MAKE, READ};
use super::launcher::Launcher;
use super::sizes::{self, Block};
use super::{Desktop, Restored, Scope, callers_ttys, own_title, spawn};
use crate::process::Tty;
use crate::terminals::OpenIn;
use crate::terminals::layout::{Panes, Seen, Start, Tab, Window};
use crate::terminals::{Jump, macos};
use crate::{Result, clock, paths, refusal};

const TERMDECK_PROFILE: &str = "Library/Application Support/iTerm2/DynamicProfiles/termdeck.json";
/// A cell's height over its width, in the usual fonts.
const CELL_SHAPE: f64 = 2.2;

pub struct Iterm {
    /// Empty for the default one.
    profile: &'static str,
}

impl Iterm {
    pub fn new(home: &Path) -> Self {
        Self { profile: if home.join(TERMDECK_PROFILE).is_file() { "TermDeck" } else { "" } }
    }
}

struct Making {
    profile: &'static str,
    /// A session of the window that gets the tabs, or empty for the window in front. `None` for a new window.
    anchor: Option<String>,
    lost_a_title: bool,
}

impl Making {
    fn ask(&mut self, how: &str, near: &str, command: &str, title: &str) -> Result<String> {
        // A title is an interpolated string, in which `\(…)` is evaluated.
        let said = spawn::script("iTerm2", MAKE, &[how, near, self.profile, command, &title.replace('\\', r"\\")])?;
        self.lost_a_title |= said.ends_with(" untitled");
        said.split_whitespace().next().map(str::to_owned).ok_or_else(|| refusal!("iTerm2 has closed the pane"))
    }

    fn make(&mut self, how: &str, near: &str, title: &str, start: &Start) -> Result<String> {
        let launcher = Launcher::of(start, "")?;
        self.ask(how, near, &launcher.command(), title).inspect(|_| launcher.leave())
    }
}

impl Builder for Making {
    type Pane = String;

    fn tab(&mut self, title: &str, start: &Start) -> Result<String> {
        let how = if self.anchor.is_some() { "tab" } else { "window" };
        let session = self.make(how, &self.anchor.clone().unwrap_or_default(), title, start)?;
        Ok(self.anchor.insert(session).clone())
    }

    fn split(&mut self, session: &String, cut: &Cut, start: &Start) -> Option<Result<String>> {
        Some(self.make(if cut.stacked { "below" } else { "beside" }, session, "", start))
    }

    fn show(&mut self, session: &String) -> Result<Jump> {
        self.ask("show", session, "", "").map(|_| Jump::Exact)
    }
}

fn is_even(panes: &Panes<Start>) -> bool {
    let Panes::Split { parts, .. } = panes else { return true };
    parts.iter().all(|(size, part)| size.abs_diff(parts[0].0) <= size / 10 && is_even(part))
}

fn tab(rows: &[&[&str; 9]]) -> Option<Tab<Seen>> {
    let number = |text: &str| text.parse::<u32>().unwrap_or(1).max(1);
    let block = |&&[.., tty, columns, rows, folder]: &&[&str; 9]| {
        let folder = if folder.starts_with('/') { folder.into() } else { paths::home().unwrap_or_default() };
        Block::one(Seen { tty: Tty::parse(tty), folder }, [columns, rows].map(number))
    };
    let [_, width, height, _, title, ..] = rows.first()?;
    let shape = CELL_SHAPE * f64::from(number(width)) / f64::from(number(height));
    Some(Tab { title: own_title(title), panes: sizes::arrange(rows.iter().map(block).collect(), shape)? })
}

impl Desktop for Iterm {
    fn name(&self) -> String {
        "iterm2".to_owned()
    }

    fn needs_consent(&self) -> bool {
        true
    }

    fn is_readable(&self) -> bool {
        true
    }

    fn read(&self, scope: Scope) -> Result<Vec<Window<Seen>>> {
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
            windows = windows
                .iter()
                .find(|rows| rows.iter().any(is_callers))
                .or(windows.first())
                .copied()
                .into_iter()
                .collect();
        }
        let window = |rows: &[&[&str; 9]]| Window {
            name: String::new(),
            tabs: rows.chunk_by(|one, next| one[3] == next[3]).filter_map(tab).collect(),
        };
        Ok(windows.into_iter().map(window).collect())
    }

    fn open(&self, start: &Start, open_in: OpenIn) -> Result<Jump> {
        let own = std::env::var("ITERM_SESSION_ID").unwrap_or_default();
        let anchor = (open_in == OpenIn::Tab).then(|| own.split_once(':').unwrap_or_default().1.to_owned());
        build::open(&mut Making { profile: self.profile, anchor, lost_a_title: false }, start)
    }

    fn restore(&self, window: &Window<Start>) -> Result<Restored> {
        let mut making = Making { profile: self.profile, anchor: None, lost_a_title: false };
        let mut restored = build::restore(&mut making, window)?;
        if making.lost_a_title {
            restored = restored.noting("This iTerm2 lets no script title a tab, so the titles went to the first panes");
        }
        if !window.tabs.iter().all(|tab| is_even(&tab.panes)) {
            restored = restored.noting("iTerm2 gave the panes of each split equal sizes");
        }
        Ok(restored)
    }
}
