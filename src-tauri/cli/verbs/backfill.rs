use dotbar_engine::terminal_status::{self, Heartbeat};

use super::Context;
use crate::output::{say, say_json};

/// Repaint every live tab, and make one with no status green
#[derive(clap::Args)]
#[command(after_help = "The app and `status watch` repaint on a timer, but make a tab green only under the
terminal-status profile.

Examples:
  status backfill --quiet")]
pub struct Args {
    /// Print no summary
    #[arg(long)]
    quiet: bool,
    /// Print the heartbeat as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let heartbeat @ Heartbeat { painted, floored, skipped, .. } = terminal_status::backfill(&context.engine);
    match args {
        Args { json: true, .. } => say_json(&heartbeat.to_json()),
        Args { quiet: true, .. } => Ok(()),
        _ => say(format!("backfill: repainted {painted}, floored {floored}, skipped {skipped}")),
    }
}
