//! The variables that the user's shell sets, which a program that the desktop starts does not inherit.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use super::Environment;
use crate::child::{self, AtLimit};
use crate::{Result, files, refusal};

const TIMEOUT: Duration = Duration::from_secs(5);
/// These describe the shell that was asked, and not the user's setup.
const OF_THE_SHELL: [&str; 6] = ["_", "DOTBAR_STATUS", "OLDPWD", "PWD", "SHLVL", "TERM"];

/// Whether a terminal's shell started this process.
pub fn is_from_terminal() -> bool {
    std::env::var("TERM").is_ok_and(|name| !["", "dumb", "linux"].contains(&name.as_str()))
}

/// The shell is interactive too, since version managers are set up in the files that only such a one reads.
#[allow(unsafe_code)]
pub fn variables() -> Result<Vec<(String, String)>> {
    let mut shell = Command::new(std::env::var_os("SHELL").unwrap_or_else(|| "/bin/sh".into()));
    // An older Mac's `env` has no way to list values that hold line breaks.
    shell.args(["-l", "-i", "-c", r#""$DOTBAR_STATUS" variables"#]).env("DOTBAR_STATUS", super::status_program()?);
    // An interactive shell in the background of a terminal stops itself, so it gets a session with none.
    // SAFETY: `setsid` is one system call, which allocates nothing and takes no lock.
    unsafe { shell.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    let (_, ended) = child::run_limited(&mut shell, &[], TIMEOUT, files::MIB, AtLimit::KillProcess)?;
    let said = ended.map(|ended| ended.stdout).unwrap_or_default();
    // Its files may print too, before the first zero byte and after the last.
    let ends = memchr::memchr(0, &said).zip(memchr::memrchr(0, &said)).filter(|(first, last)| first < last);
    let (first, last) = ends.ok_or_else(|| refusal!("{} did not list its variables", shell.get_program().display()))?;
    Ok(Environment::of_block(&said[first..last]).pairs().filter(|(name, _)| !OF_THE_SHELL.contains(&&**name)).collect())
}
