//! WezTerm: the title through the tty, and the jump and new tabs by its command line.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use super::build::{self, Builder};
use super::layout::{NewPane, Window};
use super::opener::callers_ttys;
use super::{
    Identity, Jump, Kind, Launch, Look, Needs, OpenIn, Opener, Restored, Spawner, Terminal, macos, osc, spawn,
    window_title,
};
use crate::process::Tty;
use crate::{Result, child, refusal, text};

pub const KIND: Kind = Kind {
    variables: &["WEZTERM_UNIX_SOCKET", "WEZTERM_EXECUTABLE_DIR"],
    tab_variables: &["WEZTERM_PANE", "WEZTERM_UNIX_SOCKET"],
    launch: Some(&LAUNCH),
    ..Kind::new("WezTerm", detect)
};
const LAUNCH: Launch = Launch {
    name: "wezterm",
    rank: 40,
    needs: Needs::Display,
    is_installed: || child::find("wezterm").is_ok(),
    opener: |_| WezTerm::default().program().map(|_| Box::new(WezTerm::default()) as _),
    keeps_place: false,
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

fn detect(identity: &Identity) -> Option<Box<dyn Terminal>> {
    let (socket, folder) = (identity.get("WEZTERM_UNIX_SOCKET"), identity.get("WEZTERM_EXECUTABLE_DIR"));
    (identity.get("TERM_PROGRAM") == "WezTerm")
        .then(|| Box::new(WezTerm { socket: socket.into(), folder: folder.into() }) as _)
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

    /// Returns each pane's id and tty.
    fn panes(&self, timeout: Duration) -> Result<Vec<(String, Option<Tty>)>> {
        let listed = self.cli(&Spawner::default(), timeout, &["list", "--format", "json"])?;
        let panes: Vec<Value> = serde_json::from_str(&listed).unwrap_or_default();
        let pane = |pane: &Value| {
            Some((pane["pane_id"].as_u64()?.to_string(), pane["tty_name"].as_str().and_then(Tty::parse)))
        };
        Ok(panes.iter().filter_map(pane).collect())
    }

    fn pane_on(&self, tty: &Tty) -> Result<String> {
        let ours = self.panes(JUMP_TIMEOUT)?.into_iter().find(|(_, its)| its.as_ref() == Some(tty));
        Ok(ours.ok_or_else(|| refusal!("WezTerm has no pane on {tty}"; "look for it by its title"))?.0)
    }

    fn activate(&self, pane: &str, timeout: Duration) -> Result<Jump> {
        self.cli(&Spawner::default(), timeout, &["activate-pane", "--pane-id", pane])?;
        if cfg!(target_os = "macos") {
            return macos::activate(BUNDLE_ID).map(|()| Jump::Exact);
        }
        Ok(Jump::Partial("The WezTerm pane is selected, but Dotbar cannot raise its window".to_owned()))
    }
}

impl Terminal for WezTerm {
    fn name(&self) -> String {
        "wezterm".to_owned()
    }

    /// An icon title outranks the window title there, so both are set.
    fn codes(&self, look: &Look) -> String {
        osc(&format!("1;{}", text::printable(&look.title))) + &window_title(&look.title)
    }

    fn check(&self, tty: &Tty) -> Result<()> {
        self.pane_on(tty).map(drop)
    }

    fn focus(&self, tty: &Tty) -> Result<Jump> {
        self.activate(&self.pane_on(tty)?, JUMP_TIMEOUT)
    }

    fn opener(self: Box<Self>) -> Option<Box<dyn Opener>> {
        Some(self)
    }

    fn is_behind(&self) -> bool {
        macos::is_behind(BUNDLE_ID)
    }
}

struct TabBuilder<'a> {
    wezterm: WezTerm,
    spawner: &'a Spawner,
    /// The options that tell `spawn` where the next tab goes.
    target: Vec<String>,
}

impl Builder for TabBuilder<'_> {
    type Pane = String;

    fn tab(&mut self, title: &str, start: &NewPane) -> Result<String> {
        let what = [vec![format!("--cwd={}", start.folder.display()), "--".to_owned()], start.command.clone()].concat();
        let panes = self.wezterm.panes(OPEN_TIMEOUT).unwrap_or_default();
        let pane = if panes.is_empty() {
            self.spawner.detached(&self.wezterm.program()?, &[vec!["start".to_owned()], what].concat())?;
            self.wezterm.socket.clear();
            let first = spawn::once_up(|| self.wezterm.panes(OPEN_TIMEOUT).ok()?.pop());
            first.ok_or_else(|| refusal!("WezTerm started but does not answer"; "check `wezterm cli list`"))?.0
        } else {
            if self.target.get(1).is_some_and(|anchor| panes.iter().all(|(id, _)| id != anchor)) {
                self.target = vec!["--new-window".to_owned()];
            }
            let words = ["spawn"].into_iter().chain(self.target.iter().chain(&what).map(String::as_str));
            self.wezterm.cli(self.spawner, OPEN_TIMEOUT, &words.collect::<Vec<_>>())?
        };
        self.target = vec!["--pane-id".to_owned(), pane.clone()];
        if !title.is_empty() {
            self.wezterm.cli(self.spawner, OPEN_TIMEOUT, &["set-tab-title", "--pane-id", &pane, "--", title]).ok();
        }
        Ok(pane)
    }

    fn show(&mut self, pane: &String) -> Result<Jump> {
        self.wezterm.activate(pane, OPEN_TIMEOUT)
    }
}

impl Opener for WezTerm {
    fn launch_name(&self) -> &'static str {
        LAUNCH.name
    }

    fn place(&self) -> String {
        self.socket.clone()
    }

    fn open(&self, start: &NewPane, open_in: OpenIn, spawner: &Spawner) -> Result<Jump> {
        let callers = callers_ttys();
        let own = || {
            self.panes(OPEN_TIMEOUT)
                .ok()?
                .into_iter()
                .find(|(_, tty)| tty.as_ref().is_some_and(|tty| callers.contains(tty)))
        };
        let target = match open_in {
            OpenIn::Window => vec!["--new-window".to_owned()],
            // With no pane named, WezTerm takes the one that has the focus.
            OpenIn::Tab => own().map(|(id, _)| vec!["--pane-id".to_owned(), id]).unwrap_or_default(),
        };
        build::open(&mut TabBuilder { wezterm: self.clone(), spawner, target }, start)
    }

    fn restore(&self, window: &Window<NewPane>, spawner: &Spawner) -> Result<Restored> {
        build::restore(
            &mut TabBuilder { wezterm: self.clone(), spawner, target: vec!["--new-window".to_owned()] },
            window,
        )
    }
}
