//! `status wrap`, which owns a tab on behalf of an agent that runs elsewhere. It has no hooks or files of its own.

use std::path::{Path, PathBuf};

use super::{Agent, Payload, Role, Variables, base_name};
use crate::install::{Site, Wire};
use crate::status::Event;

pub struct Wrap;

const NAME: &str = "wrap";
pub(super) const PROGRAMS: [&str; 2] = ["status", "dotbar"];

pub(super) fn is_call(program: &str, arguments: &[String]) -> bool {
    PROGRAMS.contains(&base_name(program)) && arguments.first().is_some_and(|verb| verb == NAME)
}

impl Agent for Wrap {
    fn name(&self) -> &'static str {
        NAME
    }

    fn display_name(&self) -> &'static str {
        "`status wrap`"
    }

    fn role(&self, arguments: &[String]) -> Role {
        let mut own_flags = arguments.iter().skip(1).take_while(|word| word.starts_with('-') && *word != "--");
        if own_flags.any(|flag| ["--print", "--help", "-h"].contains(&flag.as_str())) {
            Role::Headless
        } else {
            Role::Interactive
        }
    }

    fn folder(&self, home: &Path, _: Variables) -> PathBuf {
        home.to_owned()
    }

    fn decode(&self, _: &Payload) -> Event {
        Event::default()
    }

    fn wiring(&self, _: &Site) -> Vec<Wire> {
        Vec::new()
    }

    fn is_remote(&self) -> bool {
        true
    }
}
