//! Gathers what sessions are named by, and tells those of one name apart.

use std::collections::BTreeMap;
use std::path::Path;

use super::Session;
use crate::agents::Running;
use crate::status::Facts;
use crate::{Engine, git};

pub(super) fn refresh(engine: &Engine, _owner: &Running, facts: &mut Facts) {
    if engine.reads_projects && Path::new(facts.cwd()).is_absolute() {
        facts.branch = git::branch(Path::new(facts.cwd()), &engine.store).unwrap_or_default();
    }
}

/// Gives sessions of one name their branch where that tells them apart, else a number by age.
pub(crate) fn tell_apart<'a>(sessions: impl IntoIterator<Item = &'a mut Session>) {
    let mut by_name: BTreeMap<String, Vec<&mut Session>> = BTreeMap::new();
    for session in sessions {
        by_name.entry(session.facts.plain_name()).or_default().push(session);
    }
    for mut namesakes in by_name.into_values() {
        namesakes.sort_by_key(|session| session.owner.process.id);
        let branches: Vec<_> = namesakes.iter().map(|session| session.facts.branch.clone()).collect();
        let mut number = 0;
        for (session, branch) in namesakes.into_iter().zip(&branches) {
            let is_telling = branches.len() > 1
                && !branch.is_empty()
                && branches.iter().filter(|other| *other == branch).count() == 1;
            number += usize::from(!is_telling);
            session.facts.naming.suffix = match number {
                _ if is_telling => format!(" ({branch})"),
                1 => String::new(),
                _ => format!(" {number}"),
            };
        }
    }
}
