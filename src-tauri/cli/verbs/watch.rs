use dotbar_engine::supervisor::{SupervisorKind, supervise};
use dotbar_engine::terminals::macos;
use dotbar_pages::state::Shared;
use dotbar_pages::toolbelt;
use tokio::signal::unix::{SignalKind, signal};

use super::Context;
use crate::output::{say_json, warn};

/// Keep the tabs true without the app, until interrupted
#[derive(clap::Args)]
#[command(after_help = "It sees what hooks cannot: approvals, Esc and exits. It also autosaves the desk and hosts
the broker and the Toolbelt. If the app or another `status watch` is doing that already, this one waits to take over.

Examples:
  status watch
  status watch --json  also prints each row, and again whenever it changes")]
pub struct Args {
    /// Print a row on a line for each change; the last of a session has "live": false
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    if !context.engine.manifest.connections.is_empty()
        && let Err(error) = dotbar_engine::install::program::refresh(&context.engine.paths)
    {
        warn(&error.to_string());
    }
    // A reader that stalls must not stall the painting, so a thread does the printing.
    // A channel takes all its room at once, so this one holds only pointers.
    let (lines, to_print) = std::sync::mpsc::sync_channel(if args.json { 65_536 } else { 0 });
    let (stopped_printing, is_unread) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || stopped_printing.send(to_print.into_iter().try_for_each(|row| say_json(&row))));
    dotbar_bridge::broker::host(super::broker::remote_request);
    if macos::can_script() {
        macos::ask_through(macos::Resident::default());
    }
    let mut toolbelt = toolbelt::Host::default();
    let shared = Shared::start(|status| status.problem.iter().for_each(|problem| warn(problem)));
    // Each further thread that came to run a pass would keep a heap of its own.
    tokio::runtime::Builder::new_current_thread().max_blocking_threads(1).enable_all().build()?.block_on(async {
        let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        let publish = |update: dotbar_engine::supervisor::Update| {
            shared.see(&update);
            toolbelt.see(&shared, &update.engine);
            update.changed.into_iter().filter(|_| args.json).for_each(|row| drop(lines.try_send(Box::new(row))))
        };
        tokio::select! {
            stopped = supervise(SupervisorKind::Watch, shared.board.interest.clone(), publish) => Ok(stopped?),
            printed = is_unread => printed?,
            _ = interrupt.recv() => Ok(()),
            _ = terminate.recv() => Ok(()),
        }
    })
}
