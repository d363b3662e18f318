use anyhow::{Result, bail};
use dotbar_engine::sessions::{self, Session};
use dotbar_engine::{Engine, attention, tabs, text};
use dotbar_insight::git;

use super::{Context, for_each_tab};
use crate::output::{agrees, say};

/// End an agent, so that its session stays in History
#[derive(clap::Args)]
#[command(after_help = "It asks first if the agent works or waits. The tab's shell, all files and the worktree stay.

Examples:
  status close pts/3
  status close --merged   lists the finished sessions whose work is merged, and asks")]
pub struct Args {
    /// As `status scan` lists it
    #[arg(required_unless_present = "merged")]
    tty: Option<String>,
    /// Every session that is finished, and whose branch is merged with nothing uncommitted
    #[arg(long, conflicts_with = "tty")]
    merged: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

const DECLINED: &str = "nothing was closed; answer y, or pass --yes";

pub fn run(args: Args, context: &Context) -> Result<()> {
    let engine = &context.engine;
    let Some(tty) = args.tty else { return close_merged(engine, args.yes) };
    let tab = tabs::named(engine, &tty)?;
    let session = sessions::of_tab(engine, &tab);
    let (name, doubt) = (session.facts.name(), attention::reason_to_ask(engine, &session));
    if let Some(why) = doubt.filter(|_| !args.yes && session.remote_place().is_none())
        && !agrees(&format!("{name} {why}. Close it?"))?
    {
        bail!(DECLINED);
    }
    attention::close(engine, &tab, args.yes || doubt.is_some())?;
    say(format!("Closed {name}"))
}

fn close_merged(engine: &Engine, yes: bool) -> Result<()> {
    let merged = git::finished_and_merged(engine);
    if merged.is_empty() {
        return say("No session is finished and merged");
    }
    for Session { facts, .. } in &merged {
        say(text::dotted(&[&facts.name(), text::unless_said(&facts.project(), &facts.name()), &facts.branch]))?;
    }
    let count = text::count(merged.len(), "session");
    if !yes && !agrees(&format!("\nClose {count}?"))? {
        bail!(DECLINED);
    }
    // One that has begun to work since it was listed is refused.
    let tabs: Vec<_> = merged.iter().filter_map(Session::tab).collect();
    for_each_tab(&tabs, |tab| Ok(attention::close(engine, tab, false)?))?;
    say(format!("Closed {count}"))
}
