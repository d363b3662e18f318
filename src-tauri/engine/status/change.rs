//! The log of what a tab has shown. It holds states and times, and no text.

use serde::{Deserialize, Serialize};

use super::{Activity, Color, Evidence, Shown, Variant};

const KEPT: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub ms: i64,
    pub color: Color,
    pub variant: Variant,
    pub activity: Activity,
    pub evidence: Evidence,
    pub is_declared: bool,
}

impl Change {
    /// Adds what is shown now, if it differs from the last entry.
    pub fn log(mut log: Vec<Self>, shown: &Shown, ms: i64) -> Vec<Self> {
        let (color, variant, activity) = (shown.face.color, shown.face.variant, shown.observed.activity);
        if log.last().is_none_or(|last| (last.color, last.variant, last.activity) != (color, variant, activity)) {
            log.drain(..log.len().saturating_sub(KEPT - 1));
            log.push(Self {
                ms,
                color,
                variant,
                activity,
                evidence: shown.observed.evidence,
                is_declared: shown.is_ruled_by_declaration(),
            });
        }
        log
    }
}
