use dotbar_engine::tabs;

use super::{Common, Context};

/// Print this tab's row, as JSON
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status status | jq -r .color")]
pub struct Args {
    #[command(flatten)]
    common: Common,
}

pub fn run(_args: Args, context: &Context) -> anyhow::Result<()> {
    context.say_row(&tabs::own(&context.engine)?)
}
