//! Why a tab shows what it shows.

use serde::Serialize;

use super::{Engine, Row, UNSEEN_FROM_OUTSIDE};
use crate::owners::Tab;
use crate::status::{Change, Evidence, Need, Reported};
use crate::{clock, text};

#[derive(Debug, Serialize)]
pub struct Explanation {
    pub row: Row,
    /// `declared`, `hook`, `agent_file`, `process_table`, `silence` or `nothing`.
    pub decided_by: &'static str,
    pub evidence: Vec<EvidenceLine>,
    /// The oldest first.
    pub changes: Vec<Change>,
}

/// The newest thing that one source said.
#[derive(Debug, Serialize)]
pub struct EvidenceLine {
    pub source: &'static str,
    pub says: String,
    pub at: String,
    pub age_ms: i64,
}

impl Evidence {
    pub fn name(self) -> &'static str {
        ["hook", "agent_file", "process_table", "silence", "nothing"][self as usize]
    }
}

fn describe(state: &Reported) -> &'static str {
    match state {
        Reported::Busy => "busy",
        Reported::Waiting(Need::Permission) => "waiting for permission",
        Reported::Waiting(Need::Question) => "waiting for an answer",
        Reported::Idle => "idle",
        Reported::Shell => "a background shell runs",
        Reported::Finished(_) => "the turn finished",
        Reported::Interrupted => "the turn was cut short",
        Reported::Failed(_) => "the turn failed",
    }
}

impl Engine {
    pub fn explain(&self, tab: &Tab) -> Explanation {
        let (session, now_ms) = (self.session(tab, ""), clock::now().ms);
        let (row, facts) = (self.row(session.view(), None, now_ms), &session.facts);
        let exhibit =
            |source, says: String, ms: i64| EvidenceLine { source, says, at: clock::iso(ms), age_ms: now_ms - ms };
        let declared = row.shown.declared.as_ref().map(|declared| {
            exhibit("declared", text::dotted(&[declared.color.name(), &declared.label]), declared.at.ms)
        });
        let hook = facts
            .hooks
            .heard_at
            .map(|at| exhibit(Evidence::Hook.name(), facts.by_hooks_alone(now_ms).name().to_owned(), at.ms));
        let file = session.state_file.as_ref().map(|path| self.paths.abbreviate(path)).unwrap_or_default();
        let report = facts.report().map(|report| {
            exhibit(Evidence::AgentFile.name(), text::dotted(&[describe(&report.state), &file]), report.ms)
        });
        let approval = facts
            .approved_ms
            .map(|ms| exhibit(Evidence::ProcessTable.name(), "an approved command started".to_owned(), ms));
        let hooked = if facts.connected { "with" } else { "without" };
        let host = session.host.map(|host| format!("; the session runs in process {}", host.pid)).unwrap_or_default();
        let owner =
            format!("{} started as process {}, {hooked} Dotbar's hooks{host}", tab.owner.agent.display_name(), row.pid);
        let owner = row.remote.as_ref().map_or(owner, |place| {
            format!("`status wrap` started as process {}; events come from {place} through the broker, so {UNSEEN_FROM_OUTSIDE}", row.pid)
        });
        let evidence = [declared, hook, report, approval, Some(exhibit("owner", owner, facts.started_ms))]
            .into_iter()
            .flatten()
            .collect();
        let decided_by =
            if row.shown.is_ruled_by_declaration() { "declared" } else { row.shown.observed.evidence.name() };
        let changes = session.record.and_then(|record| record.own).map(|own| own.changes).unwrap_or_default();
        Explanation { row, decided_by, evidence, changes }
    }
}
