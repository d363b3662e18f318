//! Makes a window pane by pane, in any terminal that can open a tab and split a pane.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::layout::{LayoutWindow, NewPane, Panes};
use super::{Jump, OpenIn, Restored, Spawner, Spot};
use crate::{ErrorKind, Result, refusal, text};

/// A terminal that has opened nothing for this long has hung, and is not waited for again with each pane.
const HUNG_AFTER: Duration = Duration::from_secs(45);

pub struct NewTab<'a> {
    pub title: &'a str,
    pub start: &'a NewPane,
    pub target: Target<'a>,
    /// A terminal that names or sizes a new window goes by this one.
    pub window: &'a LayoutWindow<NewPane>,
}

/// The window that gets a new tab.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    New,
    /// The caller's window, else the one last used.
    Current,
    /// The window of this pane. If the pane's program ended at once and took the window with it, a new one is made.
    Of(&'a MadePane),
}

/// A pane that a terminal has opened. The terminal fills in what it needs to find the pane again.
#[derive(Clone, Default)]
pub struct MadePane {
    pub id: String,
    /// What holds the pane, such as a session, or the socket of a terminal that had to be started for it.
    pub holder: String,
    /// The name of its window, where the terminal chose that.
    pub window: Option<String>,
    /// What the user should know after a restore.
    pub note: Option<&'static str>,
}

/// How to cut a pane in two. The new pane comes second.
pub struct Cut {
    pub stacked: bool,
    /// The part of the room that the old pane keeps, from 0 to 1.
    pub kept: f64,
    /// How many parts will share the room in the end, the old pane's included.
    pub parts: usize,
}

pub trait Builder {
    fn tab(&self, tab: &NewTab, spawner: &Spawner) -> Result<MadePane>;

    /// Finds a pane that was open already, so that a tab can go beside it.
    fn find(&self, _spot: &Spot) -> Option<MadePane> {
        None
    }

    /// Cuts a pane in two. It returns `None` if there is no room, or if Dotbar cannot split this terminal.
    fn split(&self, _pane: &MadePane, _cut: &Cut, _start: &NewPane, _spawner: &Spawner) -> Option<MadePane> {
        None
    }

    /// Brings a pane to the front. Some terminals have done that in opening it.
    fn show(&self, _pane: &MadePane, _spawner: &Spawner) -> Result<Jump> {
        Ok(Jump::Exact)
    }
}

/// Each pane has the number by which [`Restored::failures`] knows it.
type Numbered = Panes<(usize, NewPane)>;

/// Opens each tab with its first pane, and then splits that pane. A part that finds no room goes back in the queue and
/// becomes a tab of its own. So do the other panes of a tab whose first pane failed.
pub fn restore(
    builder: &(impl Builder + ?Sized),
    window: &LayoutWindow<NewPane>,
    spawner: &Spawner,
) -> Result<Restored> {
    let (mut numbers, mut failures, mut opened, mut moved) = (0.., Vec::new(), Vec::new(), 0);
    let mut last_success = Instant::now();
    for tab in &window.tabs {
        let title = text::printable(&tab.title);
        let numbered = tab.panes.filter_map(&mut |start| Some((numbers.next()?, start.clone())));
        let mut waiting = VecDeque::from_iter(numbered);
        let opened_before = opened.len();
        while let Some(panes) = waiting.pop_front() {
            let (number, start) = panes.list()[0];
            let target = opened.last().map_or(Target::New, Target::Of);
            let made = match failures.last() {
                Some((_, why)) if last_success.elapsed() > HUNG_AFTER => Err(refusal!("{why}")),
                _ => builder.tab(&NewTab { title: &title, start, target, window }, spawner),
            };
            match made {
                Ok(pane) => {
                    let left_over = divide(builder, &pane, &panes, spawner);
                    left_over.into_iter().rev().for_each(|part| waiting.push_front(part));
                    opened.push(pane);
                    last_success = Instant::now();
                }
                Err(why) => {
                    failures.push((*number, why.to_string()));
                    let others = panes.filter_map(&mut |pane| (pane.0 != *number).then(|| pane.clone()));
                    others.into_iter().for_each(|others| waiting.push_front(others));
                }
            }
        }
        moved += opened.len().saturating_sub(opened_before + 1);
    }
    failures.sort();
    let Some(first) = opened.first() else {
        return Err(refusal!("{}", failures.first().map_or("the window has no pane to open", |(_, why)| why)));
    };
    let mut notes = Vec::from_iter(opened.iter().find_map(|pane| pane.note).map(str::to_owned));
    if moved > 0 {
        notes.push(format!("{} could not be made, so those panes opened on their own", text::count(moved, "split")));
    }
    let mut unseen = None;
    match builder.show(first, spawner) {
        Ok(Jump::Exact) => {}
        Ok(Jump::Partial(why)) => notes.push(why),
        Err(why) if why.kind == ErrorKind::Detached => unseen = Some(open_but(&why)),
        Err(why) => notes.push(open_but(&why)),
    }
    Ok(Restored { failures, note: (!notes.is_empty()).then(|| notes.join(". ")), name: first.window.clone(), unseen })
}

pub fn open(
    builder: &(impl Builder + ?Sized),
    start: &NewPane,
    open_in: OpenIn,
    beside: Option<&Spot>,
    spawner: &Spawner,
) -> Result<Jump> {
    let neighbour = beside.and_then(|spot| builder.find(spot));
    let target =
        if open_in == OpenIn::Tab { neighbour.as_ref().map_or(Target::Current, Target::Of) } else { Target::New };
    let name = start.folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let pane =
        builder.tab(&NewTab { title: "", start, target, window: &LayoutWindow { name, tabs: Vec::new() } }, spawner)?;
    Ok(builder.show(&pane, spawner).unwrap_or_else(|why| Jump::Partial(open_but(&why))))
}

/// The pane is open by then, so a failure to show it is no error.
fn open_but(why: &crate::Error) -> String {
    format!("It is open, but {why}")
}

/// Splits `pane`, which runs the first of `panes` and has the room of them all. Each part is cut off the one before it,
/// and then divided in turn. Returns the parts that found no room.
fn divide(builder: &(impl Builder + ?Sized), pane: &MadePane, panes: &Numbered, spawner: &Spawner) -> Vec<Numbered> {
    let Panes::Split { stacked, parts } = panes else { return Vec::new() };
    let size = |index: usize| f64::from(parts[index].0.max(1));
    let (mut made, mut left_over) = (vec![(0, pane.clone())], Vec::new());
    for (index, (_, part)) in parts.iter().enumerate().skip(1) {
        let (last, pane) = &made[made.len() - 1];
        let kept = size(*last) / (size(*last) + (index..parts.len()).map(size).sum::<f64>());
        let cut = Cut { stacked: *stacked, kept, parts: parts.len() - index + 1 };
        match builder.split(pane, &cut, &part.list()[0].1, spawner) {
            Some(pane) => made.push((index, pane)),
            None => left_over.push(part.clone()),
        }
    }
    for (index, pane) in made {
        left_over.extend(divide(builder, &pane, &parts[index].1, spawner));
    }
    left_over.sort_by_key(|part| part.list()[0].0);
    left_over
}
