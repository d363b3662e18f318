//! WezTerm: the title through the tty, and the jump and new tabs by its command line.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use super::build::{Builder, MadePane, NewTab, Target};
use super::opener::callers_ttys;
use super::{
    Identity, Jump, Kind, Launch, Look, Needs, Opener, Spawner, Spot, Terminal, icon_title, macos, spawn, window_title,
};
use crate::process::Tty;
use crate::{Result, child, refusal};

pub const KIND: Kind = Kind {
    variables: &["WEZTERM_UNIX_SOCKET", "WEZTERM_EXECUTABLE_DIR"],
    tab_variables: &["WEZTERM_PANE", "WEZTERM_UNIX_SOCKET"],
    bundle_id: Some(BUNDLE_ID),
    launch: Some(Launch::new::<WezTerm>("wezterm", 40, Needs::Display)),
    ..Kind::new::<WezTerm>("WezTerm")
};
const BUNDLE_ID: &str = "com.github.wez.wezterm";
const JUMP_TIMEOUT: Duration = Duration::from_secs(3);
const OPEN_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Default)]
struct WezTerm {
    /// If this is empty, WezTerm finds a socket itself.
    socket: String,
    folder: PathBuf,
}

impl WezTerm {
    fn program(&self) -> Result<PathBuf> {
        let own = self.folder.join("wezterm");
        if own.is_absolute() && own.is_file() { Ok(own) } else { spawn::program("wezterm", "WezTerm") }
    }

    fn cli(&self, spawner: &Spawner, timeout: Duration, arguments: &[&str]) -> Result<String> {
        let mut command = Command::new(self.program()?);
        spawner.clean(&mut command).args(["cli", "--no-auto-start"]).args(arguments);
        command.envs(Some(("WEZTERM_UNIX_SOCKET", &self.socket)).filter(|_| !self.socket.is_empty()));
        Ok(child::run(&mut command, timeout)?.trim().to_owned())
    }

    fn listing(&self, timeout: Duration) -> Result<Vec<Value>> {
        let listed = self.cli(&Spawner::default(), timeout, &["list", "--format", "json"])?;
        Ok(serde_json::from_str(&listed).unwrap_or_default())
    }

    /// Returns each pane's id and tty.
    fn panes(&self, timeout: Duration) -> Result<Vec<(String, Option<Tty>)>> {
        let pane = |pane: &Value| {
            Some((pane["pane_id"].as_u64()?.to_string(), pane["tty_name"].as_str().and_then(Tty::parse)))
        };
        Ok(self.listing(timeout)?.iter().filter_map(pane).collect())
    }

    fn pane_on(&self, tty: &Tty) -> Result<String> {
        let ours = self.panes(JUMP_TIMEOUT)?.into_iter().find(|(_, its)| its.as_ref() == Some(tty));
        Ok(ours.ok_or_else(|| refusal!("WezTerm has no pane on {tty}"; "look for it by its title"))?.0)
    }

    fn activate(&self, pane: &str, timeout: Duration) -> Result<Jump> {
        let panes = if macos::can_script() { self.listing(timeout)? } else { Vec::new() };
        self.cli(&Spawner::default(), timeout, &["activate-pane", "--pane-id", pane])?;
        if let Some(first) = panes.first() {
            macos::activate(BUNDLE_ID)?;
            // WezTerm raises no window, and macOS raises the one that was used last.
            if panes.iter().all(|pane| pane["window_id"] == first["window_id"]) {
                return Ok(Jump::Exact);
            }
        }
        Ok(Jump::Partial("The WezTerm pane is selected, but Dotbar cannot raise its window".to_owned()))
    }
}

impl Terminal for WezTerm {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn detect(identity: &Identity) -> Option<Self> {
        let (socket, folder) = (identity.get("WEZTERM_UNIX_SOCKET"), identity.get("WEZTERM_EXECUTABLE_DIR"));
        (identity.get("TERM_PROGRAM") == "WezTerm").then(|| Self { socket: socket.into(), folder: folder.into() })
    }

    /// An icon title outranks the window title there, so both are set.
    fn codes(&self, look: &Look) -> String {
        icon_title(&look.title) + &window_title(&look.title)
    }

    fn selected(&self, target: &Spot, _may_script: bool) -> Option<Spot> {
        let listed = self.cli(&Spawner::default(), JUMP_TIMEOUT, &["list-clients", "--format", "json"]).ok()?;
        let clients: Vec<Value> = serde_json::from_str(&listed).ok()?;
        let focused = clients.iter().filter(|client| client["focused_pane_id"].is_u64());
        let id = focused.min_by_key(|client| client["idle_time"]["secs"].as_u64())?["focused_pane_id"].to_string();
        target.beside(self.panes(JUMP_TIMEOUT).ok()?.into_iter().find(|(pane, _)| *pane == id)?.1)
    }

    fn check(&self, tty: &Tty) -> Result<()> {
        self.pane_on(tty).map(drop)
    }

    fn focus(&self, tty: &Tty) -> Result<Jump> {
        self.activate(&self.pane_on(tty)?, JUMP_TIMEOUT)
    }
}

impl Opener for WezTerm {
    fn at(_place: &str) -> Result<Self> {
        Self::default().program().map(|_| Self::default())
    }

    fn place(&self) -> String {
        self.socket.clone()
    }
}

impl Builder for WezTerm {
    fn tab(&self, tab: &NewTab, spawner: &Spawner) -> Result<MadePane> {
        let mut wezterm = self.clone();
        if let Target::Of(pane) = tab.target {
            wezterm.socket.clone_from(&pane.holder);
        }
        let folder = format!("--cwd={}", tab.start.folder.display());
        let what: Vec<_> = [&folder, "--"].into_iter().chain(tab.start.command.iter().map(String::as_str)).collect();
        let panes = wezterm.panes(OPEN_TIMEOUT).unwrap_or_default();
        let id = if panes.is_empty() {
            spawner.detached(&wezterm.program()?, &[&["start"], &what[..]].concat())?;
            wezterm.socket.clear();
            let first = spawn::once_up(|| wezterm.panes(OPEN_TIMEOUT).ok()?.pop());
            first.ok_or_else(|| refusal!("WezTerm started but does not answer"; "check `wezterm cli list`"))?.0
        } else {
            let callers = callers_ttys();
            let own = panes.iter().find(|(_, tty)| tty.as_ref().is_some_and(|tty| callers.contains(tty)));
            let target = match tab.target {
                // With no pane named, WezTerm takes the one that has the focus.
                Target::Current => own.map(|(id, _)| vec!["--pane-id", id]).unwrap_or_default(),
                Target::Of(pane) if panes.iter().any(|(id, _)| *id == pane.id) => vec!["--pane-id", &pane.id],
                _ => vec!["--new-window"],
            };
            wezterm.cli(spawner, OPEN_TIMEOUT, &[vec!["spawn"], target, what].concat())?
        };
        if !tab.title.is_empty() {
            wezterm.cli(spawner, OPEN_TIMEOUT, &["set-tab-title", "--pane-id", &id, "--", tab.title]).ok();
        }
        Ok(MadePane { id, holder: wezterm.socket, ..MadePane::default() })
    }

    fn find(&self, spot: &Spot) -> Option<MadePane> {
        Some(MadePane { id: self.pane_on(&spot.tty).ok()?, holder: self.socket.clone(), ..MadePane::default() })
    }

    fn show(&self, pane: &MadePane, _spawner: &Spawner) -> Result<Jump> {
        Self { socket: pane.holder.clone(), ..self.clone() }.activate(&pane.id, OPEN_TIMEOUT)
    }
}
