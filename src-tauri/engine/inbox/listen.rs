//! The child that an agent's extension keeps, since that is the one way into a process which all of them have.
//!
//! It prints each message for its parent on a line: `{"id": 1, "until_ms": 1798551954120, …}`. The parent acts on it
//! unless that time has passed, and writes a line back: `{"id": 1}`, or `{"id": 1, "error": "the cause"}`. A parent
//! that cannot write to a running child gives that line to a second one, which only confirms.

use std::io::{self, Write};
use std::os::unix::process::parent_id;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use serde_json::Value;

use super::wire::{Call, Connection, Delivery};
use crate::owners::CallerPlace;
use crate::process::{self, Kernel, Pid, ProcessId, Table};
use crate::{Engine, Result, refusal};

const TIMEOUT: Duration = Duration::from_secs(2);
const RETRY: Duration = Duration::from_secs(1);

/// Runs until standard input ends, or with `has_input` false until the parent does.
pub fn listen(engine: &Engine, has_input: bool) -> Result<()> {
    let ended = || refusal!("the parent process has ended");
    let host = Kernel.process(parent_id() as Pid).ok_or_else(ended)?.id;
    // A headless run has no card, so nothing will come for it.
    if matches!(engine.owners().place_of(host.pid), CallerPlace::Nowhere(_)) {
        return Ok(());
    }
    let own_engine = Engine::load()?;
    std::thread::spawn(move || {
        loop {
            if let Some(connection) = Connection::open(&own_engine, TIMEOUT) {
                pass_on(connection, host).ok();
            }
            std::thread::sleep(RETRY);
        }
    });
    if has_input {
        confirm(engine);
        return Ok(());
    }
    let exit = process::exit_descriptor(host.pid).map_err(|error| refusal!("cannot follow the parent: {error}"))?;
    while host.alive().is_some() && poll(&mut [PollFd::new(&exit, PollFlags::IN)], None).is_err() {}
    Ok(())
}

/// Passes each line of standard input on to the supervisor.
pub fn confirm(engine: &Engine) {
    let lines = io::stdin().lines().map_while(io::Result::ok);
    for confirmation in lines.filter_map(|line| serde_json::from_str(&line).ok()) {
        Connection::open(engine, TIMEOUT).map(|connection| connection.write(&Call::Confirm(confirmation)));
    }
}

fn pass_on(mut connection: Connection, host: ProcessId) -> io::Result<()> {
    connection.write(&Call::Listen { host })?;
    connection.stream().set_read_timeout(None)?;
    loop {
        let Delivery { id, until_ms, mut message } = connection.read()?;
        message.extend([("id".to_owned(), id.into()), ("until_ms".to_owned(), until_ms.into())]);
        writeln!(io::stdout(), "{}", Value::Object(message))?;
    }
}
