use dotbar_engine::terminals::Jump;
use dotbar_engine::{attention, tabs};

use super::Context;

/// Bring a tab to the front
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status focus pts/3
  status focus ttys012")]
pub struct Args {
    /// As `status scan` lists it
    tty: String,
}

pub fn report(jump: Jump) {
    if let Jump::Partial(why) = jump {
        crate::output::warn(&why);
    }
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    Ok(attention::jump(&context.engine, &tabs::named(&context.engine, &args.tty)?).map(report)?)
}
