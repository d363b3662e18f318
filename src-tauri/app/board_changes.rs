//! Pages are sent only the tiles that have changed. `ui/board.js` is the other end.

use std::sync::Arc;

use dotbar_engine::views::{Board, Tile};
use parking_lot::Mutex;
use serde::Serialize;

/// The board that the pages have, with the number of changes that led to it.
#[derive(Default)]
pub struct SentBoard(pub Mutex<(u32, Option<Board>)>);

#[derive(Clone, Serialize, ts_rs::TS)]
pub struct BoardChange {
    number: u32,
    /// The tiles at these places of the last board go. Then the others come at theirs. Both lists ascend.
    removed: Vec<usize>,
    added: Vec<(usize, Arc<Tile>)>,
    /// The new board without its tiles.
    rest: Board,
}

impl SentBoard {
    pub fn replace(&self, mut board: Board) -> BoardChange {
        let (number, sent) = &mut *self.0.lock();
        let before = sent.replace(board.clone()).unwrap_or_default().tiles;
        let (mut old, mut removed, mut added) = (before.iter().enumerate().peekable(), Vec::new(), Vec::new());
        for (place, tile) in std::mem::take(&mut board.tiles).into_iter().enumerate() {
            while let Some((gone, _)) = old.next_if(|(_, was)| **was != tile && was.order() <= tile.order()) {
                removed.push(gone);
            }
            if old.next_if(|(_, was)| **was == tile).is_none() {
                added.push((place, tile));
            }
        }
        removed.extend(old.map(|(gone, _)| gone));
        *number += 1;
        BoardChange { number: *number, removed, added, rest: board }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_holds_just_what_turns_one_board_into_the_next() {
        // A letter's place in the alphabet is its urgency, and its case is its state.
        let tile = |key: char| Tile { key: key.into(), urgency: (key as u8 | 32, 0), ..Tile::default() }.into();
        let (sent, mut page) = (SentBoard::default(), String::new());
        for (keys, count) in [("bdf", 3), ("bDf", 1), ("abDf", 1), ("acDg", 2), ("acDg", 0), ("g", 0), ("", 0)] {
            let change = sent.replace(Board { tiles: keys.chars().map(tile).collect(), ..Board::default() });
            change.removed.iter().rev().for_each(|&place| _ = page.remove(place));
            change.added.iter().for_each(|(place, tile)| page.insert_str(*place, &tile.key));
            assert_eq!((page.as_str(), change.added.len()), (keys, count));
        }
    }
}
