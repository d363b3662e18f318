use anyhow::{Result, ensure};
use dotbar_engine::attention::{self, Continuing};
use dotbar_engine::views::{self, Board, Incident};
use dotbar_engine::{clock, text};
use serde_json::{Value, json};

use super::Context;
use crate::output::{say, say_json};

/// List the limits and outages that have stopped several sessions, or continue those
#[derive(clap::Args)]
#[command(
    after_help = "Continuing needs `status install --answers`, and the app or `status watch`. An agent may not ask for it.

Examples:
  status incidents
  status incidents --continue-at-reset
  status incidents --cancel"
)]
pub struct Args {
    /// Tell the sessions to go on, a few at a time
    #[arg(long = "continue", group = "action")]
    now: bool,
    /// The same once the limit has reset
    #[arg(long, group = "action")]
    continue_at_reset: bool,
    /// Tell no more of them
    #[arg(long, group = "action")]
    cancel: bool,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

fn describe(incident: &Incident) -> String {
    let first_ms = incident.continues_at.as_deref().and_then(clock::parse_iso);
    let planned =
        first_ms.map(|ms| format!("{} to continue from {}", incident.planned, clock::time_ahead(ms, clock::now().ms)));
    let alone =
        (incident.resuming_alone > 0).then(|| format!("{} will resume without a prompt", incident.resuming_alone));
    let [planned, alone, failure] = [planned, alone, incident.failure.clone()].map(Option::unwrap_or_default);
    text::dotted(&[&incident.row.name, &incident.row.reason, &planned, &alone, &failure])
}

fn as_json(board: &Board, incident: &Incident) -> Value {
    let members = board.tiles.iter().filter(|tile| incident.members.contains(&tile.key));
    json!({
        "title": incident.row.name, "ttys": members.map(|tile| &tile.tty).collect::<Vec<_>>(), "resets_at": incident.row.resets_at,
        "planned": incident.planned, "continues_at": incident.continues_at, "failure": incident.failure,
    })
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let (engine, mut board) = (&context.engine, views::current_board(&context.engine));
    let choices =
        [(args.now, Continuing::Now), (args.continue_at_reset, Continuing::AtReset), (args.cancel, Continuing::Cancel)];
    if let Some((_, how)) = choices.into_iter().find(|(is_asked, _)| *is_asked) {
        ensure!(
            how == Continuing::Cancel || !board.incidents.is_empty(),
            "no limit or outage has stopped several sessions"
        );
        // One incident that cannot be continued holds up no other.
        let planned: Vec<_> =
            board.incidents.iter().map(|incident| attention::plan_continuing(engine, incident, how)).collect();
        planned.into_iter().try_for_each(|outcome| outcome.map(drop))?;
        board = views::current_board(engine);
    }
    match &board.incidents[..] {
        all if args.json => say_json(&all.iter().map(|incident| as_json(&board, incident)).collect::<Vec<_>>()),
        [] => say("No limit or outage has stopped several sessions"),
        all => all.iter().map(describe).try_for_each(say),
    }
}
