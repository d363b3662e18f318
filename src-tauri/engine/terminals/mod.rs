//! One module to a terminal: detect, paint, focus.

mod apple;
pub mod desktop;
mod editor;
mod ghostty;
mod iterm;
mod kitty;
mod launch;
pub mod layout;
pub mod macos;
mod plain;
pub mod scripts;
mod tmux;
mod warp;
mod wezterm;
mod write;
mod x11;
mod zellij;

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

pub use write::write;

pub(crate) use iterm::TITLES_SCRIPT;
pub use launch::{LaunchTerminal, OpenIn, launch_choices};

use crate::Result;
use crate::process::{Environment, Tty};
use crate::status::Rgb;

type Detect = fn(&Identity) -> Option<Box<dyn Terminal>>;

/// Multiplexers come first: a pane inherits the variables of the terminal that started its server.
const KINDS: [(&[&str], Detect); 11] = [
    (tmux::VARIABLES, tmux::detect),
    (zellij::VARIABLES, zellij::detect),
    (plain::VARIABLES, plain::detect_multiplexer),
    (kitty::VARIABLES, kitty::detect),
    (&[], apple::detect),
    (&[], ghostty::detect),
    (iterm::VARIABLES, iterm::detect),
    (wezterm::VARIABLES, wezterm::detect),
    (warp::VARIABLES, warp::detect),
    (editor::VARIABLES, editor::detect),
    (x11::VARIABLES, x11::detect),
];

/// The few variables of an agent that say which terminal it runs in.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Identity(BTreeMap<String, String>);

impl Identity {
    pub fn of(environment: &Environment) -> Self {
        let names = KINDS.iter().flat_map(|(names, _)| *names).chain(&["TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION"]);
        let mut found: BTreeMap<_, _> =
            names.filter_map(|&name| Some((name.to_owned(), environment.get(name)?.to_owned()))).collect();
        // Alacritty sets no TERM_PROGRAM, so that is of the terminal which started it.
        if environment.get("TERM") == Some("alacritty") && environment.get("TERM_PROGRAM") != Some("tmux") {
            found.remove("TERM_PROGRAM");
        }
        Self(found)
    }

    fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    pub fn terminal(&self) -> Box<dyn Terminal> {
        KINDS.iter().find_map(|(_, detect)| detect(self)).unwrap_or_else(|| plain::terminal(self))
    }
}

/// How a tab should look. A part that is `None` is left as it is.
#[derive(Clone, Debug, Default)]
pub struct Look {
    /// Empty for no title.
    pub title: String,
    /// `Some(None)` is the terminal's default colour.
    pub color: Option<Option<Rgb>>,
    pub badge: Option<String>,
    /// The name of a terminal variable that holds the title.
    pub variable: Option<String>,
    /// `Some(None)` takes it away.
    pub indicator: Option<Option<Indicator>>,
}

/// The terminal's own status dot.
#[derive(Clone, Debug)]
pub struct Indicator {
    pub color: Rgb,
    pub word: &'static str,
    pub detail: String,
}

/// A pane's claim on the colour of the tab that it shares with others. The most urgent wins, by `Shown::urgency`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tint {
    pub rank: u8,
    #[serde(default)]
    pub since_ms: i64,
    pub color: Rgb,
}

pub struct Tinting<'a> {
    pub wanted: &'a dyn Fn(&Tty) -> Option<Tint>,
    /// A file in which the terminal may remember what it has coloured.
    pub memory: &'a Path,
    /// Whether to set colours again that should already be there.
    pub heal: bool,
}

impl Tinting<'_> {
    fn color_of<'t>(&self, panes: impl IntoIterator<Item = &'t Tty>) -> Option<Rgb> {
        panes.into_iter().filter_map(self.wanted).min_by_key(|tint| (tint.rank, tint.since_ms)).map(|tint| tint.color)
    }
}

#[derive(Debug, PartialEq)]
pub enum Jump {
    Exact,
    /// The pane is selected, but its window could not be raised, for this reason.
    Partial(String),
}

/// Where the user is, as far as one terminal can say.
#[derive(Debug, PartialEq)]
pub enum Front {
    Tab(Tty),
    Elsewhere,
    Unknown,
}

pub trait Terminal: Send {
    fn name(&self) -> String;

    /// What to write to the tty: only codes that this terminal understands.
    fn codes(&self, look: &Look) -> String {
        window_title(&look.title)
    }

    /// For a terminal that is coloured by asking a server rather than through the tty: which server.
    fn server(&self) -> Option<String> {
        None
    }

    /// Brings every tab of that server to the colour that it should have. It may take seconds.
    fn tint(&self, _tinting: &Tinting) -> Result<()> {
        Ok(())
    }

    fn focus(&self, tty: &Tty) -> Result<Jump>;

    /// What stands in the way of a jump, found without making one.
    fn check(&self, _tty: &Tty) -> Result<()> {
        Ok(())
    }

    /// Whether a jump uses the title, which must then be painted again.
    fn jump_takes_title(&self) -> bool {
        false
    }

    /// Whether macOS says that another app is in front, for a terminal that cannot be asked itself.
    fn is_behind(&self) -> bool {
        false
    }

    /// The bundle id, for a terminal that needs the user's consent to be asked what is in front.
    fn app(&self) -> Option<&'static str> {
        None
    }

    /// Whether that consent matters here, as it does for a multiplexer shown in such an app. It may take seconds.
    fn needs_consent(&self) -> bool {
        self.app().is_some()
    }

    /// `ttys` are those of ours in this terminal; `may_script` is that consent.
    fn front(&self, _ttys: &[Tty], _may_script: bool) -> Result<Front> {
        Ok(Front::Unknown)
    }
}

fn window_title(title: &str) -> String {
    osc(&format!("2;{}", crate::text::printable(title)))
}

fn osc(body: &str) -> String {
    format!("\x1b]{body}\x07")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    pub fn terminal(variables: &[(&str, &str)]) -> Box<dyn Terminal> {
        Identity::of(&Environment::of(variables)).terminal()
    }

    #[test]
    fn inherited_variables_do_not_mislead() {
        let (tmux, iterm) = (("TMUX", "/tmp/s,1,0"), ("ITERM_SESSION_ID", "w0t0p0:X"));
        for (variables, name) in [
            (vec![tmux, iterm, ("TERM_PROGRAM", "iTerm.app"), ("TERM", "screen")], "tmux"),
            (vec![tmux, ("TERM_PROGRAM", "tmux"), ("TERM", "xterm-256color"), ("KITTY_WINDOW_ID", "1")], "tmux"),
            (vec![tmux, ("TERM_PROGRAM", "tmux"), ("TERM", "xterm-kitty"), ("KITTY_WINDOW_ID", "1")], "kitty"),
            (vec![iterm, ("TERM_PROGRAM", "vscode")], "vscode"),
            (vec![iterm, ("TERM_PROGRAM", "iTerm.app"), ("TERM", "xterm-kitty"), ("KITTY_WINDOW_ID", "1")], "kitty"),
            (vec![iterm, ("TERM_PROGRAM", "iTerm.app"), ("TERM", "alacritty")], "alacritty"),
            (vec![("TERM_PROGRAM", "vscode"), ("TERM", "alacritty"), ("DISPLAY", ":0"), ("WINDOWID", "7")], "x11"),
            (
                vec![iterm, ("TERM_PROGRAM", "iTerm.app"), ("ZELLIJ_SESSION_NAME", "a"), ("ZELLIJ_PANE_ID", "0")],
                "zellij",
            ),
            (vec![("TERM", "xterm"), ("DISPLAY", "far:10"), ("WINDOWID", "7")], "xterm"),
            (vec![iterm, ("TERM_PROGRAM", "iTerm.app"), ("STY", "1.x"), ("TERM", "screen")], "screen"),
            (vec![("KITTY_WINDOW_ID", "1"), ("TERM", "xterm")], "xterm"),
        ] {
            assert_eq!(terminal(&variables).name(), name);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn no_text_yields_a_control_character(text in r"(\PC|[\x00-\x1f\x7f-\u{9f}\u{202a}-\u{202e}\u{2066}-\u{2069}]){0,40}") {
            let indicator = Indicator { color: Rgb(1, 2, 3), word: "working", detail: text.clone() };
            let look = Look { title: text.clone(), color: Some(None), badge: Some(text.clone()), variable: Some(text), indicator: Some(Some(indicator)) };
            let iterm = [("TERM_PROGRAM", "iTerm.app"), ("TERM_PROGRAM_VERSION", "3.7.0")];
            for (variables, count) in [(&iterm[..], 6), (&[], 1)] {
                let codes = terminal(variables).codes(&look);
                let bodies: Vec<_> = codes.split_terminator('\x07').map(|code| code.strip_prefix("\x1b]").unwrap()).collect();
                prop_assert_eq!(bodies.len(), count);
                prop_assert!(!bodies.concat().contains(|c: char| c.is_control() || ('\u{202a}'..='\u{202e}').contains(&c) || ('\u{2066}'..='\u{2069}').contains(&c)), "{:?}", codes);
            }
        }
    }
}
