use dotbar_engine::{Engine, inbox};

use super::Context;

/// Pass answers and replies on to the agent's extension that started this
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> anyhow::Result<()> {
    Ok(inbox::listen(Engine::load()?)?)
}
