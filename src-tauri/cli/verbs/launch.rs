use std::os::unix::process::CommandExt;
use std::path::PathBuf;

use dotbar_insight::launch::{self, PaneStage, Request};

use super::Context;

/// Start an agent in a pane that `resume`, `new` or `snapshot restore` has opened
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    #[arg(required_unless_present = "agent")]
    reservation: Option<PathBuf>,
    #[arg(long)]
    start: bool,
    #[arg(long)]
    mark: bool,
    /// Run the command with this agent's variables from the config
    #[arg(long = "as", requires = "command")]
    agent: Option<String>,
    #[arg(long)]
    proxy: Option<String>,
    #[arg(last = true)]
    command: Vec<String>,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    if let Some(agent) = args.agent {
        let request = Request { agent, proxy: args.proxy, ..Request::default() };
        let cause = launch::with_settings(&context.engine, &request, &args.command)?.exec();
        anyhow::bail!("cannot run {}: {cause}", args.command[0]);
    }
    let stage = match args {
        Args { mark: true, .. } => PaneStage::Mark,
        Args { start: true, .. } => PaneStage::Start,
        _ => PaneStage::Arrive,
    };
    Ok(launch::run_in_pane(&context.engine, &args.reservation.unwrap_or_default(), stage)?)
}
