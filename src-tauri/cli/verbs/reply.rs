use dotbar_engine::{inbox, sessions, tabs};

use super::Context;

/// Give a session its next prompt
#[derive(clap::Args)]
#[command(
    after_help = "It needs `status install --answers`, and the app or `status watch`. It is refused while a request is
open, and follows the turn of an agent that works. An agent may not call it.

Examples:
  status reply pts/3 \"Yes, open the pull request.\""
)]
pub struct Args {
    /// As `status scan` lists it
    tty: String,
    #[arg(allow_hyphen_values = true)]
    text: String,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let (engine, tab) = (&context.engine, tabs::named(&context.engine, &args.tty)?);
    let session = sessions::of_tab(engine, &tab);
    Ok(inbox::reply(engine, tab.owner.process.id, session.facts.session_id(), &args.text)?)
}
