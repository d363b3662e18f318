use dotbar_engine::attention::Action;

use super::Context;

/// Give a session a name of your own
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status rename pts/3 \"billing bug\"
  status rename pts/3                gives it its own name back")]
pub struct Args {
    /// As `status scan` lists it
    tty: String,
    #[arg(allow_hyphen_values = true)]
    name: Option<String>,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    context.act(&args.tty, Action::Rename(args.name.unwrap_or_default()))
}
