//! What the engine on the far side says of one session. It is states, times and lines of text, and is not trusted.

use serde::{Deserialize, Serialize};

use super::{Activity, ContextUse, Declaration, Declared, Evidence, Facts, Observed, Stamp, Ticket, fit_label};
use crate::text;

const OLDEST_MS: i64 = 365 * 86_400_000;
/// A time that a report has put later by more than this came over a link that had stalled.
const HELD_UP_MS: i64 = 2000;
const SHORT_CHARS: usize = 80;

/// The sessions that one login shows.
#[derive(Debug, Serialize, Deserialize)]
pub struct FarReport {
    /// The far side's clock may be off, so its times count only as ages.
    pub now_ms: i64,
    pub sessions: Vec<FarState>,
}

/// Its times are milliseconds by the far side's clock.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FarState {
    pub id: String,
    pub agent: String,
    pub window: String,
    pub is_out_of_sight: bool,
    pub ticket: Ticket,
    session_id: String,
    pub(super) name: String,
    project: String,
    activity: Activity,
    detail: String,
    brief: String,
    evidence: Evidence,
    pub(super) context: Option<ContextUse>,
    declared: Option<Declared>,
    since: i64,
    prompted: Option<i64>,
    asked: Option<i64>,
    turn_began: Option<i64>,
    visited: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct HeldState {
    pub state: FarState,
    /// When its activity began, by our clock.
    since_ms: i64,
}

impl HeldState {
    pub fn observed(&self) -> Observed {
        let FarState { activity, detail, brief, evidence, .. } = &self.state;
        Observed { brief: brief.clone(), ..Observed::new(*activity, detail, self.since_ms, *evidence) }
    }
}

impl FarState {
    pub fn of(facts: &Facts, id: String, agent: &str, context: Option<ContextUse>, now_ms: i64) -> Self {
        let Observed { activity, detail, brief, since_ms, evidence, .. } = facts.observed(now_ms);
        let ms = |at: Option<Stamp>| at.map(|at| at.ms);
        Self {
            id,
            agent: agent.to_owned(),
            window: String::new(),
            is_out_of_sight: false,
            ticket: facts.ticket(),
            session_id: facts.session_id().to_owned(),
            name: facts.name(),
            project: facts.project(),
            activity,
            detail,
            brief,
            evidence,
            context,
            declared: facts.declarations.current(),
            since: since_ms,
            prompted: ms(facts.hooks.prompt_at),
            asked: ms(facts.hooks.asked_at),
            turn_began: ms(facts.hooks.turn_at),
            visited: ms(facts.visited_at),
        }
    }

    fn made_harmless(mut self) -> Self {
        let Self { id, agent, window, ticket, session_id, name, project, brief, .. } = &mut self;
        for line in [id, agent, window, &mut ticket.id, &mut ticket.source, session_id, name, project, brief] {
            *line = text::shorten(&text::masked_line(line), SHORT_CHARS);
        }
        self.detail = text::detail(&self.detail);
        self.declared.iter_mut().for_each(|declared| declared.label = fit_label(&declared.label));
        self.context.iter_mut().for_each(|context| context.percent = context.percent.min(100));
        self
    }
}

impl Facts {
    /// Takes what the far side said at `far_now_ms`, and what arrived `at`. A time is put on our clock only when it
    /// changes, or the delay of each report would move it.
    pub fn apply_far_state(&mut self, state: FarState, far_now_ms: i64, at: Stamp) {
        let (state, remote) = (state.made_harmless(), self.remote.get_or_insert_default());
        let ours = |far_ms: i64| Stamp { ms: at.ms - far_now_ms.saturating_sub(far_ms).clamp(0, OLDEST_MS), ..at };
        if let Some(held) = remote.told.as_mut().filter(|held| held.since_ms > ours(state.since).ms + HELD_UP_MS) {
            held.since_ms = ours(state.since).ms;
        }
        if remote.told.as_ref().is_some_and(|held| held.state == state) {
            return;
        }
        let held = remote.told.take();
        let since_ms = held.as_ref().filter(|held| held.state.since == state.since).map(|held| held.since_ms);
        let before = held.map(|held| held.state).unwrap_or_default();
        (remote.agent, remote.window) = (state.agent.clone(), state.window.clone());
        remote.is_out_of_sight = state.is_out_of_sight;
        remote.told = Some(HeldState { since_ms: since_ms.unwrap_or(ours(state.since).ms), state: state.clone() });

        for (slot, was, is) in [
            (&mut self.hooks.prompt_at, before.prompted, state.prompted),
            (&mut self.hooks.asked_at, before.asked, state.asked),
            (&mut self.hooks.turn_at, before.turn_began, state.turn_began),
        ] {
            if was != is {
                *slot = is.map(ours);
            }
        }
        let new_visit = state.visited.filter(|_| state.visited != before.visited).map(ours);
        if let Some(visit) = new_visit.filter(|visit| !self.visited_since(visit.ms)) {
            self.visit(visit);
        }
        if let Some(new) = state.declared.filter(|new| before.declared.as_ref() != Some(new)) {
            let variant_at = ours(new.variant_at.ms);
            let declaration = match before.declared {
                Some(old) if old.at == new.at => Declaration::Variant(new.variant),
                _ => Declaration::Set(Declared {
                    variant_at,
                    ..Declared::new(new.color, &new.label, new.variant, ours(new.at.ms))
                }),
            };
            self.declarations.add(variant_at, declaration);
        }
        self.hooks.heard_at = Some(at);
        (self.found.session_id, self.naming.repository) = (state.session_id, state.project);
        self.found_ticket = Some(state.ticket).filter(|ticket| !ticket.id.is_empty());
        self.settle_names();
    }

    pub(super) fn told(&self) -> Option<&HeldState> {
        self.remote.as_ref()?.told.as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::status::{Color, EventKind, Variant};

    fn at(ms: i64) -> Stamp {
        Stamp { ns: ms as u64 * 1_000_000, ms }
    }

    /// The far side's clock is a day ahead.
    const AHEAD: i64 = 86_400_000;

    fn tell(near: &mut Facts, far: &Facts, sent_ms: i64, delay_ms: i64) {
        let state = FarState::of(far, "1".into(), "claude", None, AHEAD + sent_ms);
        near.apply_far_state(state, AHEAD + sent_ms, at(sent_ms + delay_ms));
    }

    #[test]
    fn a_time_is_put_on_our_clock_once_and_a_visit_here_outlasts_an_earlier_one_there() {
        let (mut near, mut far) = (Facts::default(), Facts::default());
        far.apply_event(&EventKind::prompted("go", true).into(), at(AHEAD + 1000));
        tell(&mut near, &far, 5000, 0);
        assert_eq!((near.observed(5000).activity, near.observed(5000).since_ms), (Activity::Working, 1000));
        near.visit(at(7000));
        far.visit(at(AHEAD + 6000));
        tell(&mut near, &far, 8000, 900);
        assert_eq!((near.observed(9000).since_ms, near.visited_at), (1000, Some(at(7000))));
    }

    #[test]
    fn the_next_report_corrects_the_age_that_a_stalled_link_gave() {
        let (mut near, mut far) = (Facts::default(), Facts::default());
        far.apply_event(&EventKind::prompted("go", true).into(), at(AHEAD + 1000));
        tell(&mut near, &far, 1000, 600_000);
        tell(&mut near, &far, 601_000, 0);
        assert_eq!(near.observed(601_000).since_ms, 1000);
    }

    #[test]
    fn a_parking_there_lapses_here_with_the_next_prompt() {
        let (mut near, mut far) = (Facts::default(), Facts::default());
        let parked = Declared::new(Color::Pink, "later", Variant::Plain, at(AHEAD + 2000));
        far.apply_event(&EventKind::prompted("go", true).into(), at(AHEAD + 1000));
        far.declarations.add(parked.at, Declaration::Set(parked));
        tell(&mut near, &far, 3000, 0);
        assert_eq!(near.declared().map(|declared| (declared.color, declared.at.ms)), Some((Color::Pink, 2000)));
        far.apply_event(&EventKind::prompted("on", true).into(), at(AHEAD + 4000));
        tell(&mut near, &far, 4000, 0);
        assert_eq!(near.declared(), None);
    }
}
