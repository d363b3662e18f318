use anyhow::Result;
use dotbar_engine::Engine;
use dotbar_pages::toolbelt;

use super::Context;
use crate::output::{say, warn};

/// Show the session in front beside the terminal, or in a browser
#[derive(clap::Args)]
#[command(after_help = "The app or `status watch` serves the page, on loopback. Its address holds a secret.

Examples:
  status toolbelt          turns it on, and puts it in iTerm2's Toolbelt
  status toolbelt --print  prints the address, for a browser or an editor")]
pub struct Args {
    /// Print the page's address, and change nothing
    #[arg(long)]
    print: bool,
    /// Stop serving the page, and forget its address
    #[arg(long, conflicts_with = "print")]
    off: bool,
}

pub fn run(Args { print, off }: Args, context: &Context) -> Result<()> {
    if off {
        return toolbelt::turn_off(&context.engine);
    }
    let directions = if print { None } else { toolbelt::turn_on(&context.engine)? };
    let (url, is_served) = toolbelt::find(&Engine::load()?)?;
    if !is_served {
        warn("nothing serves the page yet; start the app or `status watch`");
    }
    say(directions.unwrap_or(&url))
}
