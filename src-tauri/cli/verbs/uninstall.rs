use std::path::PathBuf;

use anyhow::{Result, bail};
use dotbar_engine::agents::{self, Agent};
use dotbar_engine::install::Disconnection;
use dotbar_engine::{Engine, files, paths};
use dotbar_insight::{history, snapshots};

use super::install::{Consent, DECLINED};
use super::{Context, agent_parser};
use crate::output::{agrees, warn};

const APP_IDENTIFIER: &str = "app.dotbar.desktop";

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

/// The folders outside the store that `status` and the app's web views leave behind.
pub fn other_data(engine: &Engine) -> Vec<PathBuf> {
    let (home, cache) = (&engine.paths.home, history::cache_file(engine));
    let of_webviews = if cfg!(target_os = "macos") {
        ["Library/WebKit", "Library/Caches"].map(|folder| home.join(folder))
    } else {
        let xdg = |name, usual| paths::variable(name).unwrap_or_else(|| home.join(usual));
        [xdg("XDG_DATA_HOME", ".local/share"), xdg("XDG_CACHE_HOME", ".cache")]
    };
    let own = [snapshots::folder(engine), files::folder_of(&cache).to_owned()];
    own.into_iter().chain(of_webviews.map(|folder| folder.join(APP_IDENTIFIER))).collect()
}

pub fn run(Args { agents, consent }: Args, context: &Context) -> Result<()> {
    let disconnection = Disconnection::plan(&context.engine, &agents)?;
    consent.show(&disconnection.preview(&other_data(&context.engine)))?;
    if consent.dry_run {
        return Ok(());
    }
    if !consent.yes && !agrees("\nGo ahead?")? {
        bail!(DECLINED);
    }
    disconnection.apply()?.iter().for_each(|failure| warn(&format!("a tab was not reset: {failure}")));
    consent.conclude("\nDone.")
}
