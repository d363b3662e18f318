use dotbar_engine::{terminal_status, text};
use serde_json::json;

use super::{Common, Context, for_each_tab};
use crate::output::{say, say_json};

/// Show each agent's uptime in its tab's title
#[derive(clap::Args)]
#[command(after_help = "The uptime stays until the tab is next painted.

Examples:
  status headers")]
pub struct Args {
    #[command(flatten)]
    common: Common,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let mut titles = Vec::new();
    let outcome = for_each_tab(&context.engine.owners().tabs(), |tab| {
        let title = text::printable(&terminal_status::header(&context.engine, tab)?);
        titles.push(json!({"tty": tab.tty, "title": title}));
        if args.common.quiet || args.common.json { Ok(()) } else { say(format!("{} {title}", tab.tty)) }
    });
    if args.common.json {
        say_json(&titles)?;
    }
    outcome
}
