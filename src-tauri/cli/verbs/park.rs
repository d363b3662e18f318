use dotbar_engine::attention::Action;

use super::Context;

/// Set a session aside until you next answer or prompt it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status park pts/3
  status park pts/3 --off")]
pub struct Args {
    /// As `status scan` lists it
    tty: String,
    /// Bring it back as it was
    #[arg(long)]
    off: bool,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    context.act(&args.tty, if args.off { Action::Unpark } else { Action::Park })
}
