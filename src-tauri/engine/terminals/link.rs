//! A connection to a terminal's own API, which shows Dotbar's page beside the panes and tells when the focus moves.

use std::path::Path;

use super::{KINDS, macos};
use crate::Result;

pub trait Link {
    /// The terminal remembers the address, and loads it again now. With `reveal` it also ticks the page in its menu.
    fn show_page(&mut self, url: &str, reveal: bool) -> Result<()>;

    /// Calls `on_move` whenever the focus may have moved, until the connection ends or `goes_on` says no. Meanwhile
    /// this process knows what is in front without asking.
    fn follow_focus(&mut self, on_move: &dyn Fn(), goes_on: &dyn Fn() -> bool) -> Result<()>;
}

#[derive(Clone, Copy)]
pub struct Toolbelt {
    /// It takes the user's home. It fails as `NotListening`, and at no cost, while the API is off.
    pub connect: fn(&Path) -> Result<Box<dyn Link>>,
    /// A sentence on where the page is once it has been shown.
    pub directions: &'static str,
}

/// There is none on a system where no such terminal runs.
pub fn toolbelt() -> Option<Toolbelt> {
    KINDS.iter().find_map(|kind| kind.toolbelt).filter(|_| macos::can_script())
}
