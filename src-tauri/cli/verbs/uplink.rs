use dotbar_bridge::uplink;

use super::Context;

/// Tell the hosts of `status wrap` about the agents here; `status` starts this for itself
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    #[arg(long)]
    serve: bool,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let outcome = if args.serve { uplink::serve() } else { uplink::greet(&context.engine) };
    Ok(outcome.inspect_err(|error| context.engine.store.log(&format!("uplink: {error}")))?)
}
