//! Extensions that run inside an agent and pass its events to `status hook`.

use super::skill;
use super::wiring::{Wire, WiringTarget};
use crate::manifest::PROGRAM_UNDER_HOME;

const SENDER: &str = include_str!("send.js");
const IMPORT: &str = "import { send } from \"../extensions/send.js\";\n";

/// The sender is written into the extension, since an agent would load a second file as an extension too.
pub fn wires(target: &WiringTarget, subfolder: &str, source: &str) -> Vec<Wire> {
    let agent = target.agent.name();
    let sender = SENDER
        .replace("export function", "function")
        .replace("{agent}", agent)
        .replace("{program}", PROGRAM_UNDER_HOME);
    let extension = Wire::File {
        path: target.folder.join(subfolder).join(format!("dotbar-{agent}.js")),
        text: format!("// Added by Dotbar. `status uninstall` removes it.\n{}", source.replace(IMPORT, &sender)),
        why: "Add an extension that tells Dotbar what the agent is doing.",
    };
    [extension].into_iter().chain(skill::wire(target)).collect()
}
