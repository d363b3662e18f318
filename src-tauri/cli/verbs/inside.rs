//! What the verbs do in a container or over SSH.

use std::ffi::OsString;

use anyhow::{Context as _, Result, anyhow};
use dotbar_bridge::inside::Inside;
use dotbar_bridge::{route, uplink};

use super::{Common, Verb, doctor};
use crate::output::{say, say_json};

/// Returns `None` where the engine here takes the call, and for a verb that is the same on both sides.
pub fn run(verb: &Verb, words: &[OsString]) -> Option<Result<()>> {
    Some(match verb {
        Verb::Doctor(args) => doctor::report(args, &Inside::detect()?.examine()),
        Verb::Install(_) | Verb::Uninstall(_) => Inside::detect().map(|_| {
            Err(anyhow!(
                "settings are never edited from inside `status wrap`, as they may be the host's; run `status setup` on the host, or unset {}",
                route::SESSION
            ))
        })?,
        _ => {
            let flags = verb.declaring().filter(|_| !uplink::follows_caller(None))?;
            declare(&Inside::detect()?, flags, words)
        }
    })
}

fn declare(inside: &Inside, flags: &Common, words: &[OsString]) -> Result<()> {
    let words: Option<Vec<_>> = words[1..].iter().map(|word| word.to_str().map(str::to_owned)).collect();
    let mut words = words.context("an argument is not UTF-8 text; check the shell's locale")?;
    // The broker cannot see the variable that forces.
    if flags.guard().forced {
        words.insert(1, "--force".to_owned());
    }
    inside.declare(&words)?;
    confirm(flags)
}

pub fn confirm(flags: &Common) -> Result<()> {
    match flags {
        Common { json: true, .. } => say_json(&serde_json::json!({"forwarded": true})),
        Common { quiet: true, .. } => Ok(()),
        _ => say("/terminal-status → this session's tab on the host"),
    }
}
