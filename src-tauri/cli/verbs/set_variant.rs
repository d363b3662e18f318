use dotbar_engine::status::Variant;
use dotbar_engine::tabs::DeclareRequest;

use super::{Common, Context, one_of};

/// Change only the stop mark or the shade of green
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status set-variant stopped --if-blocked
  status set-variant                       takes the mark or the shade away")]
pub struct Args {
    #[arg(value_parser = one_of(&Variant::ALL, Variant::name))]
    variant: Option<Variant>,
    /// Do nothing unless the tab is declared yellow, purple or orange
    #[arg(long)]
    if_blocked: bool,
    /// Change that tab, not this one
    #[arg(long, default_value = "", hide_default_value = true)]
    pub(super) tty: String,
    #[command(flatten)]
    pub(super) common: Common,
}

impl Args {
    pub(super) fn request(&self) -> DeclareRequest {
        DeclareRequest::Variant { variant: self.variant.unwrap_or_default(), if_blocked: self.if_blocked }
    }
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    context.declare(&context.target(&args.tty, &args.common)?, &args.request(), &args.common)
}
