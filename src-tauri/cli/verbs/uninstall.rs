use anyhow::{Result, bail};
use dotbar_engine::agents::{self, Agent};
use dotbar_engine::install::Disconnection;

use super::install::{Consent, DECLINED};
use super::{Context, agent_parser};
use crate::output::{agrees, warn};

/// Take out what install put in
#[derive(clap::Args)]
#[command(after_help = format!("With no agent named it also resets the tabs, and removes the login item and the hook program.

Examples:
  status uninstall
  status uninstall {} --yes", agents::ALL[0].name()))]
pub struct Args {
    #[arg(value_name = "AGENT", value_parser = agent_parser())]
    agents: Vec<&'static dyn Agent>,
    #[command(flatten)]
    consent: Consent,
}

pub fn run(Args { agents, consent }: Args, context: &Context) -> Result<()> {
    let disconnection = Disconnection::plan(&context.engine, &agents)?;
    consent.show(&disconnection.preview())?;
    if consent.dry_run {
        return Ok(());
    }
    if !consent.yes && !agrees("\nGo ahead?")? {
        bail!(DECLINED);
    }
    disconnection.apply()?.iter().for_each(|failure| warn(&format!("a tab was not reset: {failure}")));
    consent.conclude("\nDone.")
}
