use std::io::Write;
use std::os::unix::ffi::OsStrExt;

use super::Context;

/// Print each variable between zero bytes, for the app to learn those of a login shell
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {}

pub fn run(_: Args, _: &Context) -> anyhow::Result<()> {
    let entries =
        std::env::vars_os().map(|(name, value)| [b"\0", name.as_bytes(), b"=", value.as_bytes(), b"\0"].concat());
    Ok(std::io::stdout().write_all(&entries.collect::<Vec<_>>().concat())?)
}
