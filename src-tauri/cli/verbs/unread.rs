use dotbar_engine::attention::Action;

use super::Context;

/// Put a finished session back in the queue
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status unread pts/3
  status unread pts/3 --off")]
pub struct Args {
    /// As `status scan` lists it
    tty: String,
    /// Mark it seen instead, as also one that a restore has queued
    #[arg(long)]
    off: bool,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    context.act(&args.tty, if args.off { Action::Seen } else { Action::Unread })
}
