use dotbar_engine::doctor::{self, Check, Level};
use dotbar_engine::text::printable;

use super::Context;
use crate::output::{fail_if, say, say_json};

/// Check each link from the hooks to the tabs, with remedies
#[derive(clap::Args)]
#[command(after_help = "Exits 1 if something is broken. A warning alone does not fail it.
In a container or over SSH under `status wrap`, it checks only the route to the tab.

Examples:
  status doctor")]
pub struct Args {
    /// Print an array of checks
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let mut checks = doctor::examine(&context.engine);
    checks.extend(dotbar_bridge::broker::examine(&context.engine));
    report(&args, &checks)
}

pub fn report(args: &Args, checks: &[Check]) -> anyhow::Result<()> {
    let width = checks.iter().map(|check| check.subject.len()).max().unwrap_or(0);
    let lines = checks.iter().map(|check| {
        let level = match check.level {
            Level::Ok => "ok",
            Level::Warning => "warning",
            Level::Broken => "BROKEN",
        };
        let remedy = check.remedy.as_ref().map(|remedy| format!("\n{:1$}→ {2}", "", width + 11, printable(remedy)));
        format!("{level:7}  {:width$}  {}{}", check.subject, printable(&check.finding), remedy.unwrap_or_default())
    });
    let printed = if args.json { say_json(&checks) } else { say(lines.collect::<Vec<_>>().join("\n")) };
    fail_if(checks.iter().any(|check| check.level == Level::Broken)).and(printed)
}
