use dotbar_engine::store::Owner;
use dotbar_engine::{sessions, tabs};

use super::{Common, Context};
use crate::output::say_json;

/// Print the agent that owns this tab, as JSON
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status current
  status current --paintable  exits 1 where `status set` would be refused")]
pub struct Args {
    /// Also apply the guard against subagents
    #[arg(long)]
    paintable: bool,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let tab = if args.paintable { context.target("", &args.common)?.0 } else { tabs::own(&context.engine)? };
    // The owner comes from the record, so that every caller gets the same words whatever its time zone.
    say_json(&sessions::of_tab(&context.engine, &tab).record.map_or_else(|| Owner::of(&tab), |record| record.owner))
}
