//! What the user can choose, and how an earlier choice carries over.

use serde::{Deserialize, Serialize};

use super::ledger::Ledger;
use super::wires_as_connected;
use crate::Engine;
use crate::agents::wiring::Wire;
use crate::agents::{self, Agent};
use crate::config::ColoredTabs;
use crate::manifest::{Connected, Manifest, Parts};

/// What the user asks of this install. With `None` the earlier choice stands. At the first install that is yes, but no
/// for `answers` and `quiet`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ts_rs::TS)]
pub struct Options {
    /// Leave the tabs' colours and badges alone.
    pub titles_only: bool,
    pub colored_tabs: Option<ColoredTabs>,
    /// Turn off the agent's own desktop notifications.
    pub quiet: Option<bool>,
    /// Teach the agent to declare why it stops.
    pub skill: Option<bool>,
    /// Let it do so without a dialog.
    pub permission: Option<bool>,
    /// Let the Inbox answer it and give it prompts.
    #[serde(default)]
    pub answers: Option<bool>,
    /// Link `status` into `~/.local/bin`.
    pub link: Option<bool>,
    /// Take the profile that is offered.
    pub profile: Option<bool>,
    /// Let agents in Asylum light their tabs.
    #[serde(default)]
    pub asylum: Option<bool>,
}

/// The parts that every one of these has.
pub(super) fn common_parts(each: impl Iterator<Item = Parts>) -> Parts {
    let both = |all: Parts, one: Parts| Parts {
        skill: all.skill && one.skill,
        permission: all.permission && one.permission,
        answers: all.answers && one.answers,
        quiet: all.quiet.min(one.quiet),
    };
    each.reduce(both).unwrap_or(Parts::USUAL)
}

/// An agent that is new does not get a part that was turned down for another.
pub(super) fn chosen_parts(engine: &Engine, ledger: &Ledger, agent: &dyn Agent, options: &Options) -> Parts {
    let earlier = |agent: &dyn Agent| {
        let connected = engine.manifest.connections_of(agent.name()).next();
        engine.manifest.parts.get(agent.name()).copied().or_else(|| installed_parts(engine, ledger, connected?))
    };
    let answers = options.answers.unwrap_or_else(|| answers_so_far(&engine.manifest, agent));
    let earlier =
        earlier(agent).unwrap_or_else(|| common_parts(agents::ALL.iter().filter_map(|other| earlier(*other))));
    Parts {
        skill: options.skill.unwrap_or(earlier.skill),
        permission: options.permission.unwrap_or(earlier.permission),
        answers,
        quiet: options.quiet.or(earlier.quiet),
    }
}

/// An agent that is new, or comes back, takes answers only if all the others do. The user may have turned them off while
/// it was disconnected.
fn answers_so_far(manifest: &Manifest, agent: &dyn Agent) -> bool {
    let in_use = || manifest.parts.iter().filter(|(name, _)| !manifest.disconnected.contains(*name));
    let own = in_use().find(|(name, _)| *name == agent.name()).map(|(_, parts)| *parts);
    own.unwrap_or_else(|| common_parts(in_use().map(|(_, parts)| *parts))).answers
}

/// Release 0.1.0 recorded no choices, but its ledger shows which parts it put in.
fn installed_parts(engine: &Engine, ledger: &Ledger, connected: &Connected) -> Option<Parts> {
    let agent = agents::named(&connected.agent)?;
    let wires = |parts| wires_as_connected(engine, agent, &connected.folder, parts, connected.release.into());
    // This counts the files and edits that the parts need, and how many of those are in the ledger.
    let recorded = |parts| {
        let each = wires(parts).into_iter().flat_map(|wire| {
            let entry = ledger.0.get(wire.path());
            match wire {
                Wire::Json { edits, .. } => edits
                    .iter()
                    .map(|edit| entry.is_some_and(|entry| entry.undo.iter().any(|step| edit.is_undone_by(step))))
                    .collect(),
                _ => vec![entry.is_some()],
            }
        });
        each.fold((0, 0), |(needed, found), is_found| (needed + 1, found + usize::from(is_found)))
    };
    let (bare_needed, bare_found) = recorded(Parts::NONE);
    // A part was chosen if the ledger has more of it than the bare hooks explain, or if it needs nothing here.
    let was_chosen = |part| {
        let (needed, found) = recorded(part);
        needed == bare_needed || found > bare_found
    };
    Some(Parts {
        skill: was_chosen(Parts { skill: true, ..Parts::NONE }),
        permission: was_chosen(Parts { permission: true, ..Parts::NONE }),
        ..Parts::NONE
    })
}
