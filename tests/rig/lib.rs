//! Real ptys, tmux servers and stand-in agents, under a scratch HOME and a clean environment.
//!
//! Dotbar ignores every agent whose HOME is not its own, so nothing here can reach a real one.

mod answering;
pub mod events;
mod job;
mod pty;
mod sandbox;
pub mod servers;
mod stand_in;
mod tmux;

use std::fmt::Debug;
use std::time::{Duration, Instant};

pub use answering::Asking;
pub use job::{Job, Outcome};
pub use pty::{Effect, ITERM, Tab};
pub use sandbox::{Sandbox, Started, built, find_program, use_build};
pub use stand_in::{SOCKET_VARIABLE, StandIn};
pub use tmux::Tmux;

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(45);

/// Asks until the probe has an answer, or returns `None` when `PATIENCE` has run out.
pub fn poll<T>(mut probe: impl FnMut() -> Option<T>) -> Option<T> {
    let began = Instant::now();
    loop {
        match probe() {
            None if began.elapsed() < PATIENCE => std::thread::sleep(Duration::from_millis(15)),
            found => return found,
        }
    }
}

#[track_caller]
pub fn wait_for<T>(what: &str, probe: impl FnMut() -> Option<T>) -> T {
    let Some(found) = poll(probe) else { panic!("timed out waiting for {what}") };
    found
}

#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    wait_for(what, || condition().then_some(()));
}

#[track_caller]
pub fn wait_eq<T: PartialEq<W> + Debug, W: Debug>(mut probe: impl FnMut() -> T, wanted: W) {
    if poll(|| (probe() == wanted).then_some(())).is_none() {
        panic!("timed out waiting for {wanted:?}; it is {:?}", probe());
    }
}
