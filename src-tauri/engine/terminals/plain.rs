//! Any terminal that we do not know. It gets the title and nothing else.

use super::{Feature, Identity, Jump, Kind, Terminal, names_with};
use crate::process::Tty;
use crate::{Result, refusal, text};

pub const KIND: Kind = Kind::new::<Plain>("another terminal");

pub struct Plain {
    name: String,
}

/// Stands for a multiplexer that Dotbar cannot drive, which still hides the terminal whose variables it inherited.
pub fn if_set(identity: &Identity, variable: &str, name: &str) -> Option<Box<dyn Terminal>> {
    (!identity.get(variable).is_empty()).then(|| Box::new(Plain { name: name.to_owned() }) as _)
}

pub fn unknown(identity: &Identity) -> Plain {
    let name =
        ["TERM_PROGRAM", "TERM"].into_iter().map(|variable| identity.get(variable)).find(|name| !name.is_empty());
    Plain { name: text::shorten(&text::printable(name.unwrap_or("unknown")), 40) }
}

impl Terminal for Plain {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn detect(identity: &Identity) -> Option<Self> {
        Some(unknown(identity))
    }

    fn name(&self) -> String {
        self.name.clone()
    }

    fn check(&self, _tty: &Tty) -> Result<()> {
        Err(refusal!(
            "this terminal ({}) gets only titles", self.name;
            "for colours and jumps use {}", names_with(Feature::Color)
        ))
    }

    fn focus(&self, tty: &Tty) -> Result<Jump> {
        Err(refusal!("Dotbar cannot bring this terminal ({}) to the front", self.name; "look for {tty} by its title"))
    }
}
