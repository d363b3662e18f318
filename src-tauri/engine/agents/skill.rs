//! The skill that teaches an agent to say why it stops.

use std::path::Path;

use crate::install::{PROGRAM_UNDER_HOME, Wire};

pub const NAME: &str = "dotbar-status";

pub fn wire(skills_folder: &Path) -> Wire {
    Wire::File {
        path: skills_folder.join(NAME).join("SKILL.md"),
        text: include_str!("skill.md").replace("{program}", &format!("~/{PROGRAM_UNDER_HOME}")),
        why: "Add a short skill that teaches the agent to say why it stops.",
    }
}
