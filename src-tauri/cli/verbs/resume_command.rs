use dotbar_engine::{clipboard, sessions, tabs};
use dotbar_insight::launch;

use super::Context;
use crate::output::{say, say_json};

/// Print or copy the command that resumes a session
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status resume-command pts/3 --copy")]
pub struct Args {
    /// As `status scan` lists it
    tty: String,
    /// Also put it on the clipboard, with pbcopy, wl-copy, xclip or xsel
    #[arg(long)]
    copy: bool,
    /// Print it as a JSON string
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let engine = &context.engine;
    let command = launch::resume_line(engine, &sessions::of_tab(engine, &tabs::named(engine, &args.tty)?))?;
    if args.copy {
        clipboard::copy(&command)?;
    }
    if args.json { say_json(&command) } else { say(command) }
}
