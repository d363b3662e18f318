use dotbar_engine::attention;
use dotbar_engine::process::Tty;
use dotbar_engine::text::printable;

use super::Context;
use crate::output::{say, say_json};

/// Jump to whoever needs you most; again, to the next
#[derive(clap::Args)]
#[command(
    after_help = "The order is by urgency, the longest wait first, then finished sessions that you have not seen.

Examples:
  status next
  status next --dry-run --json  the row, or null when nobody waits"
)]
pub struct Args {
    /// Say who is next, without jumping or moving on
    #[arg(long)]
    dry_run: bool,
    /// Print the row as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let (row, jump) = attention::next(&context.engine, args.dry_run)?.unzip();
    jump.map_or(Ok(()), |jump| jump.map(super::focus::report))?;
    match row {
        _ if args.json => say_json(&row),
        Some(row) => say(printable(&format!("{} {}", row.tty.as_ref().map_or("", Tty::as_str), row.label))),
        None => say("Nobody needs you."),
    }
}
