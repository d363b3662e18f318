//! Opens iTerm2's tabs and reads its layout, by AppleScript.

use super::scripts::{MAKE, READ};
use super::{Iterm, LAUNCH};
use crate::process::Tty;
use crate::terminals::build::{self, Builder, Cut};
use crate::terminals::launch_script::LaunchScript;
use crate::terminals::layout::{NewPane, OpenPane, Panes, Tab, Window};
use crate::terminals::opener::{callers_ttys, own_title};
use crate::terminals::sizes::{self, Block};
use crate::terminals::{Jump, OpenIn, Opener, Restored, Scope, Spawner, macos};
use crate::{Result, clock, paths, refusal};

const TERMDECK_PROFILE: &str = "Library/Application Support/iTerm2/DynamicProfiles/termdeck.json";
/// A cell's height over its width, in the usual fonts.
const CELL_SHAPE: f64 = 2.2;

struct TabBuilder<'a> {
    spawner: &'a Spawner,
    /// An empty name stands for the default profile.
    profile: &'static str,
    /// A session of the window that gets the tabs. An empty one means the window in front, and `None` a new window.
    anchor: Option<String>,
    lost_a_title: bool,
}

impl<'a> TabBuilder<'a> {
    fn new(spawner: &'a Spawner, anchor: Option<String>) -> Self {
        let has_termdeck = paths::home().is_ok_and(|home| home.join(TERMDECK_PROFILE).is_file());
        Self { spawner, profile: if has_termdeck { "TermDeck" } else { "" }, anchor, lost_a_title: false }
    }

    fn ask(&mut self, how: &str, near: &str, command: &str, title: &str) -> Result<String> {
        // A title is an interpolated string, in which `\(…)` is evaluated.
        let said =
            self.spawner.script("iTerm2", MAKE, &[how, near, self.profile, command, &title.replace('\\', r"\\")])?;
        self.lost_a_title |= said.ends_with(" untitled");
        said.split_whitespace().next().map(str::to_owned).ok_or_else(|| refusal!("iTerm2 has closed the pane"))
    }

    fn make(&mut self, how: &str, near: &str, title: &str, start: &NewPane) -> Result<String> {
        let launcher = LaunchScript::of(start, "")?;
        self.ask(how, near, &launcher.command(), title).inspect(|_| launcher.leave())
    }
}

impl Builder for TabBuilder<'_> {
    type Pane = String;

    fn tab(&mut self, title: &str, start: &NewPane) -> Result<String> {
        let how = if self.anchor.is_some() { "tab" } else { "window" };
        let session = self.make(how, &self.anchor.clone().unwrap_or_default(), title, start)?;
        Ok(self.anchor.insert(session).clone())
    }

    fn split(&mut self, session: &String, cut: &Cut, start: &NewPane) -> Option<Result<String>> {
        Some(self.make(if cut.stacked { "below" } else { "beside" }, session, "", start))
    }

    fn show(&mut self, session: &String) -> Result<Jump> {
        self.ask("show", session, "", "").map(|_| Jump::Exact)
    }
}

fn is_even(panes: &Panes<NewPane>) -> bool {
    let Panes::Split { parts, .. } = panes else { return true };
    parts.iter().all(|(size, part)| size.abs_diff(parts[0].0) <= size / 10 && is_even(part))
}

fn tab(rows: &[&[&str; 9]]) -> Option<Tab<OpenPane>> {
    let number = |text: &str| text.parse::<u32>().unwrap_or(1).max(1);
    let block = |&&[.., tty, columns, rows, folder]: &&[&str; 9]| {
        let folder = if folder.starts_with('/') { folder.into() } else { paths::home().unwrap_or_default() };
        Block::one(OpenPane { tty: Tty::parse(tty), folder }, [columns, rows].map(number))
    };
    let [_, width, height, _, title, ..] = rows.first()?;
    let shape = CELL_SHAPE * f64::from(number(width)) / f64::from(number(height));
    Some(Tab { title: own_title(title), panes: sizes::arrange(rows.iter().map(block).collect(), shape)? })
}

impl Opener for Iterm {
    fn launch_name(&self) -> &'static str {
        LAUNCH.name
    }

    fn read_needs_consent(&self) -> bool {
        true
    }

    fn is_readable(&self) -> bool {
        true
    }

    fn read(&self, scope: Scope) -> Result<Vec<Window<OpenPane>>> {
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

    fn open(&self, start: &NewPane, open_in: OpenIn, spawner: &Spawner) -> Result<Jump> {
        let own = std::env::var("ITERM_SESSION_ID").unwrap_or_default();
        let anchor = (open_in == OpenIn::Tab).then(|| own.split_once(':').unwrap_or_default().1.to_owned());
        build::open(&mut TabBuilder::new(spawner, anchor), start)
    }

    fn restore(&self, window: &Window<NewPane>, spawner: &Spawner) -> Result<Restored> {
        let mut builder = TabBuilder::new(spawner, None);
        let mut restored = build::restore(&mut builder, window)?;
        if builder.lost_a_title {
            restored = restored.noting("This iTerm2 lets no script title a tab, so the titles went to the first panes");
        }
        if !window.tabs.iter().all(|tab| is_even(&tab.panes)) {
            restored = restored.noting("iTerm2 gave the panes of each split equal sizes");
        }
        Ok(restored)
    }
}
