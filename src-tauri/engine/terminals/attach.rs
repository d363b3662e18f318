//! The clients through which a multiplexer's windows are seen, and giving one to a server that has none.

use serde::{Deserialize, Serialize};

use super::launch_script::LaunchScript;
use super::layout::NewPane;
use super::{Identity, Spawner};
use crate::process::{ProcessId, Tty};
use crate::{Result, child, paths, refusal};

/// Desktops have these to start the user's own terminal. Each comes with the words that go before a command.
const DESKTOPS_TERMINALS: [(&str, &[&str]); 3] =
    [("xdg-terminal-exec", &[]), ("x-terminal-emulator", &["-e"]), ("xterm", &["-e"])];

/// What a pane shows that holds a multiplexer's client.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attachment {
    /// The multiplexer's launch name, its place, and the name of the window.
    pub terminal: String,
    pub place: String,
    pub window: String,
    /// The terminal shows the multiplexer's tabs as tabs of its own.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_embedded: bool,
}

pub struct AttachedClient {
    pub attachment: Attachment,
    /// The terminal that the client runs in, and the tty by which that knows it.
    pub identity: Identity,
    pub tty: Tty,
    /// The process of that terminal.
    pub holder: Option<ProcessId>,
}

/// A pane that runs the client, and has a shell once the user detaches.
pub(super) fn pane_with(client: impl IntoIterator<Item = String>) -> NewPane {
    let then_shell = ["/bin/sh", "-c", r#""$@"; exec "${SHELL:-/bin/sh}" -l"#, "sh"].map(str::to_owned);
    NewPane { folder: paths::home().unwrap_or_default(), command: then_shell.into_iter().chain(client).collect() }
}

/// Opens a window of whichever terminal the desktop has, for one in which Dotbar cannot open tabs.
pub fn open_in_desktops_terminal(start: &NewPane, spawner: &Spawner) -> Result<()> {
    let found = DESKTOPS_TERMINALS.iter().find_map(|(name, words)| Some((child::find(name).ok()?, *words)));
    let (program, words) = found.ok_or_else(|| refusal!("found no terminal to attach in"))?;
    let launcher = LaunchScript::of(start)?;
    spawner.detached(&program, &[words, &["/bin/sh", &launcher.path()]].concat()).map(|_| launcher.leave())
}
