//! Which terminal a process runs in.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{KINDS, Launch, Opener, Terminal, plain};
use crate::process::{Environment, far_side};

/// An identity has this in place of the envelope, which must not be stored.
pub(super) const FAR_SIDE: &str = "FAR_SIDE";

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
        found.extend(far_side::has(environment).then(|| (FAR_SIDE.to_owned(), "1".to_owned())));
        Self(found)
    }

    /// A variable that is not set is empty.
    pub(super) fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    pub(super) fn with(mut self, name: &str, value: String) -> Self {
        self.0.insert(name.to_owned(), value);
        self
    }

    /// Whether TERM has a value that only one terminal sets.
    pub(super) fn has_own_term(&self) -> bool {
        KINDS.iter().any(|kind| kind.own_term == Some(self.get("TERM")))
    }

    pub fn terminal(&self) -> Box<dyn Terminal> {
        KINDS.iter().find_map(|kind| (kind.detect)(self)).unwrap_or_else(|| Box::new(plain::unknown(self)))
    }

    /// Returns the terminal's name in `launch.terminal`, or its usual name if it opens no tabs.
    pub fn launch_name(&self) -> String {
        let terminal = self.terminal();
        terminal.kind().launch.map_or_else(|| terminal.name(), |launch| launch.name.to_owned())
    }

    pub fn opener(&self) -> Option<Box<dyn Opener>> {
        // A Mac terminal's variables also reach machines that cannot script it.
        (self.terminal().kind().launch.filter(Launch::suits_this_system)?.detect)(self)
    }
}
