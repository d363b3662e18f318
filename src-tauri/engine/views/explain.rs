//! Why a tab shows what it shows.

use serde::Serialize;

use super::Row;
use crate::Engine;
use crate::agents::Launched;
use crate::owners::Tab;
use crate::status::{Change, Color, Evidence, Need, Reported, StartPhase};
use crate::tabs::remote::UNSEEN_FROM_OUTSIDE;
use crate::{clock, sessions, text};

#[derive(Debug, Serialize)]
pub struct Explanation {
    pub row: Row,
    /// `declared`, `hook`, `agent_file`, `process_table`, `launch`, `settings`, `link`, `silence` or `nothing`.
    pub decided_by: &'static str,
    pub evidence: Vec<EvidenceLine>,
    /// The oldest comes first.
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

fn describe(state: &Reported) -> &'static str {
    match state {
        Reported::Busy => "busy",
        Reported::Waiting(Need::Permission) => "waiting for permission",
        Reported::Waiting(Need::Question) => "waiting for an answer",
        Reported::Dialog => "a dialog is open",
        Reported::Idle => "idle",
        Reported::Shell => "a background shell runs",
        Reported::Finished(_) => "the turn finished",
        Reported::Interrupted => "the turn was cut short",
        Reported::Failed(_) => "the turn failed",
    }
}

pub fn explain(engine: &Engine, tab: &Tab) -> Explanation {
    let (session, now_ms) = (sessions::of_tab(engine, tab), clock::now().ms);
    let (row, facts) = (super::row(engine, &session, now_ms), &session.facts);
    let file = session.state_file.as_ref().map(|path| engine.paths.abbreviate(path)).unwrap_or_default();
    let mut evidence = Vec::new();
    let mut add =
        |source, says, ms| evidence.push(EvidenceLine { source, says, at: clock::iso(ms), age_ms: now_ms - ms });
    if let Some(declared) = &row.shown.declared {
        add("declared", text::dotted(&[declared.color.name(), &declared.label]), declared.at.ms);
    }
    match facts.hooks.heard_at {
        Some(at) if facts.is_followed_afar() => {
            add("far_side", facts.observed(now_ms).activity.name().to_owned(), at.ms)
        }
        Some(at) => add(Evidence::Hook.name(), facts.by_hooks_alone(now_ms).name().to_owned(), at.ms),
        None => {}
    }
    if let Some(ms) = facts.remote.as_ref().and_then(|remote| remote.lost_ms) {
        add(Evidence::Link.name(), "it has stopped answering".to_owned(), ms);
    }
    if let Some(report) = facts.report() {
        add(Evidence::AgentFile.name(), text::dotted(&[describe(&report.state), &file]), report.ms);
    }
    if let Some(ms) = facts.approved_ms {
        add(Evidence::ProcessTable.name(), "an approved command started".to_owned(), ms);
    }
    for given in &facts.given {
        add("inbox", given.value.words().to_owned(), given.at.ms);
    }
    let parking = facts.parking.filter(|_| row.shown.face.color == Color::Pink);
    parking.inspect(|parking| add("inbox", "you parked it".to_owned(), parking.at.ms));
    if let Some(reminder) = &row.shown.reminder {
        add("inbox", text::dotted(&["back in the queue", reminder.kind.words()]), row.shown.since_ms);
    }
    let progress = match facts.start.phase {
        StartPhase::Loading if facts.is_starting() => Some("It is still loading"),
        StartPhase::Asking(prompt) if facts.is_starting() => Some(prompt.words().1),
        _ => None,
    };
    progress.inspect(|says| add(Evidence::Launch.name(), (*says).to_owned(), facts.started_ms));
    if facts.start.is_blocked {
        let (home, running) = (&engine.paths.home, &tab.owner);
        for obstacle in (Launched { home, folder: &running.folder(home), running, facts }).obstacles() {
            add(Evidence::Settings.name(), format!("{}; {}", obstacle.finding, obstacle.remedy), facts.started_ms);
        }
    }
    let hooked = if facts.start.connected { "with" } else { "without" };
    let daemon =
        session.daemon.map(|daemon| format!("; the session runs in process {}", daemon.pid)).unwrap_or_default();
    let owner =
        format!("{} started as process {}, {hooked} Dotbar's hooks{daemon}", tab.owner.agent.display_name(), row.pid);
    let owner = row.remote.as_ref().map_or(owner, |place| {
        let how =
            if facts.is_followed_afar() { "`status explain` there has the evidence" } else { UNSEEN_FROM_OUTSIDE };
        format!("process {} stands for a session in {place}; {how}", row.pid)
    });
    add("owner", owner, facts.started_ms);
    let decided_by = match () {
        () if parking.is_some() || row.shown.reminder.is_some() => "inbox",
        () if row.shown.is_ruled_by_declaration() => "declared",
        () => row.shown.observed.evidence.name(),
    };
    let changes = session.record.and_then(|record| record.dotbar).map(|ours| ours.changes).unwrap_or_default();
    Explanation { row, decided_by, evidence, changes }
}
