//! The newest board, in which the key that a page or a menu names is looked up.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use dotbar_engine::owners::Tab;
use dotbar_engine::supervisor::Interest;
use dotbar_engine::views::{Board, Incident, Tile};
use dotbar_engine::{Engine, paths, tabs};
use parking_lot::Mutex;

#[derive(Default)]
pub struct LiveBoard {
    /// This is `None` until the supervisor's first pass is done.
    pub latest: Mutex<Option<Board>>,
    pub interest: Arc<Interest>,
}

impl LiveBoard {
    pub fn tile(&self, key: &str) -> Result<Arc<Tile>> {
        let latest = self.latest.lock();
        let tile = latest.iter().flat_map(|board| &board.tiles).find(|tile| tile.key == key);
        tile.cloned().context("that session has ended")
    }

    pub fn incident(&self, key: &str) -> Result<Incident> {
        let latest = self.latest.lock();
        let incident = latest.iter().flat_map(|board| &board.incidents).find(|incident| incident.row.key == key);
        incident.cloned().context("that incident is over")
    }

    /// A cause that has stopped only one session has that session's row.
    pub fn row_key(&self, key: String) -> String {
        let latest = self.latest.lock();
        let row = latest.iter().flat_map(Board::rows).find(|row| row.cause.as_ref() == Some(&key));
        row.map_or(key, |row| row.key.clone())
    }

    /// The engine's messages serve a terminal, where a tty is what the user types. A page has names.
    pub fn with_names(&self, message: &str) -> String {
        let mut message = message.to_owned();
        if let Some(home) = paths::home().ok().filter(|home| home.parent().is_some()) {
            message = message.replace(&format!("{}/", home.display()), "~/");
        }
        let latest = self.latest.lock();
        let name_of = |word: &str| {
            let tty = word.trim_end_matches(|letter: char| letter.is_ascii_punctuation());
            let tile = latest.as_ref()?.tiles.iter().find(|tile| tile.tty.as_deref() == Some(tty))?;
            Some(format!("“{}”{}", tile.name, &word[tty.len()..]))
        };
        // A command in the message still needs the tty.
        let reword = |(index, part): (usize, &str)| match index % 2 {
            0 => part.split(' ').map(|word| name_of(word).unwrap_or(word.to_owned())).collect::<Vec<_>>().join(" "),
            _ => part.to_owned(),
        };
        message.split('`').enumerate().map(reword).collect::<Vec<_>>().join("`")
    }

    pub fn tab(&self, engine: &Engine, key: &str) -> Result<Tab> {
        ensure!(self.tile(key)?.tty.is_some(), "this session has no tab");
        Ok(tabs::with_key(engine, key)?)
    }
}
