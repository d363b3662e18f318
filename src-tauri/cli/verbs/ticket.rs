use anyhow::{Context as _, Result};
use dotbar_engine::config::Tickets;
use dotbar_engine::tabs::{self, DeclareRequest};
use dotbar_engine::terminal_status;

use dotbar_engine::process::far_side;

use super::{Common, Context};
use crate::output::say;

/// Bind a ticket to this tab
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status ticket ENG-481
  status ticket 1234     a bare number gets tickets.number_prefix
  status ticket clear")]
pub struct Args {
    /// An id, a number, or `clear`
    ticket: String,
    #[command(flatten)]
    pub(super) common: Common,
}

impl Args {
    pub(super) fn id(&self, tickets: &Tickets) -> Result<String> {
        if ["clear", "none"].iter().any(|word| word.eq_ignore_ascii_case(&self.ticket)) {
            return Ok(String::new());
        }
        tickets.parse(&self.ticket).with_context(|| {
            let (given, pattern) = (&self.ticket, tickets.pattern.regex());
            format!("{given:?} is not a ticket; give one that fits {pattern}, a number, or `clear`")
        })
    }
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let (engine, tickets) = (&context.engine, &context.engine.config.tickets);
    let id = args.id(tickets)?;
    let (tab, timeouts) = context.target("", &args.common)?;
    tabs::declare(engine, &tab, &DeclareRequest::Ticket(id.clone()), context.at, timeouts)?;
    if far_side::is_here() {
        dotbar_bridge::uplink::start_if_wanted(engine)?;
        return super::inside::confirm(&args.common);
    }
    terminal_status::header(engine, &tab)?;
    if args.common.json {
        return context.say_row(&tab);
    }
    // terminal_status.py prints this even with --quiet.
    let shown = [&id, &*tickets.placeholder].into_iter().find(|text| !text.is_empty()).unwrap_or("no ticket");
    say(format!("/terminal-ticket → {} {shown}", tab.tty))
}
