//! Makes a window pane by pane, in any terminal that can open a tab and split a pane.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::layout::{NewPane, Panes, Window};
use super::{Jump, Restored};
use crate::{Result, refusal, text};

/// A terminal that has opened nothing for this long has hung, and is not waited for again with each pane.
const HUNG_AFTER: Duration = Duration::from_secs(45);

/// How to cut a pane in two. The new pane comes second.
pub struct Cut {
    pub stacked: bool,
    /// The part of the room that the old pane keeps, from 0 to 1.
    pub kept: f64,
    /// How many parts will share the room in the end, the old pane's included.
    pub parts: usize,
}

pub trait Builder {
    type Pane: Clone;

    /// Opens a tab. The first tab also makes the window.
    fn tab(&mut self, title: &str, start: &NewPane) -> Result<Self::Pane>;

    /// Cuts a pane in two. A terminal that Dotbar cannot split returns `None`.
    fn split(&mut self, _pane: &Self::Pane, _cut: &Cut, _start: &NewPane) -> Option<Result<Self::Pane>> {
        None
    }

    fn show(&mut self, pane: &Self::Pane) -> Result<Jump>;
}

/// Each pane has the number by which [`Restored::failures`] knows it.
type Numbered = Panes<(usize, NewPane)>;

/// Opens each tab with its first pane, and then splits that pane. A part that finds no room goes back in the queue and
/// becomes a tab of its own. So do the other panes of a tab whose first pane failed.
pub fn restore(builder: &mut impl Builder, window: &Window<NewPane>) -> Result<Restored> {
    let (mut numbers, mut failures, mut first, mut moved) = (0.., Vec::new(), None, 0);
    let mut last_success = Instant::now();
    for tab in &window.tabs {
        let title = text::printable(&tab.title);
        let numbered = tab.panes.filter_map(&mut |start| Some((numbers.next()?, start.clone())));
        let mut waiting = VecDeque::from_iter(numbered);
        let mut tabs_made = 0;
        while let Some(panes) = waiting.pop_front() {
            let (number, start) = panes.list()[0];
            let made = match failures.last() {
                Some((_, why)) if last_success.elapsed() > HUNG_AFTER => Err(refusal!("{why}")),
                _ => builder.tab(&title, start),
            };
            match made {
                Ok(pane) => {
                    tabs_made += 1;
                    let left_over = divide(builder, &pane, &panes);
                    left_over.into_iter().rev().for_each(|part| waiting.push_front(part));
                    first.get_or_insert(pane);
                    last_success = Instant::now();
                }
                Err(why) => {
                    failures.push((*number, why.to_string()));
                    let others = panes.filter_map(&mut |pane| (pane.0 != *number).then(|| pane.clone()));
                    others.into_iter().for_each(|others| waiting.push_front(others));
                }
            }
        }
        moved += tabs_made.max(1) - 1;
    }
    failures.sort();
    let Some(first) = first else {
        return Err(refusal!("{}", failures.first().map_or("the window has no pane to open", |(_, why)| why)));
    };
    let mut notes = Vec::new();
    if moved > 0 {
        notes.push(format!("{} could not be made, so those panes opened on their own", text::count(moved, "split")));
    }
    if let Jump::Partial(why) = show(builder, &first) {
        notes.push(why);
    }
    Ok(Restored { failures, note: (!notes.is_empty()).then(|| notes.join(". ")) })
}

pub fn open(builder: &mut impl Builder, start: &NewPane) -> Result<Jump> {
    let pane = builder.tab("", start)?;
    Ok(show(builder, &pane))
}

/// The pane is open by now, so nothing here is an error.
fn show<B: Builder>(builder: &mut B, pane: &B::Pane) -> Jump {
    builder.show(pane).unwrap_or_else(|why| Jump::Partial(format!("It is open, but {why}")))
}

/// Splits `pane`, which runs the first of `panes` and has the room of them all. Each part is cut off the one before it,
/// and then divided in turn. Returns the parts that found no room.
fn divide<B: Builder>(builder: &mut B, pane: &B::Pane, panes: &Numbered) -> Vec<Numbered> {
    let Panes::Split { stacked, parts } = panes else { return Vec::new() };
    let size = |index: usize| f64::from(parts[index].0.max(1));
    let (mut made, mut left_over) = (vec![(0, pane.clone())], Vec::new());
    for (index, (_, part)) in parts.iter().enumerate().skip(1) {
        let (last, pane) = &made[made.len() - 1];
        let kept = size(*last) / (size(*last) + (index..parts.len()).map(size).sum::<f64>());
        let cut = Cut { stacked: *stacked, kept, parts: parts.len() - index + 1 };
        match builder.split(pane, &cut, &part.list()[0].1) {
            Some(Ok(pane)) => made.push((index, pane)),
            _ => left_over.push(part.clone()),
        }
    }
    for (index, pane) in made {
        left_over.extend(divide(builder, &pane, &parts[index].1));
    }
    left_over.sort_by_key(|part| part.list()[0].0);
    left_over
}
