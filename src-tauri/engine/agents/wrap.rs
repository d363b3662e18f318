//! `status wrap`, which owns a tab on behalf of an agent that runs elsewhere. It has no hooks or files of its own.

use std::path::{Path, PathBuf};

use super::command_line::base_name;
use super::wiring::{Wire, WiringTarget};
use super::{Agent, Payload, Role, Spec, Variables};
use crate::status::Event;

pub struct Wrap;

const SPEC: Spec = Spec { is_remote: true, ..Spec::named(NAME, "`status wrap`") };

pub const NAME: &str = "wrap";
pub(super) const PROGRAMS: [&str; 2] = ["status", "dotbar"];

pub(super) fn is_call(program: &str, arguments: &[String]) -> bool {
    PROGRAMS.contains(&base_name(program)) && arguments.first().is_some_and(|verb| verb == NAME)
}

impl Agent for Wrap {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    fn role(&self, arguments: &[String]) -> Role {
        let mut own_flags = arguments.iter().skip(1).take_while(|word| word.starts_with('-') && *word != "--");
        let only_prints = own_flags.any(|flag| crate::text::is_among(flag, "--print --help -h"));
        if only_prints { Role::Headless } else { Role::Interactive }
    }

    fn folder(&self, home: &Path, _: Variables) -> PathBuf {
        home.to_owned()
    }

    fn decode(&self, _: &Payload) -> Event {
        Event::default()
    }

    fn wiring(&self, _: &WiringTarget) -> Vec<Wire> {
        Vec::new()
    }
}
