use dotbar_engine::supervisor::{Host, supervise};

use super::Context;

/// Keep the tabs true without the app, until interrupted
#[derive(clap::Args)]
#[command(after_help = "It sees what hooks cannot: approvals, Esc and exits. If the app or another `status watch` is
doing that already, this one waits to take over.

Examples:
  status watch")]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        tokio::select! {
            stopped = supervise(Host::Watch, |_| {}) => Ok(stopped?),
            _ = interrupt.recv() => Ok(()),
            _ = terminate.recv() => Ok(()),
        }
    })
}
