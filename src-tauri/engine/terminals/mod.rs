//! The terminals: how each is detected, painted, brought to the front and asked to open tabs.
//!
//! A terminal is one module that has a [`Kind`] called `KIND`, and one line in the list below.

mod attach;
mod build;
mod choice;
mod identity;
mod kind;
mod launch_script;
pub mod layout;
mod link;
pub mod macos;
mod opener;
mod plain;
pub mod scripts;
mod second_pty;
mod sizes;
mod spawn;
mod way_back;
mod write;

use std::path::Path;

pub use attach::{AttachedClient, Attachment, open_in_desktops_terminal};
pub use choice::{LaunchTerminal, Openers, launch_choices};
pub use identity::Identity;
pub use kind::{Feature, ask_for_consent, names_with};
use kind::{Kind, Launch, Needs};
pub use link::{Link, Toolbelt, toolbelt};
pub use opener::{OpenIn, Opener, Restored, Scope};
pub use second_pty::{explain_miss, outermost};
use serde::{Deserialize, Serialize};
pub use spawn::Spawner;
pub use way_back::{Spot, WayBack};
pub use write::write;

use crate::process::{Pid, Tty};
use crate::status::Rgb;
use crate::{Result, refusal};

macro_rules! kinds {
    ($($module:ident,)*) => {
        $(pub(crate) mod $module;)*
        const KINDS: &[&Kind] = &[$(&$module::KIND),*];
    };
}

// The first kind that detects itself wins. Multiplexers come first, since a pane inherits the variables of the terminal
// that started its server. After them come those that go by TERM, by TERM_PROGRAM, and by the window alone.
kinds! {
    tmux,
    zellij,
    screen,
    behind_wrap,
    kitty,
    iterm,
    apple,
    ghostty,
    wezterm,
    warp,
    editor,
    x11,
}

/// How a tab should look. A part that is `None` is left as it is.
#[derive(Clone, Debug, Default)]
pub struct Look {
    /// An empty title takes the title away.
    pub title: String,
    /// `Some(None)` is the terminal's default colour.
    pub color: Option<Option<Rgb>>,
    pub badge: Option<String>,
    /// The name of a terminal variable that holds the title.
    pub variable: Option<String>,
    /// `Some(None)` takes the indicator away.
    pub indicator: Option<Option<Indicator>>,
}

/// The terminal's own status dot.
#[derive(Clone, Debug)]
pub struct Indicator {
    pub color: Rgb,
    pub word: &'static str,
    pub detail: String,
}

/// A pane's claim on the colour of the tab that it shares with others. The lowest rank wins, and then the oldest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tint {
    pub rank: u8,
    #[serde(default)]
    pub since_ms: i64,
    pub color: Rgb,
}

/// A request to bring the tabs of one server to their colours.
pub struct Tinting<'a> {
    /// Each claim, with the tty by which the terminal knows its pane.
    pub wanted: &'a [(Tty, Tint)],
    /// A file in which the terminal may remember what it has coloured.
    pub memory: &'a Path,
    /// Whether to set colours again that should already be there.
    pub heal: bool,
}

impl Tinting<'_> {
    fn color_of(&self, panes: impl Iterator<Item = Tty>) -> Option<Rgb> {
        let tints =
            panes.flat_map(|pane| self.wanted.iter().filter(move |(tty, _)| *tty == pane)).map(|(_, tint)| tint);
        tints.min_by_key(|tint| (tint.rank, tint.since_ms)).map(|tint| tint.color)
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

/// A client of a multiplexer, and one pane of the session that it is attached to.
#[derive(Clone, Debug)]
pub struct Viewer {
    pub client: Pid,
    pub last_active: u64,
    pub pane: Tty,
    pub window: String,
    /// The client shows another window.
    pub is_out_of_sight: bool,
}

pub trait Terminal: Send {
    fn kind(&self) -> &'static Kind;

    /// Returns the terminal, if these variables are its own.
    fn detect(identity: &Identity) -> Option<Self>
    where
        Self: Sized;

    /// Returns the name that JSON output has.
    fn name(&self) -> String {
        self.kind().display_name.to_lowercase()
    }

    /// Returns the codes to write to the tty, using only those that this terminal understands.
    fn codes(&self, look: &Look) -> String {
        window_title(&look.title)
    }

    /// Names the server of a terminal that is coloured by asking it, and not through the tty.
    fn server(&self) -> Option<String> {
        None
    }

    /// Brings every tab of that server to the colour that it should have. It may take seconds.
    fn tint(&self, _tinting: &Tinting) -> Result<()> {
        Ok(())
    }

    fn focus(&self, tty: &Tty) -> Result<Jump>;

    /// Fails if a jump would fail or a colour not show, without trying either.
    fn check(&self, _tty: &Tty) -> Result<()> {
        Ok(())
    }

    /// Whether an agent's `settings` hold a hook of the terminal's own, which writes the same [`Indicator`].
    fn has_own_status_hook(&self, _home: &Path, _settings: &Path) -> bool {
        false
    }

    /// Whether a jump uses the title, which must then be painted again.
    fn jump_takes_title(&self) -> bool {
        false
    }

    /// Whether macOS says that another app is in front. This serves a terminal that cannot be asked itself.
    fn is_behind(&self) -> bool {
        self.kind().bundle_id.is_some_and(macos::is_behind)
    }

    /// Returns the bundle id of a terminal that needs the user's consent to be asked what is in front.
    fn app(&self) -> Option<&'static str> {
        self.kind().bundle_id.filter(|_| self.kind().has(Feature::FrontConsent))
    }

    /// Whether that consent matters here, as it does for a multiplexer shown in such an app. It may take seconds.
    fn needs_consent(&self) -> bool {
        self.app().is_some()
    }

    /// Says which tab is in front. `ttys` are the agents' ttys in this terminal, and `may_script` is that consent.
    fn front(&self, _ttys: &[Tty], _may_script: bool) -> Result<Front> {
        Ok(Front::Unknown)
    }

    /// Names the tab that a jump to `target` would leave, whether or not this terminal is in front.
    fn selected(&self, _target: &Spot, _may_script: bool) -> Option<Spot> {
        None
    }

    /// Lists who is attached to which pane, if this is a multiplexer that tells.
    fn viewers(&self) -> Option<Result<Vec<Viewer>>> {
        None
    }

    /// Names the tab in which the user last used this multiplexer.
    fn shown_in(&self) -> Option<Spot> {
        None
    }

    /// Whether the user is in this pane of a multiplexer whose panes the terminal shows as tabs of its own.
    fn shows_embedded_pane(&self, _pane: &str, _may_script: bool) -> Result<bool> {
        Ok(false)
    }

    /// Brings such a pane to the front.
    fn focus_embedded_pane(&self, _pane: &str) -> Result<Jump> {
        Err(refusal!("{} has no tab for it", self.name()))
    }
}

fn window_title(title: &str) -> String {
    osc(&format!("2;{}", crate::text::printable(title)))
}

/// Some terminals show this one on the tab.
fn icon_title(title: &str) -> String {
    osc(&format!("1;{}", crate::text::printable(title)))
}

fn osc(body: &str) -> String {
    format!("\x1b]{body}\x07")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::process::Environment;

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
            (vec![iterm, ("TERM_PROGRAM", "iTerm.app"), ("ZELLIJ", "0")], "zellij"),
            (vec![("STY", "1.x"), ("ZELLIJ", "0")], "zellij"),
            (vec![tmux, ("TERM_PROGRAM", "tmux"), ("TERM", "alacritty")], "tmux"),
            (vec![("TERM_PROGRAM", "tmux"), ("TERM", "alacritty")], "alacritty"),
            (vec![("TERM_PROGRAM", "Apple_Terminal")], "terminal.app"),
        ] {
            assert_eq!(terminal(&variables).name(), name);
        }
    }

    #[test]
    fn a_snapshot_names_a_terminal_as_the_config_does() {
        for (program, name) in [("Apple_Terminal", "terminal"), ("iTerm.app", "iterm2"), ("WarpTerminal", "warp")] {
            assert_eq!(Identity::of(&Environment::of(&[("TERM_PROGRAM", program)])).launch_name(), name);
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
