//! What is each tab's status? See `docs/architecture.md` for the map.

pub mod agents;
pub mod attention;
pub mod child;
pub mod clipboard;
pub mod clock;
pub mod config;
pub mod doctor;
pub mod edit;
mod error;
pub mod files;
pub mod git;
pub mod install;
pub mod jsonl;
pub mod manifest;
pub mod owners;
pub mod paths;
pub mod process;
pub mod secrets;
pub mod status;
pub mod store;
pub mod supervisor;
mod swap;
pub mod tabs;
pub mod terminal_status;
pub mod terminals;
pub mod text;
pub mod tickets;

pub use error::{Doing, Error, ErrorKind, Result};
pub use tabs::Engine;

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), cases: 512, failure_persistence: None, ..Config::default() }
}
