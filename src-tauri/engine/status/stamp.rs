//! When something happened, and a value that keeps only its newest version.

use serde::{Deserialize, Serialize};

/// How far ahead of our clock a file server's may be.
const SKEW_MS: i64 = 5000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Stamp {
    /// This counts from boot. It orders our own events, whatever the wall clock does.
    pub ns: u64,
    /// This counts from 1970. It gives ages, and compares with the times in agents' files.
    pub ms: i64,
}

impl Stamp {
    /// Whether `ms` is so far ahead of this moment that the clock must have been set back since.
    pub fn is_well_before(self, ms: i64) -> bool {
        ms > self.ms.saturating_add(SKEW_MS)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Latest<T> {
    pub at: Stamp,
    pub value: T,
}

impl<T> Latest<T> {
    /// Puts `value` in `slot` unless something newer is there.
    pub fn offer(slot: &mut Option<Self>, at: Stamp, value: T) {
        if slot.as_ref().is_none_or(|held| held.at < at) {
            *slot = Some(Self { at, value });
        }
    }

    /// Adds `value` to a list in time order, of which only the newest `keep` stay.
    pub fn insert(list: &mut Vec<Self>, at: Stamp, value: T, keep: usize) {
        if let Err(index) = list.binary_search_by_key(&at, |held| held.at) {
            list.insert(index, Self { at, value });
            list.drain(..list.len().saturating_sub(keep));
        }
    }
}

pub(super) fn advance(slot: &mut Option<Stamp>, at: Stamp) {
    *slot = (*slot).max(Some(at));
}
