//! What Dotbar does through the API that iTerm2 has for Python scripts.

mod connection;
mod messages;

use std::path::Path;

use parking_lot::Mutex;
use serde_json::Value;

use self::connection::Connection;
use self::messages::{Call, Nothing, ReadVariables, Receiver, Register, Request, Subscribe};
use crate::process::Tty;
use crate::terminals::{Link, Toolbelt};
use crate::{Result, refusal};

pub const TOOLBELT: Toolbelt = Toolbelt {
    connect: |home| Ok(Box::new(Connection::open(home)?)),
    directions: "Dotbar is in iTerm2's Toolbelt, which View → Toolbelt → Show Toolbelt opens (⇧⌘B).",
};

/// The session that has the keyboard within iTerm2. With no window, its parts are empty.
#[derive(Clone)]
pub struct Focus {
    pub is_app_active: bool,
    pub session_id: String,
    pub tty: Option<Tty>,
    /// The number of the pane that it shows, in tmux's control mode.
    pub pane: String,
}

static FOCUS: Mutex<Option<Focus>> = Mutex::new(None);

/// This is known only while a connection follows it.
pub fn focus() -> Option<Focus> {
    FOCUS.lock().clone()
}

/// A variable that is not set is empty.
fn variables<const N: usize>(connection: &mut Connection, session: &str, names: [&str; N]) -> Result<[String; N]> {
    let read = ReadVariables { session: session.to_owned(), names: names.map(str::to_owned).into() };
    let reply = connection.ask(Request { read_variables: Some(read), ..Request::default() })?;
    let mut values = reply.variables.unwrap_or_default().values.into_iter();
    Ok(names.map(|_| match values.next().and_then(|json| serde_json::from_str(&json).ok()) {
        Some(Value::String(text)) => text,
        Some(Value::Number(number)) => number.to_string(),
        _ => String::new(),
    }))
}

/// No AppleScript can do this. It connects by itself, since an open connection may be another process's.
pub fn set_tab_title(home: &Path, session: &str, title: &str) -> Result<()> {
    let mut connection = Connection::open(home)?;
    let [id] = variables(&mut connection, session, ["tab.id"])?;
    // A title is an interpolated string, in which `\(…)` is evaluated.
    let expression = format!("iterm2.set_title(title: {})", Value::from(title.replace('\\', r"\\")));
    let call = Call { expression, timeout_seconds: connection::TIMEOUT.as_secs_f64(), receiver: Receiver { id } };
    let called = connection.ask(Request { call: Some(call), ..Request::default() })?.called;
    called.and_then(|called| called.success).map(drop).ok_or_else(|| refusal!("iTerm2 did not take the title"))
}

fn follow(connection: &mut Connection, on_move: &dyn Fn(), goes_on: &dyn Fn() -> bool) -> Result<()> {
    let subscribe = Subscribe { is_wanted: true, kind: messages::FOCUS_EVENTS };
    let subscribed = connection.ask(Request { subscribe: Some(subscribe), ..Request::default() })?.subscribed;
    subscribed.filter(|status| status.code == 0).ok_or_else(|| refusal!("iTerm2 does not tell of its focus"))?;
    let now = connection.ask(Request { read_focus: Some(Nothing {}), ..Request::default() })?.focus;
    connection.heard.extend(now.unwrap_or_default().events);
    let mut is_app_active = false;
    while goes_on() {
        if connection.heard.is_empty() {
            connection.listen()?;
            continue;
        }
        is_app_active = connection.heard.drain(..).rev().find_map(|event| event.is_app_active).unwrap_or(is_app_active);
        // An event names a window or a tab, and only the session has a tty.
        let [session_id, tty, pane] = variables(connection, messages::ACTIVE_SESSION, ["id", "tty", "tmuxWindowPane"])?;
        *FOCUS.lock() = Some(Focus { is_app_active, session_id, tty: Tty::parse(&tty), pane });
        on_move();
    }
    Ok(())
}

impl Link for Connection {
    fn show_page(&mut self, url: &str, reveal: bool) -> Result<()> {
        let (name, identifier) = ("Dotbar".to_owned(), "app.dotbar.toolbelt".to_owned());
        let register = Register { name, identifier, kind: messages::WEB_PAGE, url: url.to_owned(), reveal };
        let status = self.ask(Request { register: Some(register), ..Request::default() })?.registered;
        match status.map(|status| status.code) {
            Some(0) => Ok(()),
            Some(2) => Err(refusal!("iTerm2 denied Dotbar a place in its Toolbelt"; "try again, and allow it")),
            _ => Err(refusal!("iTerm2 did not take the page for its Toolbelt"; "update iTerm2")),
        }
    }

    fn follow_focus(&mut self, on_move: &dyn Fn(), goes_on: &dyn Fn() -> bool) -> Result<()> {
        // A connection that is ending must not erase what its successor has learnt.
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock();
        let ended = follow(self, on_move, goes_on);
        *FOCUS.lock() = None;
        ended
    }
}
