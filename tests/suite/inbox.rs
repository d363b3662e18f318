//! `status show`, `answer` and `reply`, and the rules in `docs/inbox.md`.

mod card;
mod claude;
mod codex;
mod codex_daemon;
mod extensions;
mod incidents;
mod interleaving;
mod played;
mod rules;
mod usage;

use dotbar_rig::{Outcome, Sandbox, Started};
use serde_json::Value;

/// A HOME in which these agents are installed with answers on, and its supervisor.
fn with_answers(agents: &[&str]) -> (Sandbox, Started) {
    let sandbox = Sandbox::default();
    sandbox.status(&[&["install", "--yes", "--answers"], agents].concat()).ok();
    let watch = supervise(&sandbox);
    (sandbox, watch)
}

fn supervise(sandbox: &Sandbox) -> Started {
    let watch = sandbox.spawn(sandbox.command("status").arg("watch").stdout(std::process::Stdio::null()));
    sandbox.wait_for_inbox();
    watch
}

/// `how` is what follows the id on the command line.
fn answer(sandbox: &Sandbox, tty: &str, request: &Value, how: &[&str]) -> Outcome {
    sandbox.status(&[&["answer", tty, request["id"].as_str().unwrap()], how].concat())
}
