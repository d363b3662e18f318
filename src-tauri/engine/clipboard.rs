//! The clipboard, through the system's program for it.

use std::process::Command;
use std::time::Duration;

use crate::{Result, child, refusal};

/// The text goes by stdin, so it may hold a password.
pub fn copy(text: &str) -> Result<()> {
    let wayland = std::env::var_os("WAYLAND_DISPLAY").map(|_| ("wl-copy", &[][..]));
    let mut copiers =
        wayland.into_iter().chain([("pbcopy", &[][..]), ("xclip", &["-selection", "clipboard"]), ("xsel", &["-ib"])]);
    let (program, flags) = copiers
        .find_map(|(name, flags)| Some((child::find(name).ok()?, flags)))
        .ok_or_else(|| refusal!("cannot copy"; "install wl-copy, xclip or xsel"))?;
    let mut copier = Command::new(&program);
    // It reads the text in the locale's encoding, and an app that Finder started has no locale.
    if program.ends_with("pbcopy") {
        copier.env("LC_ALL", "en_US.UTF-8");
    }
    child::run_with_input(copier.args(flags), text, Duration::from_secs(3)).map(drop)
}
