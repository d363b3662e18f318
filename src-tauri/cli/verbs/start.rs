use dotbar_engine::tabs::Timeouts;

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
    let tab = context.engine.own_tab()?;
    let (_, record) = context.engine.start(&tab, context.at, Timeouts::own_tab())?;
    args.common.confirm(context, &tab, &record)
}
