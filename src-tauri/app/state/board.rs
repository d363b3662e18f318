//! The newest board, in which the key that a page or a menu names is looked up.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use dotbar_engine::owners::Tab;
use dotbar_engine::supervisor::Interest;
use dotbar_engine::views::{Board, Tile};
use dotbar_engine::{Engine, tabs};
use parking_lot::Mutex;

#[derive(Default)]
pub struct LiveBoard {
    /// This is `None` until the supervisor's first pass is done.
    pub latest: Mutex<Option<Board>>,
    pub interest: Arc<Interest>,
}

impl LiveBoard {
    pub fn tile(&self, key: &str) -> Result<Tile> {
        let latest = self.latest.lock();
        let tile = latest.iter().flat_map(|board| &board.tiles).find(|tile| tile.key == key);
        tile.cloned().context("that session has ended")
    }

    pub fn tab(&self, engine: &Engine, key: &str) -> Result<Tab> {
        ensure!(self.tile(key)?.tty.is_some(), "this session has no tab");
        Ok(tabs::with_key(engine, key)?)
    }
}
