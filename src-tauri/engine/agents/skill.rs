//! The skill that teaches an agent to say why it stops. Every agent reads the same format.

use crate::install::{PROGRAM_UNDER_HOME, Site, Wire};

pub const NAME: &str = "dotbar-status";

pub fn wire(site: &Site) -> Option<Wire> {
    site.parts.skill.then(|| Wire::File {
        path: site.folder.join("skills").join(NAME).join("SKILL.md"),
        text: include_str!("skill.md").replace("{program}", &format!("~/{PROGRAM_UNDER_HOME}")),
        why: "Add a short skill that teaches the agent to say why it stops.",
    })
}
