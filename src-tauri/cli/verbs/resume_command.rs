use std::process::Command;
use std::time::Duration;

use anyhow::Context as _;
use dotbar_engine::child;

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
        let wayland = std::env::var_os("WAYLAND_DISPLAY").map(|_| ("wl-copy", &[][..]));
        let mut copiers = wayland.into_iter().chain([
            ("pbcopy", &[][..]),
            ("xclip", &["-selection", "clipboard"]),
            ("xsel", &["-ib"]),
        ]);
        let (program, flags) = copiers
            .find_map(|(name, flags)| Some((child::find(name).ok()?, flags)))
            .context("cannot copy; install wl-copy, xclip or xsel")?;
        child::run_with_input(Command::new(program).args(flags), &command, Duration::from_secs(3))?;
    }
    if args.json { say_json(&command) } else { say(command) }
}
