use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use dotbar_engine::Engine;
use dotbar_engine::install::program;

use super::Context;

/// Colour the tabs of tmux and kitty servers; `status` starts this for itself
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    /// The servers, as JSON
    servers: String,
    #[arg(long)]
    heal: bool,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    context.engine.tint_all(&serde_json::from_str::<Vec<_>>(&args.servers)?, args.heal);
    Ok(())
}

/// Leaves the colours that need a server to a process of their own. It shares no pipe and no process
/// group with us, so the agent has nothing to wait for.
pub fn start(engine: &Engine, heal: bool) {
    let servers = engine.take_untinted();
    if servers.is_empty() {
        return;
    }
    let spawn = || -> anyhow::Result<_> {
        let mut command = Command::new(program::running()?);
        command.arg("tint").arg(serde_json::to_string(&servers)?).args(heal.then_some("--heal"));
        Ok(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn()?)
    };
    if let Err(error) = spawn() {
        engine.store.log(&format!("cannot start `status tint`: {error}"));
    }
}
