//! WezTerm, by its command line.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use super::build::{self, Builder};
use super::{Desktop, Restored, callers_ttys, spawn};
use crate::process::Tty;
use crate::terminals::OpenIn;
use crate::terminals::layout::{Start, Window};
use crate::terminals::wezterm::raise;
use crate::terminals::{Identity, Jump};
use crate::{Result, child, refusal};

#[derive(Clone)]
pub struct WezTerm {
    /// Empty for the one that WezTerm finds itself.
    socket: String,
    folder: PathBuf,
}

impl WezTerm {
    pub fn of(identity: &Identity) -> Self {
        Self {
            socket: identity.get("WEZTERM_UNIX_SOCKET").into(),
            folder: identity.get("WEZTERM_EXECUTABLE_DIR").into(),
        }
    }

    pub fn program(&self) -> Result<PathBuf> {
        let own = self.folder.join("wezterm");
        if own.is_absolute() && own.is_file() { Ok(own) } else { spawn::program("wezterm", "WezTerm") }
    }

    fn cli(&self, arguments: &[&str]) -> Result<String> {
        self.cli_within(Duration::from_secs(10), arguments)
    }

    pub fn cli_within(&self, timeout: Duration, arguments: &[&str]) -> Result<String> {
        let mut command = Command::new(self.program()?);
        spawn::without_callers_variables(&mut command).args(["cli", "--no-auto-start"]).args(arguments);
        command.envs(Some(("WEZTERM_UNIX_SOCKET", &self.socket)).filter(|_| !self.socket.is_empty()));
        Ok(child::run(&mut command, timeout)?.trim().to_owned())
    }

    /// Each pane's id and tty; none if WezTerm is not running.
    fn panes(&self) -> Vec<(String, Option<Tty>)> {
        let listed = self.cli(&["list", "--format", "json"]).unwrap_or_default();
        let panes: Vec<Value> = serde_json::from_str(&listed).unwrap_or_default();
        panes.iter().map(|pane| (pane["pane_id"].to_string(), pane["tty_name"].as_str().and_then(Tty::parse))).collect()
    }
}

struct Making {
    wezterm: WezTerm,
    /// The options that tell `spawn` where the next tab goes.
    target: Vec<String>,
}

impl Builder for Making {
    type Pane = String;

    fn tab(&mut self, title: &str, start: &Start) -> Result<String> {
        let what = [vec![format!("--cwd={}", start.folder.display()), "--".to_owned()], start.command.clone()].concat();
        let panes = self.wezterm.panes();
        let pane = if panes.is_empty() {
            spawn::detached(&self.wezterm.program()?, &[vec!["start".to_owned()], what].concat())?;
            self.wezterm.socket.clear();
            let first = spawn::once_up(|| self.wezterm.panes().pop());
            first.ok_or_else(|| refusal!("WezTerm started but does not answer"; "check `wezterm cli list`"))?.0
        } else {
            if self.target.get(1).is_some_and(|anchor| panes.iter().all(|(id, _)| id != anchor)) {
                self.target = vec!["--new-window".to_owned()];
            }
            let words = ["spawn"].into_iter().chain(self.target.iter().chain(&what).map(String::as_str));
            self.wezterm.cli(&words.collect::<Vec<_>>())?
        };
        self.target = vec!["--pane-id".to_owned(), pane.clone()];
        if !title.is_empty() {
            self.wezterm.cli(&["set-tab-title", "--pane-id", &pane, "--", title]).ok();
        }
        Ok(pane)
    }

    fn show(&mut self, pane: &String) -> Result<Jump> {
        self.wezterm.cli(&["activate-pane", "--pane-id", pane])?;
        raise()
    }
}

impl Desktop for WezTerm {
    fn name(&self) -> String {
        "wezterm".to_owned()
    }

    fn place(&self) -> String {
        self.socket.clone()
    }

    fn open(&self, start: &Start, open_in: OpenIn) -> Result<Jump> {
        let callers = callers_ttys();
        let own = || self.panes().into_iter().find(|(_, tty)| tty.as_ref().is_some_and(|tty| callers.contains(tty)));
        let target = match open_in {
            OpenIn::Window => vec!["--new-window".to_owned()],
            // With no pane named, WezTerm takes the one that has the focus.
            OpenIn::Tab => own().map(|(id, _)| vec!["--pane-id".to_owned(), id]).unwrap_or_default(),
        };
        build::open(&mut Making { wezterm: self.clone(), target }, start)
    }

    fn restore(&self, window: &Window<Start>) -> Result<Restored> {
        build::restore(&mut Making { wezterm: self.clone(), target: vec!["--new-window".to_owned()] }, window)
    }
}
