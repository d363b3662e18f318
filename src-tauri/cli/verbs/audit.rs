use dotbar_engine::terminal_status;
use dotbar_engine::views::Row;

use super::{Context, scan};

/// As scan, but exit 1 if a record, a mirror or a paint is amiss
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status audit || status backfill")]
pub struct Args {
    #[command(flatten)]
    format: scan::Format,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let rows = terminal_status::scan(&context.engine);
    let printed = scan::print(&rows, &args.format, &context.engine);
    crate::output::fail_if(rows.iter().any(Row::is_suspect)).and(printed)
}
