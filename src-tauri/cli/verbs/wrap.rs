use std::ffi::OsString;
use std::io::{self, IsTerminal};

use anyhow::Result;
use dotbar_bridge::wrap::{self, Callbacks};
use dotbar_engine::text;

use super::Context;
use crate::output::{say, warn};

/// Run a command, and show the agent in its container or on its remote host in this tab
#[derive(clap::Args)]
#[command(
    after_help = "The terminal, signals and exit code are the command's own. The far side needs `status setup` once.

Examples:
  status wrap -- docker exec -it box bash
  status wrap -- ssh build-box
  status wrap --print -- podman run -it image   shows what is added"
)]
pub struct Args {
    /// Show the command as it would run, with placeholders for the secrets
    #[arg(long)]
    pub print: bool,
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    words: Vec<OsString>,
}

/// Only `--print` gets here.
pub fn run(args: Args, _context: &Context) -> Result<()> {
    say(wrap::print(&args.words)?)
}

/// This needs no engine, so that the command runs even where none can be loaded.
pub fn launch(args: &Args) -> ! {
    wrap::run(&args.words, Callbacks { note, complain })
}

fn complain(message: &str) {
    warn(&text::printable(message));
}

/// A script's stderr stays the command's own.
fn note(message: &str) {
    if io::stderr().is_terminal() {
        complain(message);
    }
}
