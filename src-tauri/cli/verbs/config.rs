use anyhow::Result;
use dotbar_engine::config;
use serde_json::json;

use super::Context;
use crate::output::{fail_if, say, say_json, warn};

/// Print the config file's path and the settings in force
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status config
  status config check  names the line and key of each mistake")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print the answer as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Exit 1 if the config has a mistake, and say where
    Check,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let (engine, path) = (&context.engine, context.engine.paths.config_file());
    let (state, is_check) = (engine.store.folder.display(), args.action.is_some());
    if args.json {
        say_json(
            &json!({"path": path, "state_folder": engine.store.folder, "settings": engine.config, "mistakes": engine.mistakes}),
        )?;
    } else {
        engine
            .mistakes
            .iter()
            .for_each(|mistake| warn(&dotbar_engine::text::printable(&format!("{}, {mistake}", path.display()))));
        let place = format!(
            "{}{}",
            path.display(),
            if path.exists() { "" } else { " (no such file; every setting has a default)" }
        );
        match is_check {
            false => {
                say(format!("# Config: {place}\n# State:  {state}\n\n{}", config::to_toml(&engine.config).trim_end()))?
            }
            true if engine.mistakes.is_empty() => say(format!("No mistakes in {place}"))?,
            true => {}
        }
    }
    fail_if(is_check && !engine.mistakes.is_empty())
}
