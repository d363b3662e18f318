//! Windows, tabs and splits, as any terminal has them. `P` is what is known of a pane.

use std::path::PathBuf;

use crate::process::Tty;

/// A window of a terminal, or a session of a multiplexer.
#[derive(Clone, Debug, PartialEq)]
pub struct LayoutWindow<P> {
    pub name: String,
    pub tabs: Vec<LayoutTab<P>>,
}

/// A tab of a terminal, or a window of a multiplexer.
#[derive(Clone, Debug, PartialEq)]
pub struct LayoutTab<P> {
    /// The user's own name for the tab. It is empty if the terminal names the tab.
    pub title: String,
    pub panes: Panes<P>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Panes<P> {
    One(P),
    /// Each part comes with its size, which counts only in proportion to the others.
    Split {
        stacked: bool,
        parts: Vec<(u32, Panes<P>)>,
    },
}

/// A pane that is open.
#[derive(Clone, Debug, PartialEq)]
pub struct OpenPane {
    pub tty: Option<Tty>,
    pub folder: PathBuf,
}

/// A pane to open.
#[derive(Clone, Debug, PartialEq)]
pub struct NewPane {
    pub folder: PathBuf,
    /// A program and its arguments. An empty command starts the user's shell.
    pub command: Vec<String>,
}

impl<P> Panes<P> {
    /// Lists the panes from left to right and from top to bottom, as they nest.
    pub fn list(&self) -> Vec<&P> {
        match self {
            Self::One(pane) => vec![pane],
            Self::Split { parts, .. } => parts.iter().flat_map(|(_, part)| part.list()).collect(),
        }
    }

    /// A pane for which `change` gives nothing is left out, and its neighbours take its room.
    pub fn filter_map<Q>(&self, change: &mut impl FnMut(&P) -> Option<Q>) -> Option<Panes<Q>> {
        match self {
            Self::One(pane) => change(pane).map(Panes::One),
            Self::Split { stacked, parts } => {
                let mut parts: Vec<_> =
                    parts.iter().filter_map(|(size, part)| Some((*size, part.filter_map(change)?))).collect();
                match parts.len() {
                    0 | 1 => parts.pop().map(|(_, part)| part),
                    _ => Some(Panes::Split { stacked: *stacked, parts }),
                }
            }
        }
    }
}
