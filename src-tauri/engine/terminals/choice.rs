//! Which terminal opens a new tab.

use serde::{Deserialize, Serialize};

use super::{AttachedClient, Identity, Launch, Needs, Opener, kind};
use crate::process::{Environment, Kernel, Table, own_pid};
use crate::{Result, refusal, text};

/// Returns the name in the config and the name for people of each terminal that can open tabs.
pub fn launch_choices() -> Vec<(&'static str, &'static str)> {
    kind::ranked().filter_map(|kind| Some((kind.launch?.name, kind.display_name))).collect()
}

/// The setting `launch.terminal`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LaunchTerminal {
    Auto,
    #[serde(untagged)]
    Named(&'static str),
}

impl LaunchTerminal {
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Named(name) => name,
        }
    }
}

impl<'de> Deserialize<'de> for LaunchTerminal {
    fn deserialize<D: serde::Deserializer<'de>>(given: D) -> Result<Self, D::Error> {
        let name = String::deserialize(given)?;
        let all = || [Self::Auto].into_iter().chain(launches().map(|launch| Self::Named(launch.name)));
        all().find(|choice| choice.name() == name).ok_or_else(|| {
            let names: Vec<_> = all().map(|choice| format!("`{}`", choice.name())).collect();
            serde::de::Error::custom(format!("unknown variant `{name}`, expected one of {}", names.join(", ")))
        })
    }
}

/// Finds openers, preferring the terminals that are in use.
pub struct Openers(Vec<Identity>);

impl Openers {
    /// Takes the variables of each live agent that has a tab.
    pub fn among<'a>(agents: impl IntoIterator<Item = &'a Environment>) -> Self {
        Self(agents.into_iter().map(Identity::of).collect())
    }

    /// Returns each terminal whose layout can be read, and that has an agent or shows a multiplexer which has one.
    pub fn readable(&self) -> Vec<Box<dyn Opener>> {
        let outer = self.clients().into_iter().map(|client| client.identity);
        Self(self.0.iter().cloned().chain(outer).collect())
            .busiest_first()
            .filter(|opener| opener.is_readable())
            .collect()
    }

    pub fn clients(&self) -> Vec<AttachedClient> {
        self.busiest_first().flat_map(|opener| opener.attached()).collect()
    }

    /// Takes a terminal that has windows of its own: the wanted one, else one that is in use, else the one that the user
    /// is known to have `used`, else one that comes with the system.
    pub fn with_windows(&self, wanted: LaunchTerminal, used: Option<Identity>) -> Option<Box<dyn Opener>> {
        let can_show = |launch: &Launch| launch.needs != Needs::Nothing && launch.can_start();
        let has_windows = |opener: &dyn Opener| opener.kind().launch.as_ref().is_some_and(can_show);
        let chosen = (wanted != LaunchTerminal::Auto).then(|| self.choose(wanted).ok()).flatten();
        let found = chosen
            .into_iter()
            .chain(self.running())
            .chain(used.and_then(|used| used.opener()))
            .find(|opener| has_windows(&**opener));
        // A desktop knows best which of its terminals is the user's.
        let on_a_mac = || launches().filter(|launch| launch.needs != Needs::Display).find(can_show);
        found.or_else(|| (on_a_mac()?.at)("").ok())
    }

    /// Takes the caller's own terminal, else the one that most agents run in, else one that is installed.
    pub fn choose(&self, wanted: LaunchTerminal) -> Result<Box<dyn Opener>> {
        let is_wanted = |name| wanted == LaunchTerminal::Auto || wanted.name() == name;
        match (self.running().find(|opener| is_wanted(opener.launch_name())), wanted) {
            (Some(running), _) => Ok(running),
            (None, LaunchTerminal::Auto) => (any_installed()?.at)(""),
            (None, LaunchTerminal::Named(name)) => (named(name)?.at)(""),
        }
    }

    /// Returns the terminal that had this name and place, whether or not it still runs.
    pub fn at(&self, name: &str, place: &str) -> Result<Box<dyn Opener>> {
        let launch = named(name)?;
        let namesakes = || self.running().filter(|opener| opener.launch_name() == name);
        let any_will_do = !launch.keeps_place || place.is_empty();
        let found = namesakes().find(|opener| opener.place() == place);
        found.or_else(|| namesakes().find(|_| any_will_do)).map_or_else(|| (launch.at)(place), Ok)
    }

    fn running(&self) -> impl Iterator<Item = Box<dyn Opener>> {
        let callers = Kernel.environment(own_pid()).and_then(|own| Identity::of(&own).opener());
        callers.into_iter().chain(self.busiest_first())
    }

    fn busiest_first(&self) -> impl Iterator<Item = Box<dyn Opener>> {
        let mut counted: Vec<(usize, Box<dyn Opener>)> = Vec::new();
        for opener in self.0.iter().filter_map(Identity::opener) {
            match counted.iter_mut().find(|(_, other)| other.key() == opener.key()) {
                Some((agents, _)) => *agents += 1,
                None => counted.push((1, opener)),
            }
        }
        counted.sort_by_key(|(agents, _)| std::cmp::Reverse(*agents));
        counted.into_iter().map(|(_, opener)| opener)
    }
}

fn launches() -> impl Iterator<Item = Launch> {
    kind::ranked().filter_map(|kind| kind.launch)
}

fn named(name: &str) -> Result<Launch> {
    match launches().find(|launch| launch.name == name) {
        Some(launch) if launch.suits_this_system() => Ok(launch),
        Some(_) => Err(refusal!("{name} runs only on macOS"; "choose another terminal")),
        None => Err(refusal!("Dotbar cannot open tabs in {}", text::detail(name); "choose another terminal")),
    }
}

fn any_installed() -> Result<Launch> {
    launches().find(Launch::can_start).ok_or_else(|| {
        let [anywhere, on_desktop] = [Needs::Nothing, Needs::Display].map(kind::names_needing);
        refusal!("found no terminal to open a tab in"; "install {anywhere}, or {on_desktop} on a desktop")
    })
}
