use anyhow::{Context as _, ensure};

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
    let session = engine.session(&engine.tab_named(&args.tty)?, "");
    ensure!(session.view().place().is_none(), "{} runs elsewhere, so its ticket is only shown", args.tty);
    let ticket = session.facts.ticket();
    ensure!(!ticket.id.is_empty(), "{} has no ticket; bind one with `status ticket`", args.tty);
    let url =
        engine.config.tickets.link(&ticket.id).context("tickets have no address; set tickets.url in the config")?;
    Ok(dotbar_engine::child::open_url(&url)?)
}
