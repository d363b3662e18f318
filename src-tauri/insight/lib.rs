//! What is around a session? See `docs/architecture.md` for the map.

pub mod agentbelt;
pub mod card;
mod escapes;
pub mod feed;
pub mod git;
pub mod history;
pub mod launch;
pub mod net;
mod numbers;
mod parallel;
pub mod snapshots;

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), cases: 512, failure_persistence: None, ..Config::default() }
}
