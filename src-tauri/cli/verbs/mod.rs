//! One file to a verb, and what several of them share.

pub mod args;
pub mod audit;
pub mod auto_bind;
pub mod backfill;
pub mod broker;
pub mod clear;
pub mod completions;
pub mod config;
pub mod current;
pub mod doctor;
pub mod explain;
pub mod feed;
pub mod focus;
pub mod git;
pub mod headers;
pub mod hook;
pub mod inside;
pub mod install;
pub mod launch;
pub mod line;
pub mod manual;
pub mod net;
pub mod new;
pub mod next;
pub mod open_ticket;
pub mod paint_legacy;
pub mod park;
pub mod relay;
pub mod rename;
pub mod repaint;
pub mod resume;
pub mod resume_command;
pub mod scan;
pub mod selftest;
pub mod sessions;
pub mod set;
pub mod set_variant;
pub mod setup;
pub mod snapshot;
pub mod snooze;
pub mod start;
pub mod status;
pub mod ticket;
pub mod tint;
pub mod uninstall;
pub mod watch;
pub mod wrap;

use anyhow::{Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use dotbar_engine::agents::{self, Agent};
use dotbar_engine::owners::Tab;
use dotbar_engine::status::Stamp;
use dotbar_engine::store::Record;
use dotbar_engine::tabs::{self, DeclareRequest, Guard, Timeouts};
use dotbar_engine::{Engine, terminal_status, text, views};

use crate::output::{say, say_json};

pub struct Context {
    pub engine: Engine,
    /// When the process started.
    pub at: Stamp,
}

/// The flags that most of terminal_status.py's commands take.
#[derive(clap::Args, Default)]
pub struct Common {
    /// Skip the guard against subagents, for a session that you know owns its tab
    #[arg(long)]
    force: bool,
    /// The same, for a call from one of the session's own hooks
    #[arg(long)]
    boot: bool,
    /// Print no confirmation
    #[arg(long)]
    quiet: bool,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

impl Common {
    fn guard(&self) -> Guard {
        Guard::from_environment(self.force || self.boot || terminal_status::is_forced())
    }

    fn confirm(&self, context: &Context, tab: &Tab, record: &Record) -> Result<()> {
        let title = if record.title.is_empty() { "CLEARED" } else { &record.title };
        match self {
            Self { json: true, .. } => context.say_row(tab),
            Self { quiet: true, .. } => Ok(()),
            _ => say(format!("/terminal-status → {} {}", tab.tty.device().display(), text::printable(title))),
        }
    }
}

impl Context {
    /// The tab that `--tty` names, or else the caller's own.
    fn target(&self, tty: &str, common: &Common) -> Result<(Tab, Timeouts)> {
        Ok(match tty {
            "" => (tabs::declarable(&self.engine, common.guard())?, Timeouts::own_tab()),
            named => (tabs::named(&self.engine, named)?, Timeouts::other_tab()),
        })
    }

    fn declare(&self, (tab, timeouts): &(Tab, Timeouts), order: &DeclareRequest, common: &Common) -> Result<()> {
        tabs::declare(&self.engine, tab, order, self.at, *timeouts)?
            .map_or(Ok(()), |record| common.confirm(self, tab, &record))
    }

    fn say_row(&self, tab: &Tab) -> Result<()> {
        say_json(&views::row(
            &self.engine,
            &dotbar_engine::sessions::of_tab(&self.engine, tab),
            dotbar_engine::clock::now().ms,
        ))
    }
}

/// Does every tab, even after one has failed or the output has closed.
fn for_each_tab(tabs: &[Tab], mut act: impl FnMut(&Tab) -> Result<()>) -> Result<()> {
    let is_closed_pipe = |error: &anyhow::Error| error.is::<std::io::Error>();
    let failures: Vec<_> = tabs
        .iter()
        .filter_map(|tab| Some(format!("{}: {}", tab.tty, act(tab).err().filter(|error| !is_closed_pipe(error))?)))
        .collect();
    if !failures.is_empty() {
        bail!("{}", failures.join("; "));
    }
    Ok(())
}

/// Takes one of `choices`, each by its name.
fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let names = PossibleValuesParser::new(choices.iter().map(|&choice| name(choice)));
    names.try_map(move |given| choices.iter().copied().find(|&choice| name(choice) == given).ok_or("not a choice"))
}

fn agent_parser() -> impl TypedValueParser<Value = &'static dyn Agent> {
    one_of(agents::ALL, |agent| agent.name())
}
