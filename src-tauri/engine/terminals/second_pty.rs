//! Finding a tab through a program that runs its shell on a second pty, as a recorder or a completion tool does.
//!
//! A session keeps its own tty, and what is written there is passed on. Only the terminal knows it by another.

use rustix::fs::{Mode, OFlags};
use rustix::termios::{LocalModes, tcgetattr, tcgetwinsize};

use super::KINDS;
use crate::process::{self, Kernel, Process, Table, Tty};
use crate::{Error, refusal, text};

/// Returns whether the tty hands over each key as it is typed, and its columns and rows.
fn settings(tty: &Tty) -> Option<(bool, [u16; 2])> {
    let flags = OFlags::RDONLY | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let device = rustix::fs::open(tty.device(), flags, Mode::empty()).ok()?;
    let (modes, size) = (tcgetattr(&device).ok()?, tcgetwinsize(&device).ok()?);
    Some((!modes.local_modes.contains(LocalModes::ICANON), [size.ws_col, size.ws_row]))
}

/// The program that shows this process's tty inside another tab. A server has no tty. A terminal with a window of its
/// own takes no keys from the tab that started it, and gives its tabs variables of their own.
fn shown_by(inner: &Process) -> Option<Process> {
    let holder = process::holder_above(inner).filter(|holder| holder.foreground)?;
    let (takes_keys, _) = settings(holder.tty.as_ref()?)?;
    let [inside, outside] = [inner, &holder].map(|process| Kernel.inherited_environment(process.id.pid));
    let mut names = KINDS.iter().flat_map(|kind| kind.tab_variables);
    let is_same_tab = names.all(|name| inside.get(name).is_none_or(|value| outside.get(name) == Some(value)));
    (takes_keys && is_same_tab).then_some(holder)
}

/// The program that gives its whole tab to this process's tty. An editor keeps some rows for itself.
fn passed_on_by(inner: &Process) -> Option<Process> {
    let holder = shown_by(inner)?;
    let ((_, size), (_, room)) = (settings(inner.tty.as_ref()?)?, settings(holder.tty.as_ref()?)?);
    // The simplest of such programs never set a size.
    ((size == room || size == [0, 0]) && process::holds_one_tty(&holder)).then_some(holder)
}

/// The process that stands for this one on the tty that the terminal knows. As a rule that is the process itself.
pub fn outermost(process: &Process) -> Process {
    passed_on_by(process).map_or_else(|| process.clone(), |holder| outermost(&holder))
}

/// A terminal that does not find this process's tty would blame its variables, though a program in one of its tabs may
/// be the cause.
pub fn explain_miss(process: &Process, error: Error) -> Error {
    let Some(Process { name, tty: Some(tty), .. }) = shown_by(&outermost(process)) else { return error };
    let name = text::printable(&name);
    refusal!("this terminal is a part of {name}, which runs on {tty}"; "look for it there, or give the agent a tab of its own")
}
