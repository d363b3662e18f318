//! Sessions as programs and people see them: a row of JSON, a tile on the board, and the reasons for both.

mod board;
mod explain;
mod row;
mod usage;

pub use board::{Board, Mark, Offer, OfferKind, Tile, board, current_board, state_name};
pub use explain::{EvidenceLine, Explanation, explain};
pub use row::{Row, row};
pub use usage::{Account, AccountWindow, current_accounts};
