//! Sessions as programs and people see them: a row of JSON, a tile on the board, and the reasons for both.

mod board;
mod explain;
mod incident;
mod row;
mod usage;

pub use board::{Board, Mark, Offer, OfferKind, Slot, Tile, current_board, state_name};
pub(crate) use board::{board, tile};
pub use explain::{EvidenceLine, Explanation, explain};
pub use incident::Incident;
pub(crate) use incident::{cause_key, resumes_alone};
pub use row::{Row, row};
pub use usage::{Account, AccountWindow, current_accounts};
