//! Opening tabs and windows in a terminal, and reading how they are laid out.

mod apple;
mod build;
mod choice;
pub(super) mod ghostty;
mod iterm;
pub(super) mod iterm_scripts;
mod kitty;
mod kitty_layout;
mod kitty_session;
mod launcher;
mod sizes;
mod spawn;
mod tmux;
mod tmux_layout;
mod tmux_socket;
pub(super) mod wezterm;

pub use choice::{at, choose, holding, in_use};

use super::Jump;
use super::layout::{Seen, Start, Window};
use crate::process::{Kernel, Table, Tty, own_pid};
use crate::status::Color;
use crate::terminals::OpenIn;
use crate::{Result, refusal};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    /// The caller's window, else the one last used.
    Current,
    All,
}

#[derive(Debug, Default, PartialEq)]
pub struct Restored {
    /// Each pane that was not opened, counted from 0 through the tabs in the order of `Panes::list`, and why.
    pub failures: Vec<(usize, String)>,
    /// What the user should know, such as how to attach.
    pub note: Option<String>,
}

impl Restored {
    fn noting(self, more: &str) -> Self {
        Self { note: Some(self.note.map_or_else(|| more.to_owned(), |note| format!("{more}. {note}"))), ..self }
    }
}

/// One server or running copy of a terminal.
pub trait Desktop: Send {
    /// Its word in `LaunchTerminal`.
    fn name(&self) -> String;

    /// Tells it from another of that name; `at` takes it back.
    fn place(&self) -> String {
        String::new()
    }

    /// Whether `read` can make macOS ask the user for consent.
    fn needs_consent(&self) -> bool {
        false
    }

    fn is_readable(&self) -> bool {
        false
    }

    /// Never starts the terminal.
    fn read(&self, _scope: Scope) -> Result<Vec<Window<Seen>>> {
        Err(refusal!("Dotbar cannot read the layout of {}", self.name(); "use iTerm2, tmux or kitty"))
    }

    /// Opens one pane and brings it to the front.
    fn open(&self, start: &Start, open_in: OpenIn) -> Result<Jump>;

    /// Opens one new window. An error means that no pane was opened.
    fn restore(&self, window: &Window<Start>) -> Result<Restored>;
}

/// Nearest first. An agent may run its commands on no tty, or on one of their own.
fn callers_ttys() -> Vec<Tty> {
    Kernel.ancestry(own_pid()).filter_map(|process| process.tty).collect()
}

/// Empty for a title that Dotbar painted, whose dot would be untrue by the time it was restored.
fn own_title(title: &str) -> String {
    let is_painted = Color::of_title(title) != Color::None || title.starts_with(Color::None.dot());
    if is_painted { String::new() } else { title.to_owned() }
}
