//! The record by which a terminal describes itself to the rest of Dotbar.

use super::scripts::Script;
use super::{Identity, KINDS, Opener, Terminal, Toolbelt, macos, spawn};
use crate::{Result, child};

pub struct Kind {
    /// The name that messages and the pages show. In lower case it is also [`Terminal::name`].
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
    /// The app that macOS is asked about, to learn whether it is installed or in front.
    pub bundle_id: Option<&'static str>,
    pub features: &'static [Feature],
    /// A terminal that cannot open tabs has none.
    pub launch: Option<Launch>,
    /// Every AppleScript that the terminal is sent, for `status selftest` to compile.
    pub scripts: &'static [Script],
    /// A script that changes nothing, but makes macOS ask for the consent of [`Feature::FrontConsent`].
    pub greeting: Option<&'static str>,
    pub toolbelt: Option<Toolbelt>,
}

impl Kind {
    /// Makes the record of a terminal that has nothing more to say. Others start from it.
    pub const fn new<T: Terminal + 'static>(display_name: &'static str) -> Self {
        Self {
            display_name,
            detect: |identity| Some(Box::new(T::detect(identity)?)),
            variables: &[],
            tab_variables: &[],
            own_term: None,
            nameless_terms: &[],
            bundle_id: None,
            features: &[],
            launch: None,
            scripts: &[],
            greeting: None,
            toolbelt: None,
        }
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }
}

/// Something that only some terminals have. Messages list those terminals with [`names_with`].
#[derive(Clone, Copy, PartialEq)]
pub enum Feature {
    Color,
    /// Dotbar can read the terminal's windows, tabs and splits.
    Layout,
    /// Dotbar needs the user's consent to ask the terminal which tab is in front.
    FrontConsent,
}

/// How to reach a terminal that opens tabs.
#[derive(Clone, Copy)]
pub struct Launch {
    /// The name in `launch.terminal` and in snapshots. Outside macOS it is also the name of the program.
    pub name: &'static str,
    /// The choice `auto` takes the installed terminal with the lowest rank.
    pub rank: u8,
    pub needs: Needs,
    /// Whether the terminal can be started again at the same [`Opener::place`]. Most have a new one each time.
    pub keeps_place: bool,
    pub detect: fn(&Identity) -> Option<Box<dyn Opener>>,
    pub at: fn(&str) -> Result<Box<dyn Opener>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Needs {
    /// The terminal comes with macOS.
    MacOs,
    /// The terminal is the macOS app of this name.
    MacApp(&'static str),
    Display,
    Nothing,
}

impl Launch {
    pub const fn new<T: Opener + 'static>(name: &'static str, rank: u8, needs: Needs) -> Self {
        Self {
            name,
            rank,
            needs,
            keeps_place: false,
            detect: |identity| Some(Box::new(T::detect(identity)?)),
            at: |place| Ok(Box::new(T::at(place)?)),
        }
    }

    pub fn suits_this_system(&self) -> bool {
        matches!(self.needs, Needs::Display | Needs::Nothing) || macos::can_script()
    }

    pub fn can_start(&self) -> bool {
        match self.needs {
            Needs::MacOs => macos::can_script(),
            Needs::MacApp(name) => macos::can_script() && spawn::app(name).is_some(),
            Needs::Display => spawn::has_display() && child::find(self.name).is_ok(),
            Needs::Nothing => child::find(self.name).is_ok(),
        }
    }
}

/// Returns the kinds in the order in which the choice `auto` prefers them.
pub fn ranked() -> impl Iterator<Item = &'static Kind> {
    let mut kinds = KINDS.to_vec();
    kinds.sort_by_key(|kind| kind.launch.map_or(u8::MAX, |launch| launch.rank));
    kinds.into_iter()
}

/// Makes macOS ask now, and not at a moment that the user did not choose. It starts no terminal.
pub fn ask_for_consent() -> Result<()> {
    let mut greetings = KINDS.iter().filter_map(|kind| Some((kind.display_name, kind.greeting?)));
    greetings.try_for_each(|(app, greeting)| macos::script(app, greeting, "").map(drop))
}

/// Lists the terminals that have a feature, as in `A, B or C`.
pub fn names_with(feature: Feature) -> String {
    names(|kind| kind.has(feature))
}

pub fn names_needing(needs: Needs) -> String {
    names(|kind| kind.launch.is_some_and(|launch| launch.needs == needs))
}

fn names(is_wanted: impl Fn(&Kind) -> bool) -> String {
    let mut names: Vec<_> = ranked().filter(|kind| is_wanted(kind)).map(|kind| kind.display_name).collect();
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last.to_owned() } else { format!("{} or {last}", names.join(", ")) }
}
