use dotbar_engine::process::Pid;
use dotbar_engine::tabs;

use super::Context;

/// Write a tab's title again after its agent's own; `status` starts this for itself
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    /// The agent that owns the tab
    pid: Pid,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    tabs::title::keep(&context.engine, &context.engine.owners().own_tab(args.pid)?);
    Ok(())
}
