//! Extensions that run inside an agent and pass its events to `status hook`.

use super::skill;
use crate::install::{PROGRAM_UNDER_HOME, Site, Wire};

const SENDER: &str = include_str!("extensions/send.js");
const IMPORT: &str = "import { send } from \"./send.js\";\n";

/// One file, since an agent would load a second as an extension too.
pub fn wires(site: &Site, subfolder: &str, source: &str) -> Vec<Wire> {
    let agent = site.agent.name();
    let sender = SENDER
        .replace("export function", "function")
        .replace("{agent}", agent)
        .replace("{program}", PROGRAM_UNDER_HOME);
    let extension = Wire::File {
        path: site.folder.join(subfolder).join(format!("dotbar-{agent}.js")),
        text: format!("// Added by Dotbar. `status uninstall` removes it.\n{}", source.replace(IMPORT, &sender)),
        why: "Add an extension that tells Dotbar what the agent is doing.",
    };
    [extension].into_iter().chain(skill::wire(site)).collect()
}
