//! The rules by which the last desk follows what is open. They use no I/O and no clock.
//!
//! A tab that closes at shutdown looks like one that the user is done with, and only what follows tells them apart.
//! So a closed pane keeps its place until the user has worked on without it. An agent that they quit does not.

use dotbar_engine::process::ProcessId;

use super::layout::{Layout, PaneIdentity, SavedPane, SavedTab, SavedWindow};
use super::termdeck::PANE_LIMIT;

/// Closed panes are forgotten once none has closed for this long.
pub const QUIET_MS: u64 = 15 * 60_000;
/// Each closed pane is forgotten after this long at the latest, for someone who closes one every few minutes all day.
const LONGEST_MS: u64 = 60 * 60_000;

/// At a shutdown a shell does not outlive its agent by this long.
const OUTLIVING_MS: u64 = 2500;

/// Whether a pane that has closed may yet turn out to have been lost or quit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Closings {
    #[default]
    Settled,
    Waiting,
    /// One has only just closed.
    Fresh,
}

/// What is open, and what has closed lately. Times are by the boot clock.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RecentLayout {
    pub boot: String,
    pub layout: Layout,
}

fn is_gone(pane: &SavedPane) -> bool {
    pane.identity.gone_ms.is_some()
}

/// Whether `new` is what has become of `old`. A tty alone does not say so for a session: a new tab may have got it.
fn succeeds(old: &SavedPane, new: &SavedPane) -> bool {
    match old.is_session() {
        true => old.is_same_session(new) || (old.identity.agent.is_some() && old.identity.agent == new.identity.agent),
        false => is_on_same_tty(old, new),
    }
}

fn is_on_same_tty(old: &SavedPane, new: &SavedPane) -> bool {
    old.identity.tty.is_some() && old.identity.tty == new.identity.tty
}

/// One comparison of the remembered layout with the open one.
struct Comparison<'a> {
    open: &'a Layout,
    /// The open panes in order. One leaves its slot when it takes the place of an old pane.
    unmatched: Vec<Option<&'a SavedPane>>,
    now_ms: u64,
    /// No pane has closed for [`QUIET_MS`].
    is_quiet: bool,
}

impl Comparison<'_> {
    fn take_unmatched(&mut self, test: impl Fn(&SavedPane) -> bool) -> Option<SavedPane> {
        self.unmatched.iter_mut().find(|slot| slot.is_some_and(&test))?.take().cloned()
    }

    /// Whether the user has worked on without this closed pane for long enough. While no agent runs nobody is working,
    /// so nothing lapses.
    fn has_lapsed(&self, old: &SavedPane) -> bool {
        let is_long_ago = |gone_ms: u64| self.is_quiet || self.now_ms.saturating_sub(gone_ms) >= LONGEST_MS;
        self.open.has_sessions() && old.identity.gone_ms.is_some_and(is_long_ago)
    }

    /// Whether the open layout knows less of this pane than the old one: the pane has closed lately, or its terminal has
    /// stopped saying where it is.
    fn is_better_remembered(&self, old: &SavedPane) -> bool {
        match self.open.panes().find(|new| succeeds(old, new)) {
            Some(new) => new.identity.is_unplaced && !old.identity.is_unplaced,
            None => !self.has_lapsed(old),
        }
    }

    /// Returns the tabs that keep their old shape, each with its index among the window's tabs that still count.
    fn held_tabs(&mut self, window: &SavedWindow) -> Vec<(usize, SavedTab)> {
        let counts = |old: &SavedPane| !self.has_lapsed(old) || self.open.panes().any(|new| is_on_same_tty(old, new));
        let tabs = window.tabs.iter().filter(|tab| tab.panes.list().into_iter().any(counts)).enumerate();
        let held: Vec<_> =
            tabs.filter(|(_, tab)| tab.panes.list().into_iter().any(|old| self.is_better_remembered(old))).collect();
        held.into_iter()
            .filter_map(|(index, tab)| Some((index, tab.filter_map(&mut |old| self.update(old))?)))
            .collect()
    }

    /// Returns what stands in an old pane's place in a held tab.
    fn update(&mut self, old: &SavedPane) -> Option<SavedPane> {
        if let Some(new) = self.take_unmatched(|new| succeeds(old, new)) {
            // A suspended session has no tab, but still ends with its terminal.
            let terminal = new.identity.terminal.or(old.identity.terminal);
            let identity = PaneIdentity { terminal, is_unplaced: old.identity.is_unplaced, ..new.identity };
            return Some(SavedPane { identity, ..new });
        }
        // The shell that an ended agent left behind stays hidden until that agent's pane has lapsed.
        let shell = self.take_unmatched(|new| !new.is_session() && is_on_same_tty(old, new));
        if self.has_lapsed(old) {
            return shell;
        }
        let gone_ms = old.identity.gone_ms.or(Some(self.now_ms));
        Some(SavedPane { identity: PaneIdentity { gone_ms, ..old.identity.clone() }, ..old.clone() })
    }

    /// Returns each open window, even an empty one, without the panes that went to held tabs.
    fn remaining_windows(self) -> Vec<SavedWindow> {
        let mut slots = self.unmatched.into_iter();
        self.open.windows.iter().map(|window| window.filter_map(&mut |_| slots.next().flatten().cloned())).collect()
    }
}

impl RecentLayout {
    pub fn closings(&self, now_ms: u64) -> Closings {
        match self.layout.panes().filter_map(|pane| pane.identity.gone_ms).max().map(|ms| now_ms.saturating_sub(ms)) {
            Some(..OUTLIVING_MS) => Closings::Fresh,
            Some(..QUIET_MS) => Closings::Waiting,
            _ => Closings::Settled,
        }
    }

    fn is_waiting(&self, now_ms: u64) -> bool {
        self.closings(now_ms) != Closings::Settled
    }

    /// Takes out the sessions that the user has quit, and returns whether there were any. Few agents say so, so one
    /// also counts whose shell lives on, unless it ended in mid-turn as at a crash.
    pub fn forget_quit(&mut self, said: &[ProcessId], now_ms: u64, is_alive: impl Fn(ProcessId) -> bool) -> bool {
        let before = std::mem::take(&mut self.layout);
        self.layout = before.filter_map(|pane| {
            let PaneIdentity { agent, shell, gone_ms, tty, terminal, is_unplaced, is_working, .. } = &pane.identity;
            let has_shell = || shell.is_some_and(&is_alive);
            let is_outlived = gone_ms.is_some_and(|ms| now_ms.saturating_sub(ms) >= OUTLIVING_MS) && has_shell();
            let is_quit = |agent| (said.contains(&agent) || (is_outlived && !is_working)) && !is_alive(agent);
            if !agent.is_some_and(is_quit) {
                return Some(pane.clone());
            }
            let is_taken = before.panes().any(|other| other != pane && is_on_same_tty(pane, other));
            let identity = PaneIdentity { tty: tty.clone(), terminal: *terminal, ..PaneIdentity::default() };
            (has_shell() && !is_unplaced && !is_taken).then(|| SavedPane {
                folder: pane.folder.clone(),
                identity,
                ..SavedPane::default()
            })
        });
        self.layout != before
    }

    /// Takes out the panes that a restart has cost. A restart is a reboot, or the end of a terminal that had sessions.
    pub fn take_lost(&mut self, boot: &str, now_ms: u64, is_alive: impl Fn(ProcessId) -> bool) -> Option<Layout> {
        if self.boot != boot {
            let before = std::mem::replace(self, Self { boot: boot.to_owned(), layout: Layout::default() });
            return Some(before.layout).filter(Layout::has_sessions);
        }
        let is_waiting = self.is_waiting(now_ms);
        let is_orphan = |pane: &SavedPane| pane.identity.terminal.is_some_and(|terminal| !is_alive(terminal));
        let orphans: Vec<_> =
            self.layout.sessions().filter(|pane| (is_waiting || !is_gone(pane)) && is_orphan(pane)).collect();
        // Some terminals have a process to a window, and closing one window among several is no restart.
        let shares_terminal = |pane: &&SavedPane| {
            orphans.iter().filter(|other| other.identity.terminal == pane.identity.terminal).count() > 1
        };
        let is_any_left =
            self.layout.sessions().any(|pane| !is_gone(pane) && pane.identity.agent.is_some_and(&is_alive));
        if orphans.is_empty() || (is_any_left && !orphans.iter().any(shares_terminal)) {
            return None;
        }
        // A multiplexer's clients end with it, even where their terminal lives on.
        let orphaned = self.layout.filter(is_orphan);
        let is_in_lost = |place: &String| orphaned.windows.iter().any(|window| window.place == *place);
        let is_lost =
            |pane: &SavedPane| is_orphan(pane) || pane.attachment.as_ref().is_some_and(|to| is_in_lost(&to.place));
        let lost = self.layout.filter(is_lost);
        self.layout = self.layout.filter(|pane| !is_lost(pane));
        Some(lost)
    }

    /// Takes in what is open now. The result is the open layout, except that an old tab is held in its old shape and
    /// place while one of its panes is better remembered than seen.
    ///
    /// With the tabs `a+b c` remembered and `b d` open, the result is `a+b c d` until `a` and `c` lapse, and then `b d`.
    pub fn see(&mut self, open: &Layout, now_ms: u64) {
        let unmatched = open.panes().map(Some).collect();
        let mut comparison = Comparison { open, unmatched, now_ms, is_quiet: !self.is_waiting(now_ms) };
        let held: Vec<_> = self.layout.windows.iter().map(|window| comparison.held_tabs(window)).collect();
        let mut windows = comparison.remaining_windows();

        // Held tabs go back into their window. Windows that have closed go back last, so that `found` stays valid.
        let mut closed = Vec::new();
        for (number, (old, tabs)) in self.layout.windows.iter().zip(held).enumerate() {
            match open.windows.iter().position(|new| is_same_window(old, new)) {
                Some(found) => tabs.into_iter().for_each(|(index, tab)| insert(&mut windows[found].tabs, index, tab)),
                None => closed.push((number, old.with_tabs(tabs.into_iter().map(|(_, tab)| tab).collect()))),
            }
        }
        closed.into_iter().for_each(|(number, window)| insert(&mut windows, number, window));
        windows.retain(|window| !window.tabs.is_empty());
        self.layout = Layout { windows };
    }
}

fn is_same_window(old: &SavedWindow, new: &SavedWindow) -> bool {
    let is_unplaced = |window: &SavedWindow| window.panes().all(|pane| pane.identity.is_unplaced);
    (&old.terminal, &old.place, is_unplaced(old)) == (&new.terminal, &new.place, is_unplaced(new))
        && old.panes().any(|old| new.panes().any(|new| succeeds(old, new) || is_on_same_tty(old, new)))
}

fn insert<T>(list: &mut Vec<T>, index: usize, item: T) {
    list.insert(index.min(list.len()), item);
}

/// Makes the offer after a second restart, when the first offer got no answer. Nothing leaves it, and new sessions
/// join.
pub fn joined(offered: &Layout, lost: &Layout) -> Layout {
    let mut added = lost.filter(|pane| !offered.sessions().any(|old| pane.is_stood_for_by(old)));
    added.windows.retain(|window| window.panes().any(SavedPane::is_session));
    let newest = |old: &SavedPane| Some(lost.panes().find(|pane| pane.is_same_session(old)).unwrap_or(old).clone());
    let both = Layout { windows: [offered.filter_map(newest).windows, added.windows].concat() };
    let mut room = 0..PANE_LIMIT;
    both.filter(|_| room.next().is_some())
}

#[cfg(test)]
#[path = "recent_tests.rs"]
mod tests;
