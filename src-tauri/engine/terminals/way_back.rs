//! Where the user was before a jump: the window that was in front, and what the terminal had selected.

use serde::{Deserialize, Serialize};

use super::x11::X11;
use super::{Identity, Jump, macos};
use crate::process::Tty;
use crate::{Result, refusal};

/// A tab or a pane, with or without an agent.
#[derive(Clone, Serialize, Deserialize)]
pub struct Spot {
    pub identity: Identity,
    pub tty: Tty,
}

impl Spot {
    /// Gives the spot on this tty in the same terminal.
    pub(super) fn beside(&self, tty: Option<Tty>) -> Option<Self> {
        Some(Self { identity: self.identity.clone(), tty: tty? })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Foreground {
    /// This is a bundle id.
    App(String),
    Window(X11),
}

#[derive(Default, Serialize, Deserialize)]
pub struct WayBack {
    /// A multiplexer's pane comes before its terminal's tab.
    spots: Vec<Spot>,
    foreground: Option<Foreground>,
    /// The user was in this terminal, which did not say in which tab.
    untold_by: Option<String>,
}

impl WayBack {
    /// Looks at what a jump to `target` is about to change.
    pub fn before_jump(target: Spot, may_script: bool) -> Self {
        let foreground = macos::front_app().map(Foreground::App).or_else(|| X11::in_use().map(Foreground::Window));
        let outer = target.identity.terminal().shown_in();
        let kind = outer.as_ref().unwrap_or(&target).identity.terminal().kind();
        let is_in_it = match (&foreground, kind.bundle_id) {
            (Some(Foreground::App(app)), Some(terminal)) => Some(app == terminal),
            _ => None,
        };
        // Selecting a tab again would bring its terminal forward, in a race with the app that the user wants.
        let targets = [target].into_iter().chain(outer).filter(|_| is_in_it != Some(false));
        let selected: Vec<_> = targets.map(|spot| spot.identity.terminal().selected(&spot, may_script)).collect();
        let is_untold = is_in_it == Some(true) && selected.iter().all(Option::is_none);
        let untold_by = is_untold.then(|| kind.display_name.to_owned());
        Self { spots: selected.into_iter().flatten().collect(), foreground, untold_by }
    }

    /// Restores all that it can, even if a tab has closed since.
    pub fn go(&self) -> Result<Jump> {
        if let Some(terminal) = &self.untold_by {
            return Err(refusal!("{terminal} did not tell which tab you were in"; "see `status doctor`"));
        }
        let mut steps: Vec<_> = self.spots.iter().map(|spot| spot.identity.terminal().focus(&spot.tty)).collect();
        steps.extend(self.foreground.as_ref().map(|foreground| match foreground {
            Foreground::App(app) => macos::activate(app).map(|()| Jump::Exact),
            Foreground::Window(window) => window.raise().map(|()| Jump::Exact),
        }));
        let last =
            steps.pop().ok_or_else(|| refusal!("there is no jump to go back from, or no telling where it began"))?;
        match steps.into_iter().find_map(Result::err) {
            Some(error) if last.is_ok() => {
                Ok(Jump::Partial(format!("Your tab is not selected again: {}", error.problem)))
            }
            _ => last,
        }
    }
}
