//! Which terminal a process runs in.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{KINDS, Kind, Opener, Terminal, plain};
use crate::process::Environment;

/// The few variables of an agent that say which terminal it runs in.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Identity(BTreeMap<String, String>);

impl Identity {
    pub fn of(environment: &Environment) -> Self {
        let names =
            KINDS.iter().flat_map(|kind| kind.variables).chain(&["TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION"]);
        let mut found: BTreeMap<_, _> =
            names.filter_map(|&name| Some((name.to_owned(), environment.get(name)?.to_owned()))).collect();
        if environment.get("TERM").is_some_and(|term| KINDS.iter().any(|kind| kind.nameless_terms.contains(&term))) {
            found.remove("TERM_PROGRAM");
        }
        Self(found)
    }

    /// A variable that is not set is empty.
    pub(super) fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    /// Whether TERM has a value that only one terminal sets.
    pub(super) fn has_own_term(&self) -> bool {
        KINDS.iter().any(|kind| kind.own_term == Some(self.get("TERM")))
    }

    fn detect(&self) -> Option<(&'static Kind, Box<dyn Terminal>)> {
        KINDS.iter().find_map(|&kind| Some((kind, (kind.detect)(self)?)))
    }

    pub fn terminal(&self) -> Box<dyn Terminal> {
        self.detect().map_or_else(|| plain::unknown(self), |(_, terminal)| terminal)
    }

    /// Returns the terminal's name in `launch.terminal`, or its usual name if it opens no tabs.
    pub fn launch_name(&self) -> String {
        let launch = self.detect().and_then(|(kind, _)| kind.launch);
        launch.map_or_else(|| self.terminal().name(), |launch| launch.name.to_owned())
    }

    pub(super) fn opener(&self) -> Option<Box<dyn Opener>> {
        let (kind, terminal) = self.detect()?;
        // A Mac terminal's variables also reach machines that cannot script it.
        kind.launch.filter(|launch| launch.suits_this_system())?;
        terminal.opener()
    }
}
