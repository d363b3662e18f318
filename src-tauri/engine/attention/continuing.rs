//! Tells the sessions of an incident to go on. The plan is in each session's record, so it outlives a supervisor.

use crate::owners::Tab;
use crate::sessions::{self, Session};
use crate::status::Continuation;
use crate::tabs::{self, Timeouts};
use crate::views::{self, Incident};
use crate::{Engine, Error, Result, clock, inbox, refusal};

const PROMPT: &str = "Continue where you stopped.";
/// The API's clock may be behind ours.
const AFTER_RESET_MS: i64 = 15_000;

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Continuing {
    Now,
    AtReset,
    Cancel,
}

/// Plans or cancels the prompt for each member that can take one. Returns how many that were.
pub fn plan_continuing(engine: &Engine, incident: &Incident, how: Continuing) -> Result<usize> {
    let now = clock::now();
    let due_ms = match how {
        Continuing::Now => Some(now.ms),
        Continuing::AtReset => {
            let reset_ms = incident.row.resets_at.as_deref().and_then(clock::parse_iso);
            Some(reset_ms.ok_or_else(|| refusal!("the agent gave no time for a reset"))? + AFTER_RESET_MS)
        }
        Continuing::Cancel => None,
    };
    if due_ms.is_some() {
        inbox::check_may_reply(engine)?;
    }
    let mut count = 0;
    for tab in engine.owners().tabs().iter().filter(|tab| incident.members.contains(&tab.owner.process.id.to_string()))
    {
        tabs::observe(engine, tab, Timeouts::other_tab(), now, |session| {
            let was_planned = session.facts.continuation.take().is_some_and(|plan| plan.due_ms.is_some());
            if due_ms.is_some() && can_continue(engine, session, now.ms) {
                session.facts.continuation = Some(Continuation { asked_ms: now.ms, due_ms, failure: None });
            }
            count += usize::from(if due_ms.is_some() { session.facts.continuation.is_some() } else { was_planned });
        })?;
    }
    match (&incident.why_not, due_ms, count) {
        (Some(why), Some(_), 0) => Err(Error::refused(why)),
        _ => Ok(count),
    }
}

fn can_continue(engine: &Engine, session: &Session, now_ms: i64) -> bool {
    let shown = session.shown(engine, now_ms);
    views::cause_key(engine, session, &shown).is_some()
        && !views::resumes_alone(session, &shown, now_ms)
        && inbox::channel_of(engine, session).is_ok()
}

/// Whether the session's turn to be continued has come.
pub(crate) fn is_due(session: &Session, now_ms: i64) -> bool {
    let facts = &session.facts;
    facts.continuation.as_ref().is_some_and(|plan| plan.due_ms.is_some_and(|ms| ms <= now_ms))
        && facts.standing_continuation(&facts.observed(now_ms)).is_some()
}

/// Gives the prompt, unless the session has moved on. It is marked as tried first, so that it is never given twice.
pub(crate) fn continue_now(engine: &Engine, tab: &Tab) -> Result<()> {
    let mut is_wanted = false;
    tabs::observe(engine, tab, Timeouts::other_tab(), clock::now(), |session| {
        if is_due(session, clock::now().ms) {
            is_wanted = can_continue(engine, session, clock::now().ms);
            session.facts.continuation.iter_mut().for_each(|plan| plan.due_ms = None);
        }
    })?;
    let send = || inbox::reply(engine, tab.owner.process.id, sessions::of_tab(engine, tab).facts.session_id(), PROMPT);
    let Some(Err(failure)) = is_wanted.then(send) else { return Ok(()) };
    tabs::observe(engine, tab, Timeouts::other_tab(), clock::now(), |session| {
        let failure = format!("{} was not continued: {}", session.facts.name(), failure.problem);
        session.facts.continuation.iter_mut().for_each(|plan| plan.failure = Some(failure.clone()));
    })
}
