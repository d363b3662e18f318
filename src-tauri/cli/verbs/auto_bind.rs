use std::ffi::OsString;
use std::io::{self, IsTerminal, Read};

use dotbar_engine::terminal_status;

use super::{Common, Context};
use crate::output::say_json;

const PROMPT_LIMIT: u64 = 1 << 20;

/// Find, look up or create a ticket for an unbound tab
#[derive(clap::Args)]
#[command(after_help = "Prints what it did as JSON. A command that looks up or creates a ticket runs only if it is
set under [tickets] in the config.

Examples:
  status auto-bind --prompt \"fix the login redirect\"
  jq -r .prompt | status auto-bind --boot --quiet     in a prompt hook")]
pub struct Args {
    /// The user's prompt; read from stdin if left out
    #[arg(long, default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    prompt: OsString,
    #[command(flatten)]
    common: Common,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let (tab, _) = context.target("", &args.common)?;
    let mut prompt = args.prompt.into_encoded_bytes();
    if prompt.is_empty() && !io::stdin().is_terminal() {
        io::stdin()
            .take(PROMPT_LIMIT)
            .read_to_end(&mut prompt)
            .and_then(|_| io::copy(&mut io::stdin(), &mut io::sink()))
            .ok();
    }
    let binding = terminal_status::auto_bind(&context.engine, &tab, &String::from_utf8_lossy(&prompt))?;
    if args.common.quiet { Ok(()) } else { say_json(&binding) }
}
