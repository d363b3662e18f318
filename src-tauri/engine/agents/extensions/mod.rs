//! Extensions that run inside an agent. They pass its events to `status hook`, and take what `status listen` prints.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::channel::{Possible, Reach};
use super::skill;
use super::wiring::{Wire, WiringTarget};
use crate::manifest::PROGRAM_UNDER_HOME;
use crate::{Error, Result};

const SENDER: &str = include_str!("send.js");
const LISTENER: &str = include_str!("listen.js");
/// With answers off, this stands in for an agent's `answers.js`.
const NO_ANSWERS: &str = "function takeAnswers() {}\n";
const NOT_LISTENING: &str =
    "Dotbar's extension is not listening there. If it began before answers were on, start it again.";

/// `answers` is the source of the extension's `takeAnswers`.
pub fn wires(target: &WiringTarget, subfolder: &str, source: &str, answers: &str) -> Vec<Wire> {
    let agent = target.agent.name();
    let (modules, why): (&[&str], _) = match target.parts.answers {
        true => (
            &[SENDER, LISTENER, answers],
            "Add an extension that tells Dotbar what the agent is doing, and passes on what you say in the Inbox.",
        ),
        false => (&[SENDER, NO_ANSWERS], "Add an extension that tells Dotbar what the agent is doing."),
    };
    let code = joined(modules, source).replace("{agent}", agent).replace("{program}", PROGRAM_UNDER_HOME);
    let extension = Wire::File {
        path: target.folder.join(subfolder).join(format!("dotbar-{agent}.js")),
        text: format!("// Added by Dotbar. `status uninstall` removes it.\n{code}\n"),
        why,
    };
    [extension].into_iter().chain(skill::wire(target)).collect()
}

/// An agent would load a second file as an extension too, and may call whatever is exported.
fn joined(modules: &[&str], main: &str) -> String {
    let private = modules.iter().flat_map(|module| module.lines()).map(|line| line.trim_start_matches("export "));
    let mut imports = BTreeSet::new();
    let is_kept =
        |line: &&str| !line.starts_with("import ") || (line.contains("\"node:") && imports.insert(line.to_string()));
    Vec::from_iter(private.chain(main.lines()).filter(is_kept)).join("\n")
}

pub fn is_listening(reach: &Reach) -> Possible {
    reach.listener.map(drop).ok_or(NOT_LISTENING)
}

/// Has the extension of this session act on a message.
pub fn deliver(reach: &Reach, mut message: Value) -> Result<()> {
    message["session"] = json!(reach.facts.session_id());
    reach.listener.ok_or_else(|| Error::refused(NOT_LISTENING))?.send(message)
}
