//! A terminal that is an X11 window of its own, such as xterm or Alacritty: the title, and a jump
//! through the window manager.

use std::error::Error;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{AtomEnum, ClientMessageEvent, ConnectionExt, EventMask, MapState};
use x11rb::rust_connection::RustConnection;

use super::{Front, Identity, Jump, Kind, Terminal};
use crate::process::{Tty, holder_of, holds_one_tty, own_variable};
use crate::{Result, refusal};

pub const KIND: Kind = Kind {
    variables: &["WINDOWID", "DISPLAY"],
    tab_variables: &["WINDOWID"],
    nameless_terms: &["alacritty"],
    ..Kind::new::<X11>("X11")
};
const TIMEOUT: Duration = Duration::from_secs(3);
/// These have no tabs, so their window is the session.
const ONE_TO_A_WINDOW: [&str; 6] = ["xterm", "alacritty", "st", "urxvt", "rxvt", "uxterm"];
/// Window managers obey a pager, where they would only flag another program's window.
const AS_A_PAGER: u32 = 2;
const MOST_WINDOWS: u32 = 4096;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct X11 {
    display: String,
    window: u32,
}

type Answer<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

struct Server {
    connection: RustConnection,
    root: u32,
}

impl Server {
    fn atom(&self, name: &str) -> Answer<u32> {
        Ok(self.connection.intern_atom(false, name.as_bytes())?.reply()?.atom)
    }

    fn numbers(&self, window: u32, property: &str) -> Answer<Vec<u32>> {
        let asked = self.connection.get_property(false, window, self.atom(property)?, AtomEnum::ANY, 0, MOST_WINDOWS);
        Ok(asked?.reply()?.value32().into_iter().flatten().collect())
    }

    fn number(&self, window: u32, property: &str) -> Answer<Option<u32>> {
        Ok(self.numbers(window, property)?.first().copied())
    }

    /// Docks stay out of the task bar, and so do the bar and the Inbox, which may be active while a jump begins.
    fn is_for_work(&self, window: u32) -> Answer<bool> {
        // A window loses its state as it is hidden, so that is read first.
        let skips_task_bar = self.numbers(window, "_NET_WM_STATE")?.contains(&self.atom("_NET_WM_STATE_SKIP_TASKBAR")?);
        Ok(!skips_task_bar && self.connection.get_window_attributes(window)?.reply()?.map_state == MapState::VIEWABLE)
    }

    fn tell_window_manager(&self, window: u32, request: &str, value: u32) -> Answer<()> {
        let message = ClientMessageEvent::new(32, window, self.atom(request)?, [value, 0, 0, 0, 0]);
        let mask = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        Ok(self.connection.send_event(false, self.root, mask, message)?.check()?)
    }
}

impl X11 {
    /// The window that the user works in, whichever program has it. Under Wayland, X knows only some of the windows.
    pub(super) fn in_use() -> Option<Self> {
        let display = own_variable("DISPLAY")
            .filter(|name| name.starts_with(':') && own_variable("WAYLAND_DISPLAY").is_none())?;
        let desktop = Self { display, window: 0 };
        let window = desktop.ask(|server| {
            let mut windows = server.numbers(server.root, "_NET_CLIENT_LIST_STACKING")?;
            windows.extend(server.number(server.root, "_NET_ACTIVE_WINDOW")?);
            Ok(windows.into_iter().rfind(|&window| server.is_for_work(window).unwrap_or(false)))
        });
        Some(Self { window: window.ok()??, ..desktop })
    }

    pub(super) fn raise(&self) -> Result<()> {
        let window = self.window;
        self.ask(move |server| {
            if let Some(desktop) = server.number(window, "_NET_WM_DESKTOP")?.filter(|&desktop| desktop != u32::MAX) {
                server.tell_window_manager(server.root, "_NET_CURRENT_DESKTOP", desktop)?;
            }
            server.tell_window_manager(window, "_NET_ACTIVE_WINDOW", AS_A_PAGER)
        })
    }

    /// Asks on another thread, since the X protocol has no timeouts.
    fn ask<T: Send + 'static>(&self, question: impl FnOnce(&Server) -> Answer<T> + Send + 'static) -> Result<T> {
        let display = self.display.clone();
        let answer = crate::child::within(TIMEOUT, move || {
            let (connection, screen) = RustConnection::connect(Some(&display))?;
            question(&Server { root: connection.setup().roots[screen].root, connection })
        });
        let answer = answer.unwrap_or_else(|| Err("it does not answer".into()));
        answer.map_err(|error| {
            refusal!(
                "cannot reach the window on display {} ({error})", self.display;
                "look for it by its title"
            )
        })
    }

    /// Whether the window shows this tty alone. `WINDOWID` is inherited, so it may be another terminal's.
    fn is_alone_in_window(&self, tty: &Tty) -> Result<bool> {
        let (window, terminal) = (self.window, holder_of(tty));
        let pid = self.ask(move |server| server.number(window, "_NET_WM_PID"))?;
        match terminal.filter(|terminal| pid == Some(terminal.id.pid as u32)) {
            Some(terminal) => Ok(ONE_TO_A_WINDOW.contains(&terminal.name.as_str()) || holds_one_tty(&terminal)),
            None => Err(refusal!(
                "Dotbar cannot bring this terminal to the front, as its WINDOWID is another program's";
                "look for {tty} by its title"
            )),
        }
    }
}

impl Terminal for X11 {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn detect(identity: &Identity) -> Option<Self> {
        // A display on another host is not this desktop.
        let display = Some(identity.get("DISPLAY")).filter(|display| display.starts_with(':'))?.to_owned();
        Some(Self { display, window: identity.get("WINDOWID").parse().ok()? })
    }

    fn check(&self, tty: &Tty) -> Result<()> {
        self.is_alone_in_window(tty).map(drop)
    }

    fn focus(&self, tty: &Tty) -> Result<Jump> {
        let is_alone = self.is_alone_in_window(tty)?;
        self.raise()?;
        Ok(if is_alone {
            Jump::Exact
        } else {
            Jump::Partial("The terminal's window is in front, but Dotbar cannot pick a tab in it".to_owned())
        })
    }

    fn front(&self, ttys: &[Tty], _may_script: bool) -> Result<Front> {
        if self.ask(|server| server.number(server.root, "_NET_ACTIVE_WINDOW"))? != Some(self.window) {
            return Ok(Front::Elsewhere);
        }
        let alone = ttys.iter().find(|tty| self.is_alone_in_window(tty).is_ok_and(|is_alone| is_alone));
        Ok(alone.cloned().map_or(Front::Unknown, Front::Tab))
    }
}
