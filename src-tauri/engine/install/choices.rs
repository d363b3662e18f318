//! What the user can choose, and how an earlier choice carries over.

use serde::{Deserialize, Serialize};

use super::manifest::{Connected, Ledger};
use super::{Site, Wire};
use crate::agents::Agent;
use crate::{Engine, agents};

/// What the user asks for now. With `None` the earlier choice stands, and at the first install the answer is yes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Options {
    /// Leave the tabs' colours and badges alone.
    pub titles_only: bool,
    /// Teach the agent to declare why it stops.
    pub skill: Option<bool>,
    /// Let it do so without a dialog.
    pub permission: Option<bool>,
    /// Link `status` into `~/.local/bin`.
    pub link: Option<bool>,
    /// Take the profile that is offered.
    pub profile: Option<bool>,
}

/// What an agent gets besides its hooks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parts {
    pub skill: bool,
    pub permission: bool,
}

impl Parts {
    pub const ALL: Self = Self { skill: true, permission: true };
    pub const NONE: Self = Self { skill: false, permission: false };

    /// The parts that every one of these has.
    pub(super) fn common_to(each: impl Iterator<Item = Self>) -> Self {
        each.fold(Self::ALL, |all, one| Self {
            skill: all.skill && one.skill,
            permission: all.permission && one.permission,
        })
    }

    /// An agent that is new does not get a part that was turned down for another.
    pub(super) fn chosen(engine: &Engine, ledger: &Ledger, agent: &dyn Agent, options: &Options) -> Self {
        let earlier = |agent: &dyn Agent| {
            let connected = engine.manifest.connections.iter().find(|connected| connected.agent == agent.name());
            engine.manifest.parts.get(agent.name()).copied().or_else(|| Self::installed(engine, ledger, connected?))
        };
        let earlier =
            earlier(agent).unwrap_or_else(|| Self::common_to(agents::ALL.iter().filter_map(|other| earlier(*other))));
        Self {
            skill: options.skill.unwrap_or(earlier.skill),
            permission: options.permission.unwrap_or(earlier.permission),
        }
    }

    /// Release 0.1.0 recorded no choices, but its ledger shows which parts it put in.
    fn installed(engine: &Engine, ledger: &Ledger, connected: &Connected) -> Option<Self> {
        let agent = agents::named(&connected.agent)?;
        let wires = |parts| agent.wiring(&Site::as_it_is(engine, agent, &connected.folder, parts, connected.release));
        // For each file and each edit that the parts need, whether it is in the ledger.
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
        let (bare_needed, bare_found) = recorded(Self::NONE);
        let was_chosen = |part| {
            let (needed, found) = recorded(part);
            needed == bare_needed || found > bare_found
        };
        Some(Self {
            skill: was_chosen(Self { skill: true, ..Self::NONE }),
            permission: was_chosen(Self { permission: true, ..Self::NONE }),
        })
    }
}
