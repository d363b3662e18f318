//! The page's types are generated from the engine's. `make types` writes them.

use dotbar_engine::attention::Action;
use dotbar_engine::doctor::{Check, Level};
use dotbar_engine::install::{Options, Preview, PreviewedFile};
use dotbar_engine::status::Group;
use dotbar_engine::tabs::{Board, Mark, Offer, OfferKind, Tile};
use dotbar_insight::history::{Exchange, Past};
use dotbar_insight::snapshots::{LastDesk, Outcome, Plan, PlannedPane, Standing, Summary};
use dotbar_insight::{feed, git, net};
use ts_rs::{Config, TS};

#[test]
fn the_pages_types_are_current() {
    let declarations = [
        Board::decl,
        Tile::decl,
        Offer::decl,
        OfferKind::decl,
        Action::decl,
        Check::decl,
        Level::decl,
        Group::decl,
        Mark::decl,
        Options::decl,
        Preview::decl,
        PreviewedFile::decl,
        Past::decl,
        Exchange::decl,
        Summary::decl,
        Plan::decl,
        PlannedPane::decl,
        Outcome::decl,
        Standing::decl,
        LastDesk::decl,
        feed::Call::decl,
        feed::CallKind::decl,
        feed::CallResult::decl,
        feed::CallDetail::decl,
        git::Repository::decl,
        git::Commit::decl,
        git::LineCounts::decl,
        git::Distance::decl,
        git::FileChange::decl,
        git::Worktree::decl,
        git::Pulls::decl,
        git::Pull::decl,
        git::RepoCheckResult::decl,
        net::Route::decl,
        net::Probe::decl,
        net::ProbeState::decl,
        net::ServerHealth::decl,
        net::ServerState::decl,
        net::RouterHealth::decl,
        net::Tunnel::decl,
        net::RouteGroup::decl,
        net::AgentRoute::decl,
    ];
    let body: String =
        declarations.iter().map(|declare| format!("\nexport {}\n", declare(&Config::default()))).collect();
    let generated: String = format!("// Generated from the engine by `make types`.\n{body}")
        .lines()
        .map(|line| line.trim_end().to_owned() + "\n")
        .collect();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/ui/types.d.ts");
    if std::env::var("UPDATE_TYPES").is_ok_and(|value| value == "1") {
        std::fs::write(path, &generated).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == generated, "ui/types.d.ts is stale; run `make types`");
}
