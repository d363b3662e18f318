//! Opening a snapshot's windows.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

use dotbar_engine::config::LaunchTerminal;
use dotbar_engine::files::Lock;
use dotbar_engine::sessions::{self, Session};
use dotbar_engine::terminals::layout::{LayoutTab, LayoutWindow, NewPane};
use dotbar_engine::terminals::{Opener, Spawner};
use dotbar_engine::{Engine, Result, agents, attention, refusal, text};

use super::attachments::{self, Attaching};
use super::dir::SnapshotDir;
use super::layout::{Layout, SavedPane, SavedTab, SavedWindow};
use super::offer;
use super::plan::{self, Decision, Outcome, Plan};
use crate::launch;

struct Restore<'a> {
    engine: &'a Engine,
    layout: Layout,
    /// This list is taken once, so that no pane is judged against those that this restore has started.
    running: Vec<Session>,
    /// Each window has its opener here, in order.
    openers: Vec<Rc<dyn Opener>>,
    decisions: Vec<Decision>,
    notes: Vec<String>,
}

/// A window goes back to its own terminal, unless the settings name another or it is not to be had.
fn opener_for(engine: &Engine, window: &SavedWindow, notes: &mut Vec<String>) -> Result<Box<dyn Opener>> {
    let (wanted, openers) = (engine.config.launch.terminal, attention::openers(engine));
    if window.terminal.is_empty() || (wanted != LaunchTerminal::Auto && wanted.name() != window.terminal) {
        return openers.choose(wanted);
    }
    openers.at(&window.terminal, &window.place).or_else(|error| {
        let other = openers.choose(wanted)?;
        notes.push(format!("What was in {} goes to {}: {error}", window.terminal, other.launch_name()));
        Ok(other)
    })
}

impl<'a> Restore<'a> {
    fn prepare(engine: &'a Engine, name: &str, left_out: &[String]) -> Result<Self> {
        engine.sound_config()?;
        super::notice_restart(engine);
        let (layout, running) = (SnapshotDir::of(engine).read(name)?, sessions::local(engine));
        let (mut found, mut openers, mut notes) = (BTreeMap::<_, Rc<dyn Opener>>::new(), Vec::new(), Vec::new());
        for window in &layout.windows {
            let key = (&window.terminal, &window.place);
            let known = found.get(&key).cloned();
            let opener = known.map_or_else(|| opener_for(engine, window, &mut notes).map(Rc::from), Ok)?;
            found.insert(key, opener.clone());
            openers.push(opener);
        }
        let decisions = plan::decide(engine, &layout, &running);
        let mut restore = Self { engine, layout, running, openers, decisions, notes };
        left_out.iter().try_for_each(|given| restore.leave_out(given))?;
        restore.skip_open_shells();
        restore.plan_attachments();
        Ok(restore)
    }

    /// `given` is a pane's key or its name, or else the start of one key.
    fn leave_out(&mut self, given: &str) -> Result<()> {
        let keys: Vec<_> = self.layout.panes().enumerate().map(|(number, pane)| plan::key_of(number, pane)).collect();
        let is_exact = |at: &usize| keys[*at] == given || self.decisions[*at].name == given;
        let mut meant: Vec<_> = (0..keys.len()).filter(is_exact).collect();
        if meant.is_empty() {
            meant.extend((0..keys.len()).filter(|at| keys[*at].starts_with(given)));
            if meant.len() > 1 {
                return Err(refusal!("several ids start with '{}'", text::detail(given); "give more of it"));
            }
        }
        if meant.is_empty() {
            return Err(
                refusal!("the snapshot has no session '{}'", text::detail(given); "give a name or an id from its preview"),
            );
        }
        for at in meant {
            if self.decisions[at].outcome != Outcome::Running {
                self.decisions[at].end(Outcome::Skipped, "left out");
            }
        }
        Ok(())
    }

    /// Gives each window with its opener, and the index of its first pane's decision.
    fn windows(&self) -> Vec<(SavedWindow, Rc<dyn Opener>, usize)> {
        let firsts = self
            .layout
            .windows
            .iter()
            .scan(0, |next, window| Some(std::mem::replace(next, *next + window.panes().count())));
        let each = self.layout.windows.iter().zip(&self.openers).zip(firsts);
        each.map(|((window, opener), first)| (window.clone(), opener.clone(), first)).collect()
    }

    fn plan_attachments(&mut self) {
        let windows = self.windows();
        let opens = |(window, _, first): &&(SavedWindow, _, usize)| {
            self.decisions[*first..][..window.panes().count()].iter().any(|decision| decision.outcome == Outcome::Open)
        };
        let opening: Vec<_> =
            windows.iter().filter(opens).map(|(window, opener, _)| (opener.key(), window.name.clone())).collect();
        for (window, opener, first) in &windows {
            for (pane, decision) in window.panes().zip(&mut self.decisions[*first..]) {
                if let Some(to) = pane.attachment.as_ref().filter(|_| decision.outcome == Outcome::Open) {
                    attachments::decide(self.engine, to, &**opener, &opening, decision);
                }
            }
        }
    }

    /// Where part of the desk still runs, so may its shells. A shell beside an agent that opens comes with it.
    fn skip_open_shells(&mut self) {
        if !self.decisions.iter().any(|decision| decision.outcome == Outcome::Running) {
            return;
        }
        let (mut open, mut decisions) = (BTreeMap::new(), self.decisions.iter_mut());
        for (window, opener) in self.layout.windows.iter().zip(&self.openers) {
            for tab in &window.tabs {
                let mut decisions: Vec<_> = decisions.by_ref().take(tab.panes.list().len()).collect();
                let has_client =
                    tab.panes.list().iter().any(|pane| pane.attachment.is_some() || pane.destination.is_some());
                if has_client || decisions.iter().any(|decision| decision.request.is_some()) {
                    continue;
                }
                for decision in decisions.iter_mut().filter(|decision| decision.outcome == Outcome::Open) {
                    let shells = open.entry(opener.key());
                    let shells = shells.or_insert_with(|| plan::open_shells(&**opener, &self.running));
                    if let Some(index) = shells.iter().position(|folder| *folder == decision.folder) {
                        shells.swap_remove(index);
                        decision.end(Outcome::Running, "a shell is open there");
                    }
                }
            }
        }
    }

    /// Opens the windows one by one. Each agent's session is reserved first, and the reservation is cancelled if its
    /// pane does not open.
    fn open(&mut self) {
        let stagger_ms = self.engine.config.snapshots.stagger_seconds.duration().as_millis() as u64;
        let spawner = Spawner::new(agents::child_variables());
        let (mut windows, mut attaching, mut started) = (self.windows(), Attaching::default(), 0);
        // A client needs its multiplexer's window to be there.
        windows.sort_by_key(|(window, ..)| window.panes().any(|pane| pane.attachment.is_some()));
        for (window, opener, mut next) in windows {
            // Each pane that is handed to the terminal has the index of its decision here, and its agent's reservation.
            let mut handed = Vec::new();
            let mut start = |pane: &SavedPane| {
                let (index, decision) = (next, &mut self.decisions[next]);
                next += 1;
                if decision.outcome != Outcome::Open {
                    return None;
                }
                let Some(request) = &mut decision.request else {
                    handed.push((index, None));
                    let client = pane.attachment.as_ref().and_then(|to| attaching.pane(self.engine, to));
                    let wrap = || launch::wrap_pane(&decision.folder, pane.destination.as_ref()?);
                    return client
                        .or_else(wrap)
                        .or_else(|| Some(NewPane { folder: decision.folder.clone(), command: Vec::new() }));
                };
                request.delay_ms = started * stagger_ms;
                match launch::reserve(self.engine, request, &self.running) {
                    Ok(Ok(reservation)) => {
                        let start = reservation.pane();
                        started += 1;
                        handed.push((index, Some(reservation)));
                        return Some(start);
                    }
                    Ok(Err(open)) => decision.skip(open),
                    Err(error) => decision.end(Outcome::Cannot, &error.to_string()),
                }
                None
            };
            let to_open =
                |tab: &SavedTab| Some(LayoutTab { title: tab.title.clone(), panes: tab.panes.filter_map(&mut start)? });
            let tabs: Vec<_> = window.tabs.iter().filter_map(to_open).collect();
            if tabs.is_empty() {
                continue;
            }
            let failures: BTreeMap<_, _> =
                match opener.restore(&LayoutWindow { name: window.name.clone(), tabs }, &spawner) {
                    Ok(restored) => {
                        attaching.note(&opener, &window, &restored);
                        self.notes.extend(restored.note.filter(|note| !self.notes.contains(note)));
                        restored.failures.into_iter().collect()
                    }
                    Err(error) => (0..handed.len()).map(|number| (number, error.to_string())).collect(),
                };
            for (number, (index, reservation)) in handed.into_iter().enumerate() {
                let Some(why) = failures.get(&number) else {
                    reservation.into_iter().for_each(|reservation| reservation.hand_over(self.engine));
                    continue;
                };
                self.decisions[index].end(Outcome::Cannot, why);
                reservation.into_iter().for_each(launch::Reservation::cancel);
            }
        }
        let opened = self.layout.panes().zip(&self.decisions).filter(|(_, decision)| decision.outcome == Outcome::Open);
        let clients: Vec<_> = opened.filter_map(|(pane, _)| pane.attachment.as_ref()).collect();
        self.notes.extend(attaching.finish(self.engine, &clients));
    }

    fn report(&self, name: &str) -> Plan {
        let terminals: BTreeSet<_> = self.openers.iter().map(|opener| opener.launch_name()).collect();
        Plan {
            name: name.to_owned(),
            terminal: Vec::from_iter(terminals).join(", "),
            panes: plan::report(&self.layout, &self.decisions),
            notes: self.notes.iter().map(|note| text::shorten(&text::printable(note), 500)).collect(),
        }
    }
}

/// Says what [`restore`] would do now.
pub fn plan(engine: &Engine, name: &str, left_out: &[String]) -> Result<Plan> {
    Ok(Restore::prepare(engine, name, left_out)?.report(name))
}

/// Returns once the panes are open. Each then waits its turn to start its agent.
pub fn restore(engine: &Engine, name: &str, left_out: &[String]) -> Result<Plan> {
    let lock = Lock::take(&engine.store.lock_path("restore.lock"), Duration::ZERO)?;
    let _lock = lock.ok_or_else(|| refusal!("another restore is under way"; "wait for it to end"))?;
    let mut restore = Restore::prepare(engine, name, left_out)?;
    restore.open();
    if let Err(error) = offer::note_restore(engine, &restore.layout, &restore.decisions) {
        restore.notes.push(format!("The last desk may still be offered: {error}"));
    }
    Ok(restore.report(name))
}
