use anyhow::{Context as _, ensure};
use dotbar_engine::{sessions, tabs};

use super::Context;

/// Open a session's ticket in the browser
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status open-ticket pts/3")]
pub struct Args {
    /// As `status scan` lists it
    tty: String,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let engine = &context.engine;
    let session = sessions::of_tab(engine, &tabs::named(engine, &args.tty)?);
    ensure!(session.remote_place().is_none(), "{} runs elsewhere, so its ticket is only shown", args.tty);
    let ticket = session.facts.ticket();
    ensure!(!ticket.id.is_empty(), "{} has no ticket; bind one with `status ticket`", args.tty);
    let url =
        engine.config.tickets.link(&ticket.id).context("tickets have no address; set tickets.url in the config")?;
    Ok(dotbar_engine::child::open_url(&url)?)
}
