//! Starting a kitty of our own, with a session file. Its settings stay the user's, remote control included.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::process::Pid;
use crate::terminals::launch_script::LaunchScript;
use crate::terminals::layout::{LayoutTab, NewPane, Panes};
use crate::terminals::{Spawner, spawn};
use crate::{Doing, Result, child, refusal, text};

/// kitty alone knows where its config is, and what that includes.
const SETTINGS: &str = "from kitty.cli import create_default_opts as read
found = read()
print(found.allow_remote_control, found.listen_on)";

pub fn program() -> Result<PathBuf> {
    spawn::program("kitty", "kitty")
}

/// Whether a new kitty will take commands on a socket.
pub fn will_listen() -> bool {
    let said =
        program().and_then(|kitty| child::run(Command::new(kitty).args(["+runpy", SETTINGS]), Duration::from_secs(10)));
    let said = said.unwrap_or_default();
    said.lines().last().and_then(|line| line.split_once(' ')).is_some_and(|(allowed, address)| {
        ["socket-only", "socket", "yes", "y", "true"].contains(&allowed) && address.starts_with("unix:")
    })
}

/// A session file can split only the pane before. Each pane comes with the way in which it lies from that one.
fn in_turn<'a>(panes: &'a Panes<NewPane>, is_below: bool, into: &mut Vec<(bool, &'a NewPane)>) {
    match panes {
        Panes::One(start) => into.push((is_below, start)),
        Panes::Split { stacked, parts } => {
            for (index, (_, part)) in parts.iter().enumerate() {
                in_turn(part, if index == 0 { is_below } else { *stacked }, into);
            }
        }
    }
}

/// Returns once the first pane has started.
pub fn start(tabs: &[LayoutTab<NewPane>], spawner: &Spawner) -> Result<Pid> {
    let (mut session, mut launchers) = (String::new(), Vec::new());
    for tab in tabs {
        // A later kitty expands `$NAME` here and an earlier one has no escape for it, so a zero-width space follows.
        let title = text::printable(&tab.title).replace(['\u{2028}', '\u{2029}'], " ").replace('$', "$\u{200b}");
        session += &format!("new_tab {title}\n");
        let mut panes = Vec::new();
        in_turn(&tab.panes, false, &mut panes);
        if panes.len() > 1 {
            session += "enabled_layouts splits,stack\nlayout splits\n";
        }
        for (is_below, start) in panes {
            let launcher = LaunchScript::of(start)?;
            let location = if is_below { "hsplit" } else { "vsplit" };
            session += &format!("launch --location={location} {}\n", launcher.command());
            launchers.push(launcher);
        }
    }
    let first = launchers.first().ok_or_else(|| refusal!("the window has no pane to open"))?.path();
    let file = tempfile::NamedTempFile::new().and_then(|mut file| file.write_all(session.as_bytes()).map(|()| file));
    let file = file.doing("write a session file in", &std::env::temp_dir())?;
    let pid = spawner.detached(&program()?, &[&format!("--session={}", file.path().display())])?;
    spawn::once_up(|| (!Path::new(&first).exists()).then_some(()))
        .ok_or_else(|| refusal!("kitty opened no window"; "check that it starts by hand"))?;
    launchers.into_iter().for_each(LaunchScript::leave);
    Ok(pid)
}
