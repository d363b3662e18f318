use anyhow::Result;
use dotbar_engine::text::printable;
use dotbar_engine::{Engine, config};
use dotbar_insight::agentbelt;
use serde_json::json;

use super::Context;
use crate::output::{fail_if, say, say_json, warn};

const NOT_IN_FORCE: &str =
    "\n#         It is not used. These stand in for it, without its commands and network settings.";

/// Print the config file's path and the settings in force
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status config
  status config check  names the line and key of the first mistake
  status config import agentbelt")]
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
    /// Add another program's settings to the config; yours are never replaced
    Import {
        #[arg(value_parser = ["agentbelt"])]
        program: String,
        /// Only say what would be brought over
        #[arg(long)]
        dry_run: bool,
    },
}

fn import(engine: &Engine, dry_run: bool, json: bool) -> Result<()> {
    let report = agentbelt::import(engine, dry_run)?;
    if json {
        return say_json(&report);
    }
    let (from, to) = (engine.paths.abbreviate(&report.source), engine.paths.abbreviate(&engine.paths.config_file()));
    let heading = match (report.imported.is_empty(), dry_run) {
        (true, _) => format!("Nothing new in {from}"),
        (_, true) => format!("Would bring from {from} to {to}:"),
        (_, false) => format!("Brought from {from} to {to}:"),
    };
    let lines = |lines: &[String]| lines.iter().map(|line| format!("\n  {}", printable(line))).collect::<String>();
    let rest = if report.left_out.is_empty() { "" } else { "\nLeft out:" };
    say(heading + &lines(&report.imported) + rest + &lines(&report.left_out))
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    if let Some(Action::Import { dry_run, .. }) = args.action {
        return import(&context.engine, dry_run, args.json);
    }
    let (engine, path) = (&context.engine, context.engine.paths.config_file());
    let (state, is_check) = (engine.store.folder.display(), args.action.is_some());
    let second = engine.second_config();
    let mistakes: Vec<_> = engine.mistake.iter().chain(&second).collect();
    if args.json {
        say_json(
            &json!({"path": path, "state_folder": engine.store.folder, "settings": engine.config, "mistakes": mistakes}),
        )?;
    } else {
        engine.mistake.iter().for_each(|mistake| warn(&printable(&format!("{}, {mistake}", path.display()))));
        second.iter().for_each(|conflict| warn(&conflict.to_string()));
        let absence = if path.exists() { "" } else { " (no such file; every setting has a default)" };
        let place = format!("{}{absence}", path.display());
        if !is_check {
            let (note, settings) =
                (engine.mistake.as_ref().map_or("", |_| NOT_IN_FORCE), config::to_toml(&engine.config));
            say(format!("# Config: {place}{note}\n# State:  {state}\n\n{}", settings.trim_end()))?;
        } else if mistakes.is_empty() {
            say(format!("No mistakes in {place}"))?;
        }
    }
    fail_if(is_check && !mistakes.is_empty())
}
