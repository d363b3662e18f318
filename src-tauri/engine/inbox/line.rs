//! The connection that a hook or a listener keeps open, and the confirmations of what was sent on it.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use serde_json::Value;

use super::wire::{Confirmation, Connection, Delivery};
use crate::agents::channel::Line;
use crate::{Error, Result, clock, refusal, text};

/// How long a process inside an agent may wait before it acts on a message.
const ACT_WITHIN: Duration = Duration::from_secs(5);
/// It may begin just before that time is up.
const GRACE: Duration = Duration::from_millis(700);

/// Each message that is on its way, with its confirmation once that has come.
#[derive(Default)]
pub struct Confirmations {
    awaited: Mutex<Vec<(i64, Option<Confirmation>)>>,
    arrived: Condvar,
}

impl Confirmations {
    /// One that comes late, or was meant for an earlier supervisor, is dropped.
    pub fn take(&self, confirmation: Confirmation) {
        if let Some((_, slot)) = self.awaited.lock().iter_mut().find(|(id, _)| *id == confirmation.id) {
            *slot = Some(confirmation);
        }
        self.arrived.notify_all();
    }

    fn wait(&self, id: i64, deadline: Instant) -> Option<Confirmation> {
        let mut awaited = self.awaited.lock();
        self.arrived.wait_while_until(
            &mut awaited,
            |all| all.iter().any(|(its, slot)| *its == id && slot.is_none()),
            deadline,
        );
        awaited.extract_if(.., |(its, _)| *its == id).next()?.1
    }
}

pub struct OpenLine {
    pub connection: Connection,
    pub confirmations: Arc<Confirmations>,
}

impl OpenLine {
    /// The other end never speaks on it, so anything to read is its end.
    pub fn is_open(&self) -> bool {
        !self.connection.is_ready(Duration::ZERO)
    }
}

/// The clock keeps the ids of one supervisor apart from those of the one before.
fn next_id(now_ms: i64) -> i64 {
    static LAST: AtomicI64 = AtomicI64::new(0);
    LAST.fetch_max(now_ms, Ordering::Relaxed);
    LAST.fetch_add(1, Ordering::Relaxed)
}

impl Line for OpenLine {
    fn send(&self, message: Value) -> Result<()> {
        let Value::Object(message) = message else { return Err(refusal!("a message must be an object")) };
        let (now_ms, began) = (clock::now().ms, Instant::now());
        // A process that was held up must not act on what the user has since been told had failed.
        let (id, until_ms) = (next_id(now_ms), now_ms + ACT_WITHIN.as_millis() as i64);
        self.confirmations.awaited.lock().push((id, None));
        let is_sent = self.connection.write(&Delivery { id, until_ms, message }).is_ok();
        match self.confirmations.wait(id, if is_sent { began + ACT_WITHIN + GRACE } else { began }) {
            Some(Confirmation { error, .. }) => error.map_or(Ok(()), |cause| Err(Error::refused(text::detail(&cause)))),
            None => Err(refusal!("the agent did not confirm that it took this"; "look at its tab")),
        }
    }
}
