use std::time::Duration;

use dotbar_engine::attention::{Action, parse_duration};

use super::Context;

/// Take a session out of the queue and the count for a while
#[derive(clap::Args)]
#[command(after_help = "It comes back when the time is up, or sooner if its reason changes.

Examples:
  status snooze pts/3 20m
  status snooze pts/3 off")]
pub struct Args {
    /// As `status scan` lists it
    tty: String,
    /// Such as 90s, 20m or 1h30m; `off` wakes it
    #[arg(value_parser = parse_duration)]
    duration: Duration,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    context.act(&args.tty, Action::Snooze(args.duration.as_secs() as u32))
}
