//! Tells sessions of one name apart. A suffix is given once: it stays when others quit, and goes to nobody else for as
//! long as any session has that name.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// The names that are in use. `Id` tells one session from another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Namesakes<Id>(BTreeMap<String, Family<Id>>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Family<Id> {
    members: Vec<Member<Id>>,
    /// The name alone counts as number 1.
    last_number: u32,
    /// The branches that were given as suffixes.
    given_branches: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Member<Id> {
    id: Id,
    /// The branch that it was on when it got its suffix.
    branch: String,
    suffix: String,
    /// It has another name now, and gets this suffix back if it returns.
    has_left: bool,
}

impl<Id> Default for Namesakes<Id> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

fn branch_suffix(branch: &str) -> String {
    format!(" ({branch})")
}

impl<Id: PartialEq> Member<Id> {
    /// A branch in a suffix must still be the session's own.
    fn fits(&self, id: &Id, branch: &str) -> bool {
        self.id == *id && (self.branch == branch || self.suffix != branch_suffix(&self.branch))
    }
}

impl<Id: PartialEq> Namesakes<Id> {
    /// The suffix that this session has for this name.
    pub fn suffix(&self, id: &Id, name: &str, branch: &str) -> Option<&str> {
        let mut members = self.0.get(name)?.members.iter();
        members.find(|member| !member.has_left && member.fits(id, branch)).map(|member| member.suffix.as_str())
    }

    /// Forgets each session for which `now` gives nothing. It may also give the id under which one goes on.
    pub fn follow(&mut self, now: impl Fn(&Id) -> Option<Id>) {
        for family in self.0.values_mut() {
            family.members.retain_mut(|member| now(&member.id).map(|id| member.id = id).is_some());
        }
    }

    /// Gives the session this name in place of its last, and returns its suffix: none for the first of that name, else
    /// its branch where that tells it from the others, else the next number.
    pub fn claim(&mut self, id: Id, name: &str, branch: &str) -> String {
        for (its_name, family) in &mut self.0 {
            let own = family.members.iter_mut().filter(|member| member.id == id);
            own.for_each(|member| member.has_left = its_name != name || !member.fits(&id, branch));
        }
        self.0.retain(|_, family| family.members.iter().any(|member| !member.has_left));
        if let Some(suffix) = self.suffix(&id, name, branch) {
            return suffix.to_owned();
        }
        // A folder may be called "api 2", and a user may type that.
        let each = self.0.iter().flat_map(|(name, family)| family.members.iter().map(move |member| (name, member)));
        let taken: BTreeSet<_> = each.map(|(name, member)| format!("{name}{}", member.suffix)).collect();
        let empty = || Family { members: Vec::new(), last_number: 0, given_branches: BTreeSet::new() };
        let family = self.0.entry(name.to_owned()).or_insert_with(empty);
        let is_telling = !branch.is_empty()
            && !family.members.is_empty()
            && family.members.iter().all(|member| member.has_left || member.branch != branch);
        let suffix = if is_telling && family.given_branches.insert(branch.to_owned()) {
            branch_suffix(branch)
        } else {
            family.next_number(|suffix| !taken.contains(&format!("{name}{suffix}")))
        };
        family.members.push(Member { id, branch: branch.to_owned(), suffix: suffix.clone(), has_left: false });
        suffix
    }
}

impl<Id> Family<Id> {
    fn next_number(&mut self, is_free: impl Fn(&str) -> bool) -> String {
        loop {
            self.last_number = self.last_number.wrapping_add(1);
            let suffix = if self.last_number == 1 { String::new() } else { format!(" {}", self.last_number) };
            if is_free(&suffix) {
                return suffix;
            }
        }
    }
}
