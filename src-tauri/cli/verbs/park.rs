use dotbar_engine::attention::{self, Action};
use dotbar_engine::tabs;

use super::Context;

/// Set a session aside until your next prompt there
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status park pts/3")]
pub struct Args {
    /// As `status scan` lists it
    tty: String,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    Ok(attention::act(&context.engine, &tabs::named(&context.engine, &args.tty)?, &Action::Park)?)
}
