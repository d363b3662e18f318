//! The accounts' limits, which outlive the sessions that told of them.

use std::time::Duration;

use super::Store;
use crate::files::{self, Lock};
use crate::status::{AccountLimits, Accounts};
use crate::{Result, clock, refusal};

/// It lies among the records, whose folder is watched, so it must not end in `.json` as they do.
pub const LIMITS_FILE: &str = "limits";
const LOCK_WAIT: Duration = Duration::from_millis(100);

impl Store {
    pub fn limits(&self) -> Accounts {
        files::read_json(&self.folder.join(LIMITS_FILE)).unwrap_or_default()
    }

    /// Saves the word unless a newer one is there. A failure is only logged, since no dot depends on this.
    pub fn note_limits(&self, account: AccountLimits) {
        if let Err(error) = self.offer_limits(account) {
            self.log(&format!("limits: {error}"));
        }
    }

    fn offer_limits(&self, account: AccountLimits) -> Result<()> {
        let lock = Lock::take(&self.lock_path("limits.lock"), LOCK_WAIT)?;
        let _held = lock.ok_or_else(|| refusal!("another writer held the lock on the limits"))?;
        let mut accounts = self.limits();
        match accounts.offer(account, clock::now()) {
            true => files::replace_json(&self.folder.join(LIMITS_FILE), &accounts),
            false => Ok(()),
        }
    }
}
