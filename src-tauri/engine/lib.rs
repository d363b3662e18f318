//! What is each tab's status? See `docs/architecture.md` for the map.

pub mod agents;
pub mod attention;
pub mod child;
pub mod clipboard;
pub mod clock;
pub mod config;
mod context;
pub mod doctor;
pub mod edit;
mod error;
pub mod files;
pub mod git;
pub mod inbox;
pub mod install;
pub mod jsonl;
pub mod manifest;
pub mod owners;
pub mod paths;
pub mod process;
pub mod random;
pub mod secrets;
pub mod sessions;
pub mod socket;
pub mod status;
pub mod store;
pub mod supervisor;
mod swap;
pub mod tabs;
pub mod terminal_status;
pub mod terminals;
pub mod text;
pub mod tint;
pub mod views;

pub use context::Engine;
pub use error::{Doing, Error, ErrorKind, Result};

impl Engine {
    /// Loading stands above all layers, so that it can hand the lower ones a mirror from the edge.
    pub fn load() -> Result<Self> {
        let home = paths::home()?;
        let manifest = manifest::Manifest::read(&home);
        let mut engine = Self::with(paths::Paths::resolve(home, &manifest), manifest);
        engine.mirror = terminal_status::mirror(&engine);
        Ok(engine)
    }
}

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), cases: 512, failure_persistence: None, ..Config::default() }
}
