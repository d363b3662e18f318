use std::os::fd::AsFd;

use dotbar_engine::files::Lock;
use dotbar_engine::tint;

use super::Context;

/// Set the colours that need a terminal's server; `status` starts this for itself
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    /// The terminal, as JSON
    terminal: String,
    #[arg(long)]
    heal: bool,
}

/// Standard input is this worker's place in the server's queue.
pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let place = Lock::held_on(std::io::stdin().as_fd().try_clone_to_owned()?.into());
    tint::work(&context.engine.store, &serde_json::from_str(&args.terminal)?, Some(place), args.heal);
    Ok(())
}
