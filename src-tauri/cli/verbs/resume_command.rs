use dotbar_engine::clipboard;

use super::Context;
use crate::output::{say, say_json};

/// Print or copy the command that resumes a session
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status resume-command pts/3 --copy")]
pub struct Args {
    /// As `status scan` lists it
    tty: String,
    /// Also put it on the clipboard
    #[arg(long)]
    copy: bool,
    /// Print it as a JSON string
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let command = context.engine.session(&context.engine.tab_named(&args.tty)?, "").view().resume_command()?;
    if args.copy {
        clipboard::copy(&command)?;
    }
    if args.json { say_json(&command) } else { say(command) }
}
