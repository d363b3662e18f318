//! The rules of the last good desk. No I/O and no clock.
//!
//! A tab that closes at shutdown looks like one that the user is done with, and only what follows tells them apart.
//! So a closed pane keeps its place until the user has worked on without it.

use dotbar_engine::process::ProcessId;

use super::desk::{Desk, Pane, Tab, Trail, Window};
use super::format::PANE_LIMIT;

/// Closed panes go once none has closed for this long,
pub const QUIET_MS: u64 = 15 * 60_000;
/// and after this long each, for someone who closes one every few minutes all day.
const LONGEST_MS: u64 = 60 * 60_000;

/// What is open, and what has closed lately. Times are by the boot clock.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GoodDesk {
    pub boot: String,
    pub desk: Desk,
}

fn is_gone(pane: &Pane) -> bool {
    pane.trail.gone_ms.is_some()
}

/// Whether `new` is what has become of `old`. A tty alone does not say so for a session: a new tab may have got it.
fn succeeds(old: &Pane, new: &Pane) -> bool {
    match old.is_session() {
        true => old.is_same_session(new) || (old.trail.agent.is_some() && old.trail.agent == new.trail.agent),
        false => is_on_same_tty(old, new),
    }
}

fn is_on_same_tty(old: &Pane, new: &Pane) -> bool {
    old.trail.tty.is_some() && old.trail.tty == new.trail.tty
}

/// The panes that are open, each of which can take the place of one old pane.
struct Heirs<'a>(Vec<Option<&'a Pane>>);

impl<'a> Heirs<'a> {
    fn take(&mut self, test: impl Fn(&Pane) -> bool) -> Option<&'a Pane> {
        self.0.iter_mut().find(|heir| heir.is_some_and(&test))?.take()
    }
}

impl GoodDesk {
    /// Whether a closed pane may yet turn out to have been lost.
    pub fn is_waiting(&self, now_ms: u64) -> bool {
        self.last_closing().is_some_and(|ms| now_ms.saturating_sub(ms) < QUIET_MS)
    }

    fn last_closing(&self) -> Option<u64> {
        self.desk.panes().filter_map(|pane| pane.trail.gone_ms).max()
    }

    /// Takes out what a restart has cost: a reboot, or the end of a terminal.
    pub fn take_lost(&mut self, boot: &str, now_ms: u64, is_alive: impl Fn(ProcessId) -> bool) -> Option<Desk> {
        if self.boot != boot {
            let before = std::mem::replace(self, Self { boot: boot.to_owned(), desk: Desk::default() });
            return Some(before.desk).filter(Desk::has_sessions);
        }
        let is_waiting = self.is_waiting(now_ms);
        let is_orphan = |pane: &Pane| pane.trail.terminal.is_some_and(|terminal| !is_alive(terminal));
        let orphans: Vec<_> =
            self.desk.sessions().filter(|pane| (is_waiting || !is_gone(pane)) && is_orphan(pane)).collect();
        // Some terminals have a process to a window, and closing one window among several is no restart.
        let shares_terminal =
            |pane: &&Pane| orphans.iter().filter(|other| other.trail.terminal == pane.trail.terminal).count() > 1;
        let is_any_left = self.desk.sessions().any(|pane| !is_gone(pane) && pane.trail.agent.is_some_and(&is_alive));
        if orphans.is_empty() || (is_any_left && !orphans.iter().any(shares_terminal)) {
            return None;
        }
        let lost = self.desk.filter_map(|pane| is_orphan(pane).then(|| pane.clone()));
        self.desk = self.desk.filter_map(|pane| (!is_orphan(pane)).then(|| pane.clone()));
        Some(lost)
    }

    /// Takes in the desk as it is now.
    pub fn see(&mut self, open: &Desk, now_ms: u64) {
        // With no agent running nobody is working on, and what there was stays the last good desk.
        let is_quiet = !self.is_waiting(now_ms);
        let has_lapsed = |ms: u64| open.has_sessions() && (is_quiet || now_ms.saturating_sub(ms) >= LONGEST_MS);
        let mut heirs = Heirs(open.panes().map(Some).collect());
        // The tabs that stay as they were, by old window, each with its place in that window.
        let mut held: Vec<Vec<(usize, Tab)>> = Vec::new();
        for window in &self.desk.windows {
            let holds = |(_, tab): &(usize, &Tab)| {
                tab.panes.list().iter().any(|old| match open.panes().find(|new| succeeds(old, new)) {
                    Some(new) => new.trail.is_loose && !old.trail.is_loose,
                    None => !old.trail.gone_ms.is_some_and(has_lapsed),
                })
            };
            let mut update = |old: &Pane| {
                if let Some(new) = heirs.take(|new| succeeds(old, new)) {
                    // A suspended session has no tab, but still ends with its terminal.
                    let terminal = new.trail.terminal.or(old.trail.terminal);
                    let trail = Trail { terminal, is_loose: old.trail.is_loose, ..new.trail.clone() };
                    return Some(Pane { trail, ..new.clone() });
                }
                let shell = heirs.take(|new| !new.is_session() && is_on_same_tty(old, new));
                if old.trail.gone_ms.is_some_and(has_lapsed) {
                    return shell.cloned();
                }
                let gone_ms = old.trail.gone_ms.or(Some(now_ms));
                Some(Pane { trail: Trail { gone_ms, ..old.trail.clone() }, ..old.clone() })
            };
            let stays = |old: &&Pane| {
                !old.trail.gone_ms.is_some_and(has_lapsed) || open.panes().any(|new| is_on_same_tty(old, new))
            };
            let tabs = window.tabs.iter().filter(|tab| tab.panes.list().iter().any(stays)).enumerate().filter(holds);
            held.push(tabs.filter_map(|(index, tab)| Some((index, tab.filter_map(&mut update)?))).collect());
        }

        let mut unplaced = heirs.0.into_iter();
        let mut keep = |_: &Pane| unplaced.next().flatten().cloned();
        let rest = |window: &Window| {
            window.with_tabs(window.tabs.iter().filter_map(|tab| tab.filter_map(&mut keep)).collect())
        };
        let mut windows: Vec<_> = open.windows.iter().map(rest).collect();
        let mut closed = Vec::new();
        for (number, (old, tabs)) in self.desk.windows.iter().zip(held).enumerate() {
            match open.windows.iter().position(|new| is_same_window(old, new)) {
                Some(found) => tabs.into_iter().for_each(|(index, tab)| insert(&mut windows[found].tabs, index, tab)),
                None => closed.push((number, old.with_tabs(tabs.into_iter().map(|(_, tab)| tab).collect()))),
            }
        }
        closed.into_iter().for_each(|(number, window)| insert(&mut windows, number, window));
        windows.retain(|window| !window.tabs.is_empty());
        self.desk = Desk { windows };
    }
}

fn is_same_window(old: &Window, new: &Window) -> bool {
    let is_loose = |window: &Window| window.panes().all(|pane| pane.trail.is_loose);
    (&old.terminal, &old.place, is_loose(old)) == (&new.terminal, &new.place, is_loose(new))
        && old.panes().any(|old| new.panes().any(|new| succeeds(old, new) || is_on_same_tty(old, new)))
}

fn insert<T>(list: &mut Vec<T>, index: usize, item: T) {
    list.insert(index.min(list.len()), item);
}

/// The offer after another restart, when the one before got no answer: nothing leaves it, and new sessions join.
pub fn joined(offered: &Desk, lost: &Desk) -> Desk {
    let is_offered = |pane: &Pane| offered.sessions().any(|old| pane.is_stood_for_by(old));
    let mut added = lost.filter_map(|pane| (!is_offered(pane)).then(|| pane.clone()));
    added.windows.retain(|window| window.panes().any(Pane::is_session));
    let newest = |old: &Pane| Some(lost.panes().find(|pane| pane.is_same_session(old)).unwrap_or(old).clone());
    let both = Desk { windows: [offered.filter_map(newest).windows, added.windows].concat() };
    let mut room = 0..PANE_LIMIT;
    both.filter_map(|pane| room.next().map(|_| pane.clone()))
}

#[cfg(test)]
#[path = "good_desk_tests.rs"]
mod tests;
