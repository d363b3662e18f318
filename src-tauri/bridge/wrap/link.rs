//! Notices when an ssh link stops answering. The question goes to the far side and back to the broker, so it needs no
//! program there, and it is asked only while this machine is awake.

use std::io::{ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use dotbar_engine::owners::Tab;
use dotbar_engine::{Engine, sessions, tabs};

use crate::broker;
use crate::http::HEALTH_PATH;

const PAUSE: Duration = Duration::from_secs(4);
const PATIENCE: Duration = Duration::from_secs(8);
/// ssh writes a line on the terminal for each question that sshd turns down.
const REFUSALS: usize = 2;

/// `socket` is the near end of the forward that leads to the far side's socket.
pub fn watch(engine: &Engine, tab: &Tab, socket: &Path) {
    // Returns whether it was saved.
    let note = |is_lost| {
        let noted = tabs::remote::set_link_lost(engine, tab, is_lost);
        noted.inspect_err(|error| engine.store.log(&format!("wrap: {error}"))).is_ok()
    };
    let (mut refusals, mut is_shown_lost) = (0, false);
    while refusals < REFUSALS {
        std::thread::sleep(PAUSE);
        let facts = sessions::of_tab(engine, tab).facts;
        let has_dot = facts.has_own_status() || facts.far().next().is_some();
        let is_due = (has_dot || is_shown_lost) && broker::ensure(engine).is_ok();
        let Some(Ok(stream)) = is_due.then(|| UnixStream::connect(socket)) else { continue };
        let is_answered = ask(stream, || {
            is_shown_lost = true;
            note(true);
        });
        refusals = if is_answered { 0 } else { refusals + 1 };
        is_shown_lost = is_shown_lost && !note(false);
    }
}

/// Waits for as long as the link lasts. Any answer will do, so the question has no token.
fn ask(mut stream: UnixStream, when_overdue: impl FnOnce()) -> bool {
    write!(stream, "GET {HEALTH_PATH} HTTP/1.1\r\n\r\n").ok();
    let mut read = |limit| stream.set_read_timeout(limit).and_then(|()| stream.read_exact(&mut [0]));
    match read(Some(PATIENCE)) {
        Err(error) if error.kind() == ErrorKind::WouldBlock => {
            when_overdue();
            read(None).is_ok()
        }
        answer => answer.is_ok(),
    }
}
