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
    let tab = context.engine.own_tab()?;
    args.common.confirm(context, &tab, &context.engine.repaint(&tab, context.at)?)
}
