//! kitty: the title through the tty, the tab's colour and the jump through its remote-control socket.
//! Without that, a jump goes to its window.

mod layout;
mod opener;
mod session;

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::net::SocketAddrUnix;
use serde_json::{Value, json};

use super::x11::X11;
use super::{Feature, Front, Identity, Jump, Kind, Launch, Needs, Spot, Terminal, Tinting, macos};
use crate::process::{Kernel, Pid, Table, Tty};
use crate::status::Rgb;
use crate::{Result, files, refusal, text};

pub const KIND: Kind = Kind {
    variables: VARIABLES,
    tab_variables: VARIABLES,
    own_term: Some(TERM),
    features: &[Feature::Color, Feature::Layout],
    launch: Some(Launch::new::<Kitty>("kitty", 30, Needs::Display)),
    ..Kind::new::<Kitty>("kitty")
};
const VARIABLES: &[&str] = &["KITTY_WINDOW_ID", "KITTY_LISTEN_ON", "KITTY_PID"];
const TERM: &str = "xterm-kitty";
const BUNDLE_ID: &str = "net.kovidgoyal.kitty";
const TURN_ON: &str =
    "put `allow_remote_control socket-only` and `listen_on unix:/tmp/kitty` in kitty.conf and restart kitty";
const TIMEOUT: Duration = Duration::from_secs(3);
const OPENING: &str = "\x1bP@kitty-cmd";
const CLOSING: &str = "\x1b\\";

#[derive(Clone, Default)]
struct Kitty {
    /// There is none if remote control is off, or does not use a Unix socket.
    socket: Option<String>,
    pid: String,
    window: Option<X11>,
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Lists the panes of a window. kitty calls these windows and OS windows.
fn panes_of(window: &Value) -> impl Iterator<Item = &Value> {
    items(&window["tabs"]).flat_map(|tab| items(&tab["windows"]))
}

/// kitty does not tell a pane's tty, but it tells its processes.
fn tty_of(pane: &Value) -> Option<Tty> {
    let mut processes = [pane].into_iter().chain(items(&pane["foreground_processes"]));
    processes.find_map(|process| Kernel.process(process["pid"].as_i64()? as Pid)?.tty)
}

fn connect(socket: &str) -> io::Result<UnixStream> {
    let address = match socket.strip_prefix('@') {
        #[cfg(target_os = "linux")]
        Some(name) => SocketAddrUnix::new_abstract_name(name.as_bytes())?,
        _ => SocketAddrUnix::new(socket)?,
    };
    crate::socket::connect(&address, TIMEOUT)
}

fn exchange(socket: &str, request: &Value) -> io::Result<Value> {
    let mut stream = connect(socket)?;
    stream.write_all(format!("{OPENING}{request}{CLOSING}").as_bytes())?;
    let (began, mut answer, mut chunk) = (Instant::now(), Vec::new(), [0; 16 * 1024]);
    while !answer.ends_with(CLOSING.as_bytes()) {
        match stream.read(&mut chunk) {
            Ok(0) => return Err(io::ErrorKind::UnexpectedEof.into()),
            _ if began.elapsed() > TIMEOUT => return Err(io::ErrorKind::TimedOut.into()),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            count => answer.extend_from_slice(&chunk[..count?]),
        }
    }
    Ok(serde_json::from_slice(answer.get(OPENING.len()..answer.len() - CLOSING.len()).unwrap_or_default())?)
}

impl Kitty {
    fn ask(&self, command: &str, payload: Value) -> Result<Value> {
        let socket = self.socket.as_ref().ok_or_else(|| refusal!("kitty's remote control is off"; "{TURN_ON}"))?;
        let request = json!({"cmd": command, "version": [0, 14, 2], "payload": payload});
        let mut answer =
            exchange(socket, &request).map_err(|error| refusal!("kitty does not answer on {socket}: {error}"))?;
        match answer["ok"].as_bool() {
            Some(true) => Ok(answer["data"].take()),
            _ => {
                Err(refusal!("kitty refused {command}: {}", text::detail(answer["error"].as_str().unwrap_or_default())))
            }
        }
    }

    fn pane_on(&self, tty: &Tty) -> Result<String> {
        let listing = self.listing()?;
        let pane = items(&listing).flat_map(panes_of).find(|pane| tty_of(pane).as_ref() == Some(tty));
        pane.map(|pane| pane["id"].to_string()).ok_or_else(|| {
            refusal!("kitty has no window on {tty}"; "restart the agent without the KITTY variables that it inherited")
        })
    }

    fn listing(&self) -> Result<Value> {
        Ok(serde_json::from_str(self.ask("ls", json!({}))?.as_str().unwrap_or_default()).unwrap_or_default())
    }

    fn raise(&self, pane: &str) -> Result<Jump> {
        self.ask("focus-window", json!({"match": format!("id:{pane}")}))?;
        if cfg!(target_os = "macos") {
            macos::activate(BUNDLE_ID)?;
        }
        Ok(Jump::Exact)
    }

    /// Gets as near to the tab as the desktop can without kitty's help.
    fn raise_window(&self, tty: &Tty) -> Result<Jump> {
        let off = |problem: &str| refusal!("{problem}, since its remote control is off"; "{TURN_ON}");
        match &self.window {
            _ if cfg!(target_os = "macos") => macos::activate(BUNDLE_ID)?,
            Some(window) if window.focus(tty).map_err(|error| error.with_remedy(TURN_ON))? == Jump::Exact => {
                return Ok(Jump::Exact);
            }
            Some(_) => {}
            None => return Err(off("Dotbar cannot bring kitty to the front")),
        }
        Ok(Jump::Partial(off("kitty is in front, but Dotbar cannot pick a tab in it").to_string()))
    }
}

impl Terminal for Kitty {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn detect(identity: &Identity) -> Option<Self> {
        let socket = identity.get("KITTY_LISTEN_ON").strip_prefix("unix:").map(str::to_owned);
        let is_kitty = !identity.get("KITTY_WINDOW_ID").is_empty() && identity.get("TERM") == TERM;
        is_kitty.then(|| Self { socket, pid: identity.get("KITTY_PID").to_owned(), window: X11::detect(identity) })
    }

    fn server(&self) -> Option<String> {
        Some(format!("kitty {} {}", self.pid, self.socket.as_ref()?))
    }

    fn tint(&self, tinting: &Tinting) -> Result<()> {
        let listing = self.listing()?;
        // kitty cannot be asked for a tab's colour, and one that the user set must be left alone.
        let before: BTreeMap<u64, Rgb> = files::read_json(tinting.memory).unwrap_or_default();
        let mut after = BTreeMap::new();
        let mut outcome = Ok(());
        for listed in items(&listing).flat_map(|window| items(&window["tabs"])) {
            let Some(tab) = listed["id"].as_u64() else { continue };
            let color = tinting.color_of(items(&listed["windows"]).filter_map(tty_of));
            after.extend(color.map(|color| (tab, color)));
            if color != before.get(&tab).copied() || (tinting.heal && color.is_some()) {
                let (back, ink) = (color.map(Rgb::number), color.map(|color| color.ink().number()));
                let colors = json!({"active_bg": back, "inactive_bg": back, "active_fg": ink, "inactive_fg": ink});
                outcome = outcome
                    .and(self.ask("set-tab-color", json!({"match": format!("id:{tab}"), "colors": colors})).map(drop));
            }
        }
        match after.is_empty() {
            true => files::remove(tinting.memory)?,
            false => files::replace_quickly(tinting.memory, json!(after).to_string().as_bytes())?,
        }
        outcome
    }

    fn front(&self, ttys: &[Tty], may_script: bool) -> Result<Front> {
        fn focused(list: &Value) -> Option<&Value> {
            items(list).find(|item| item["is_focused"] == true)
        }
        if let (None, Some(window)) = (&self.socket, &self.window) {
            return window.front(ttys, may_script);
        }
        let listing = self.listing()?;
        let pane = focused(&listing).and_then(|window| focused(&focused(&window["tabs"])?["windows"]));
        Ok(pane.and_then(tty_of).map_or(Front::Elsewhere, Front::Tab))
    }

    fn selected(&self, target: &Spot, _may_script: bool) -> Option<Spot> {
        fn last_used(list: &Value) -> Option<&Value> {
            items(list).max_by_key(|item| ["is_focused", "last_focused", "is_active"].map(|key| item[key] == true))
        }
        let listing = self.listing().ok()?;
        target.beside(tty_of(last_used(&last_used(&last_used(&listing)?["tabs"])?["windows"])?))
    }

    fn check(&self, tty: &Tty) -> Result<()> {
        self.pane_on(tty).map(drop)
    }

    fn focus(&self, tty: &Tty) -> Result<Jump> {
        if self.socket.is_none() { self.raise_window(tty) } else { self.raise(&self.pane_on(tty)?) }
    }
}
