use dotbar_engine::inbox;

use super::Context;

/// Pass answers and replies on to the agent's extension that started this
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    /// Read no confirmations, and run until the parent ends
    #[arg(long)]
    no_input: bool,
    /// Only pass on the confirmations that are on standard input
    #[arg(long, conflicts_with = "no_input")]
    confirm: bool,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    if args.confirm {
        inbox::confirm(&context.engine);
        return Ok(());
    }
    Ok(inbox::listen(&context.engine, !args.no_input)?)
}
