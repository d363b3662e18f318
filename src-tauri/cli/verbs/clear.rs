use dotbar_engine::tabs::{DeclareRequest, Set};

use super::{Common, Context};

/// Take the colour and the title off this tab
#[derive(clap::Args)]
#[command(after_help = "The tab stays blank until `status set` or your next prompt. A dialog still shows.

Examples:
  status clear
  status clear --tty pts/3")]
pub struct Args {
    /// Clear that tab, not this one
    #[arg(long, default_value = "", hide_default_value = true)]
    pub(super) tty: String,
    #[command(flatten)]
    pub(super) common: Common,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    context.declare(&context.target(&args.tty, &args.common)?, &DeclareRequest::Set(Set::default()), &args.common)
}
