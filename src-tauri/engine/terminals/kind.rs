//! The record by which a terminal describes itself to the rest of Dotbar.

use super::scripts::Script;
use super::{Identity, KINDS, Opener, Terminal, macos};
use crate::Result;

pub struct Kind {
    /// The name that messages and the pages show.
    pub display_name: &'static str,
    pub detect: fn(&Identity) -> Option<Box<dyn Terminal>>,
    /// The variables that `detect` reads besides TERM, TERM_PROGRAM and its version. They are stored in tabs' records.
    pub variables: &'static [&'static str],
    /// A new terminal must not inherit these, or its tabs would be taken for the caller's.
    pub tab_variables: &'static [&'static str],
    /// A value of TERM that proves this terminal, whatever else was inherited.
    pub own_term: Option<&'static str>,
    /// With these values of TERM the terminal sets no TERM_PROGRAM, so one that is set was inherited.
    pub nameless_terms: &'static [&'static str],
    pub features: &'static [Feature],
    /// A terminal that cannot open tabs has none.
    pub launch: Option<&'static Launch>,
    /// Every AppleScript that the terminal is sent, for `status selftest` to compile.
    pub scripts: &'static [Script],
}

impl Kind {
    /// Makes the record of a terminal that has nothing more to say. Others start from it.
    pub const fn new(display_name: &'static str, detect: fn(&Identity) -> Option<Box<dyn Terminal>>) -> Self {
        Self {
            display_name,
            detect,
            variables: &[],
            tab_variables: &[],
            own_term: None,
            nameless_terms: &[],
            features: &[],
            launch: None,
            scripts: &[],
        }
    }

    fn rank(&self) -> u8 {
        self.launch.map_or(u8::MAX, |launch| launch.rank)
    }
}

/// Something that only some terminals have. Messages list those terminals with [`names_with`].
#[derive(Clone, Copy, PartialEq)]
pub enum Feature {
    Color,
    Badge,
    /// Dotbar can read the terminal's windows, tabs and splits.
    Layout,
    /// Dotbar needs the user's consent to ask the terminal which tab is in front.
    FrontConsent,
}

/// How to reach a terminal that opens tabs, when neither the caller nor an agent runs in it.
pub struct Launch {
    /// The name in `launch.terminal` and in snapshots.
    pub name: &'static str,
    /// The choice `auto` takes the installed terminal with the lowest rank.
    pub rank: u8,
    pub needs: Needs,
    pub is_installed: fn() -> bool,
    /// Makes an opener, given the [`Opener::place`] at which a snapshot saw it, or an empty one.
    pub opener: fn(&str) -> Result<Box<dyn Opener>>,
    /// Whether the terminal can be started again at the same place. Most have a new one each time.
    pub keeps_place: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Needs {
    MacOs,
    Display,
    Nothing,
}

impl Launch {
    pub fn suits_this_system(&self) -> bool {
        self.needs != Needs::MacOs || macos::can_script()
    }
}

/// Returns the kinds in the order in which the choice `auto` prefers them.
pub fn ranked() -> impl Iterator<Item = &'static Kind> {
    let mut kinds = KINDS.to_vec();
    kinds.sort_by_key(|kind| kind.rank());
    kinds.into_iter()
}

/// Lists the terminals that have a feature, as in `A, B or C`.
pub fn names_with(feature: Feature) -> String {
    names(|kind| kind.features.contains(&feature))
}

pub fn names(is_wanted: impl Fn(&Kind) -> bool) -> String {
    let mut names: Vec<_> = ranked().filter(|kind| is_wanted(kind)).map(|kind| kind.display_name).collect();
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last.to_owned() } else { format!("{} or {last}", names.join(", ")) }
}
