use dotbar_engine::attention::Action;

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
    context.act(&args.tty, Action::Park)
}
