//! The skill that teaches an agent to say why it stops. Every agent reads the same format.

use super::wiring::{Wire, WiringTarget};
use crate::manifest::PROGRAM_UNDER_HOME;

pub const NAME: &str = "dotbar-status";

pub fn wire(target: &WiringTarget) -> Option<Wire> {
    target.parts.skill.then(|| Wire::File {
        path: target.folder.join("skills").join(NAME).join("SKILL.md"),
        text: include_str!("skill.md").replace("{program}", &format!("~/{PROGRAM_UNDER_HOME}")),
        why: "Add a short skill that teaches the agent to say why it stops.",
    })
}
