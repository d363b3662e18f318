//! Any terminal that we do not know. It gets the title and nothing else.

use super::{Identity, Jump, Terminal};
use crate::process::Tty;
use crate::{Result, refusal, text};

struct Plain {
    name: String,
}

pub const VARIABLES: &[&str] = &["STY", "ZELLIJ"];

/// One that we cannot drive still stands between us and the terminal whose variables it inherited.
pub fn detect_multiplexer(identity: &Identity) -> Option<Box<dyn Terminal>> {
    let (_, name) =
        VARIABLES.iter().zip(["screen", "zellij"]).find(|(variable, _)| !identity.get(variable).is_empty())?;
    Some(Box::new(Plain { name: name.to_owned() }))
}

pub fn terminal(identity: &Identity) -> Box<dyn Terminal> {
    let name = [identity.get("TERM_PROGRAM"), identity.get("TERM")]
        .into_iter()
        .find(|name| !name.is_empty())
        .unwrap_or("unknown");
    Box::new(Plain { name: text::shorten(&text::printable(name), 40) })
}

impl Terminal for Plain {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn check(&self, _tty: &Tty) -> Result<()> {
        Err(refusal!(
            "this terminal ({}) gets only titles", self.name;
            "for colours and jumps use iTerm2, kitty or tmux"
        ))
    }

    fn focus(&self, tty: &Tty) -> Result<Jump> {
        Err(refusal!("Dotbar cannot bring this terminal ({}) to the front", self.name; "look for {tty} by its title"))
    }
}
