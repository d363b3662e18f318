use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use dotbar_bridge::setup::{RemoteShell, Setup, write_shim};

use super::Context;
use super::install::DECLINED;
use crate::output::{agrees, say};

/// Copy `status` to a remote host or into a running container, after saying what is copied
#[derive(clap::Args)]
#[command(
    after_help = "It copies a static Linux `status` if one is at hand, and otherwise a shell shim. It edits no settings.

Examples:
  status setup ssh build-box -p 2222
  status setup docker box --dry-run -u node
  status setup shim ./dotbar-shim     writes the shim to a file, for mounting"
)]
pub struct Args {
    #[arg(value_parser = ["ssh", "docker", "podman", "shim"])]
    kind: String,
    /// The host, the container, or the file for the shim
    target: String,
    /// Do not ask
    #[arg(long)]
    yes: bool,
    /// Only say what would be copied
    #[arg(long)]
    dry_run: bool,
    /// The static Linux `status` to copy
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
    /// For ssh, or for `exec`
    #[arg(value_name = "OPTION", allow_hyphen_values = true)]
    options: Vec<String>,
}

impl Args {
    /// After the first of the tool's options, clap takes our own for more of them.
    fn take_own_flags(&mut self) {
        let mut words = std::mem::take(&mut self.options).into_iter();
        while let Some(word) = words.next() {
            match word.as_str() {
                "--yes" => self.yes = true,
                "--dry-run" => self.dry_run = true,
                "--program" => self.program = Some(words.next().unwrap_or_default().into()),
                _ => match word.strip_prefix("--program=") {
                    Some(path) => self.program = Some(path.into()),
                    None => self.options.push(word),
                },
            }
        }
    }
}

pub fn run(mut args: Args, context: &Context) -> Result<()> {
    args.take_own_flags();
    if args.kind == "shim" {
        if args.program.is_some() || !args.options.is_empty() {
            bail!("`status setup shim` takes only a file");
        }
        if args.dry_run {
            return say(format!("Write the shim to {}.", args.target));
        }
        write_shim(Path::new(&args.target))?;
        return say(format!("Wrote the shim to {}.", args.target));
    }
    let shell = RemoteShell::new(&args.kind, &args.target, &args.options)?;
    let setup = Setup::plan(&context.engine.paths, shell, args.program.as_deref())?;
    say(setup.preview())?;
    if !args.dry_run {
        if !args.yes && !agrees("Go ahead?")? {
            bail!(DECLINED);
        }
        setup.apply()?;
        say("Copied.")?;
    }
    setup.next_steps().iter().try_for_each(say)
}
