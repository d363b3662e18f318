use std::ffi::OsString;

use anyhow::{Context as _, Result, bail};
use dotbar_engine::agents::Agent;
use dotbar_engine::status::{Color, Variant};
use dotbar_engine::tabs::{DeclareRequest, Set};

use super::{Common, Context, agent_parser, for_each_tab, one_of};

/// Give this tab a colour and a reason
#[derive(clap::Args)]
#[command(after_help = "Colours:
  lightblue  stopped for you, for any reason    yellow  has a question
  orange     you have to paste or run something  green   working
  purple     waits for an approval               pink    parked

Examples:
  status set purple \"approve the refund memo\"
  status set orange \"ENG-481 paste the staging token\"  also binds the ticket
  status set green                                     takes the need back
  status set pink --tty pts/3                          parks another tab")]
pub struct Args {
    #[arg(value_parser = one_of(&Color::DECLARABLE, Color::name))]
    color: Color,
    /// One line of up to 512 bytes; a ticket at its start is bound to the tab
    #[arg(default_value = "", hide_default_value = true, allow_negative_numbers = true)]
    label: OsString,
    /// Set every tab of this agent, from an agent's tab; with --tty, only that tab, which must be this agent's
    #[arg(long, value_name = "AGENT", value_parser = agent_parser())]
    pub(super) all: Option<&'static dyn Agent>,
    /// Set that tab, not this one
    #[arg(long, default_value = "", hide_default_value = true)]
    pub(super) tty: String,
    /// Teal: a green that is watching something
    #[arg(long)]
    monitoring: bool,
    /// A brighter green, for an idle session
    #[arg(long)]
    waiting: bool,
    /// Put the stop mark beside the dot
    #[arg(long)]
    stopped: bool,
    /// For scripts: a green that leaves a colour that needs you alone; with no label, a green tab keeps its own
    #[arg(long)]
    deferential: bool,
    #[command(flatten)]
    pub(super) common: Common,
}

impl Args {
    pub(super) fn request(&self) -> Result<DeclareRequest> {
        let by_rank = [
            (self.stopped, Variant::Stopped),
            (self.monitoring, Variant::Monitoring),
            (self.waiting, Variant::Waiting),
        ];
        let set = Set {
            color: self.color,
            label: self.label.to_str().context("the label is not UTF-8 text; check the shell's locale")?.to_owned(),
            variant: by_rank.into_iter().find(|(given, _)| *given).map_or(Variant::Plain, |(_, variant)| variant),
            deferential: self.deferential,
        };
        set.check()?;
        Ok(DeclareRequest::Set(set))
    }
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let request = args.request()?;
    let target = context.target(&args.tty, &args.common)?;
    match args.all {
        Some(agent) if args.tty.is_empty() => {
            let mut tabs = context.engine.owners().tabs();
            tabs.retain(|tab| tab.owner.agent.name() == agent.name());
            for_each_tab(&tabs, |tab| context.declare(&(tab.clone(), target.1), &request, &args.common))
        }
        Some(agent) if target.0.owner.agent.name() != agent.name() => {
            bail!("{} is not a tab of {}; give --all or --tty, not both", target.0.tty, agent.name())
        }
        _ => context.declare(&target, &request, &args.common),
    }
}
