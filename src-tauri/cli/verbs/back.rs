use dotbar_engine::attention;

use super::Context;

/// Go back to where you were before the latest jump
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status next
  status back")]
pub struct Args {}

pub fn run(_: Args, context: &Context) -> anyhow::Result<()> {
    Ok(attention::back(&context.engine).map(super::focus::report)?)
}
