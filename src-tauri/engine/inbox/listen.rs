//! The child that an agent's extension keeps, since that is the one way into a process which all of them have.
//!
//! It prints each message for its parent on a line: `{"id": 1, "until_ms": 1798551954120, …}`. The parent acts on it
//! unless that time has passed, and writes a line back: `{"id": 1}`, or `{"id": 1, "error": "the cause"}`.

use std::io::{self, Write};
use std::os::unix::process::parent_id;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::wire::{Call, Connection, Outcome};
use crate::process::{Kernel, Pid, ProcessId, Table};
use crate::{Engine, Result, clock, refusal, text};

const TIMEOUT: Duration = Duration::from_secs(2);
const RETRY: Duration = Duration::from_secs(1);
/// The parent may begin just before its time is up.
const GRACE_MS: i64 = 500;

#[derive(Deserialize)]
struct Confirmation {
    id: u64,
    error: Option<String>,
}

/// Runs until standard input ends, as it does when the parent goes.
pub fn listen(engine: Engine) -> Result<()> {
    let host = Kernel.process(parent_id() as Pid).ok_or_else(|| refusal!("the parent process has ended"))?.id;
    let (confirm, confirmations) = mpsc::channel();
    std::thread::spawn(move || {
        let mut sent = 0;
        loop {
            if let Some(connection) = Connection::open(&engine, TIMEOUT) {
                pass_on(connection, host, &confirmations, &mut sent).ok();
            }
            std::thread::sleep(RETRY);
        }
    });
    let lines = io::stdin().lines().map_while(io::Result::ok);
    lines.filter_map(|line| serde_json::from_str(&line).ok()).for_each(|confirmation| drop(confirm.send(confirmation)));
    Ok(())
}

fn pass_on(
    mut connection: Connection,
    host: ProcessId,
    confirmations: &Receiver<Confirmation>,
    sent: &mut u64,
) -> io::Result<()> {
    connection.write(&Call::Listen { host })?;
    connection.stream().set_read_timeout(None)?;
    loop {
        let (until_ms, mut message): (i64, Map<String, Value>) = connection.read()?;
        *sent += 1;
        message.extend([("id".to_owned(), (*sent).into()), ("until_ms".to_owned(), until_ms.into())]);
        writeln!(io::stdout(), "{}", Value::Object(message))?;
        let left = || Duration::from_millis((until_ms + GRACE_MS - clock::now().ms).max(0) as u64);
        let mut coming = std::iter::from_fn(|| confirmations.recv_timeout(left()).ok());
        let confirmation = coming.find(|confirmation| confirmation.id == *sent).ok_or(io::ErrorKind::TimedOut)?;
        connection.write(&confirmation.error.map_or(Outcome::Ok(()), |cause| Err(text::detail(&cause))))?;
    }
}
