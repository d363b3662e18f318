use dotbar_engine::tabs::{self, Timeouts};
use dotbar_engine::terminal_status;

use super::{Common, Context};

/// Repaint this tab, or make it green if it has no status
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status start --boot --quiet  in a session-start hook")]
pub struct Args {
    #[command(flatten)]
    common: Common,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let tab = tabs::own(&context.engine)?;
    let (_, record) = terminal_status::start(&context.engine, &tab, context.at, Timeouts::own_tab())?;
    args.common.confirm(context, &tab, &record)
}
