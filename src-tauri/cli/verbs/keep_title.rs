use dotbar_engine::{supervisor, tabs};

use super::Context;

/// Write a tab's title again after its agent's own; `status` starts this for itself
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    tty: String,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    supervisor::keep_title(&context.engine, &tabs::named(&context.engine, &args.tty)?);
    Ok(())
}
