//! What can be done to a tab. Every change goes through `commit.rs`.

mod commit;
mod daemon;
mod declare;
mod find;
mod guard;
mod hook;
mod look;
mod release;
pub mod remote;
pub mod title;

pub(crate) use commit::{LockedTab, observe};
pub use commit::{Timeouts, Write};
pub use daemon::acknowledge_tabless;
pub use declare::{DeclareRequest, Set, declare, repaint};
pub use find::{named, own, with_key};
pub use guard::{Guard, declarable};
pub use hook::hook;
pub(crate) use look::title_look;
pub(crate) use release::{release_all, release_if_vacant};
