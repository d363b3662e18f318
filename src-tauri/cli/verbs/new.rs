use std::path::{Path, PathBuf};

use dotbar_engine::agents;
use dotbar_insight::launch::{self, Request};

use super::Context;
use super::resume::Opening;

/// Start a new session
#[derive(clap::Args)]
#[command(after_help = format!("Examples:
  status new
  status new {} ~/src/shop
  status new ~/src/shop --print", agents::ALL[0].name()))]
pub struct Args {
    #[arg(help = agent_help())]
    agent: Option<String>,
    /// [default: the current folder]
    dir: Option<PathBuf>,
    #[command(flatten)]
    opening: Opening,
}

fn agent_help() -> String {
    let names: Vec<_> = agents::ALL.iter().map(|agent| agent.name()).collect();
    format!("One of {} [default: the first of those that you have]", names.join(", "))
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let is_folder = |word: &str| agents::named(word).is_none() && (word.contains('/') || Path::new(word).is_dir());
    let (agent, folder) = match (args.agent, args.dir) {
        (Some(word), None) if is_folder(&word) => (None, Some(word.into())),
        given => given,
    };
    let agent = agent.unwrap_or_else(|| launch::usual_agents(&context.engine)[0].to_owned());
    let folder = folder.map_or_else(std::env::current_dir, std::path::absolute)?;
    args.opening.open(Request { agent, folder, ..Request::default() }, context)
}
