use dotbar_engine::tabs;

use super::Context;

/// Write a tab's title again after its agent's own; `status` starts this for itself
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    tty: String,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    tabs::title::keep(&context.engine, &tabs::named(&context.engine, &args.tty)?);
    Ok(())
}
