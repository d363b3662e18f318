//! Keeps the facts in step with a wall clock that was set back.
//!
//! Hooks and agents' files are compared by the wall clock, so a time left in the future would outrank all that
//! happens until the clock got there again.

use serde_json::Value;

use super::{Facts, Stamp};

impl Facts {
    /// If a time in the facts is in the future, moves them all back by as much as the clock went.
    pub fn follow_clock(&mut self, now: Stamp) {
        let stamp = self.last_heard().max(self.visited_at).max(self.declarations.last_at());
        let traced = self.traces.values().flat_map(|trace| trace.clone().times().map(|ms| *ms));
        let others = [stamp.map(|at| at.ms), self.report.as_ref().map(|report| report.ms), self.approved_ms];
        let Some(newest_ms) = traced.chain(others).flatten().max().filter(|&ms| now.is_well_before(ms)) else { return };
        // The boot clock says what time it would be by now.
        let unmoved_ms = stamp
            .filter(|at| at.ns > 0)
            .map_or(newest_ms, |at| at.ms.saturating_add((now.ns.saturating_sub(at.ns) / 1_000_000) as i64));
        self.rewind(unmoved_ms.max(newest_ms).saturating_sub(now.ms));
    }

    fn rewind(&mut self, by_ms: i64) {
        let Ok(mut stored) = serde_json::to_value(&*self) else { return };
        rewind_fields(&mut stored, by_ms);
        let Ok(rewound) = serde_json::from_value::<Self>(stored) else { return };
        // The start is compared with the time of installing, which stays as it was written.
        let started_ms = std::mem::replace(self, rewound).started_ms;
        self.started_ms = started_ms;
        self.approvals.iter_mut().for_each(|approval| approval.value = approval.value.saturating_sub(by_ms));
    }
}

/// Wall times are in fields called `ms` or `…_ms`. Going by that, a new one cannot be forgotten here.
fn rewind_fields(stored: &mut Value, by_ms: i64) {
    match stored {
        Value::Array(items) => items.iter_mut().for_each(|item| rewind_fields(item, by_ms)),
        Value::Object(fields) => {
            for (name, field) in fields {
                match field.as_i64().filter(|_| name == "ms" || name.ends_with("_ms")) {
                    Some(ms) => *field = ms.saturating_sub(by_ms).into(),
                    None => rewind_fields(field, by_ms),
                }
            }
        }
        _ => {}
    }
}
