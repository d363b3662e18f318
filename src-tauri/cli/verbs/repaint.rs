use dotbar_engine::tabs;

use super::{Common, Context};

/// Paint this tab again from its record
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status repaint  after another program overwrote the title")]
pub struct Args {
    #[command(flatten)]
    common: Common,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let tab = tabs::own(&context.engine)?;
    args.common.confirm(context, &tab, &tabs::repaint(&context.engine, &tab, context.at)?)
}
