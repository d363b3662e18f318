//! What goes on after the main agent's turn: subagents, teammates, goals and background tasks.

use super::last_words::asks;
use super::{Activity, Evidence, Facts, Observed, Report, Reported, Stamp};
use crate::text;

/// A turn that a goal or a teammate's report begins follows sooner than this.
const NEXT_TURN_MS: i64 = 3000;

impl Facts {
    /// Whether a goal began the last turn and still stands.
    fn has_goal(&self) -> bool {
        self.traces
            .get("")
            .is_some_and(|trace| trace.goal_turn_ms > trace.goal_ended_ms && trace.goal_turn_ms >= self.busy_ms)
    }

    fn running_subagents(&self) -> impl Iterator<Item = (&String, Stamp)> {
        let ended_ms = |id: &String| self.traces.get(id).and_then(|trace| trace.turn_ended_ms);
        self.hooks.running_subagents().into_iter().filter(move |(id, at)| ended_ms(id) < Some(at.ms))
    }

    /// The id of each subagent that runs or asks.
    pub fn busy_threads(&self) -> impl Iterator<Item = &str> {
        let is_busy = |id: &&str| self.is_asking(id) || self.running_subagents().any(|(running, _)| running == id);
        self.hooks.subagents.keys().map(String::as_str).filter(is_busy)
    }

    /// The id and the file of each subagent that is not known to have ended.
    pub fn subagent_transcripts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.running_subagents().filter_map(|(id, _)| {
            Some((id.as_str(), self.hooks.subagents.get(id)?.transcript.as_ref()?.value.as_str()))
        })
    }

    /// A turn that has ended is not the end while subagents or background tasks remain.
    pub(super) fn with_tasks(&self, mut turn: Observed, report: Option<&Report>, now_ms: i64) -> Observed {
        if !matches!(turn.activity, Activity::Done | Activity::Idle) || self.hooks.closed() {
            return turn;
        }
        let at_rest = report.filter(|report| matches!(report.state, Reported::Idle | Reported::Shell));
        let running = self.running_subagents().filter(|(_, at)| at_rest.is_none_or(|rest| rest.ms <= at.ms)).count();
        let running = running + self.teammates_at_work.unwrap_or(0);
        let began_ms = self.hooks.turn_at.map_or(turn.since_ms, |at| at.ms);
        let working = |detail: &str, evidence| Observed::new(Activity::Working, detail, began_ms, evidence);
        if running > 0 {
            return working(&format!("Waiting for {}", text::count(running, "subagent")), Evidence::Hook);
        }
        let tasks = self.hooks.tasks.as_ref();
        // The agent is about to read its last subagent's report.
        if tasks.is_some_and(|tasks| !tasks.value.subagents.is_empty() && tasks.at.ms >= turn.since_ms)
            && self.report.is_some()
            && at_rest.is_none()
        {
            return working("", Evidence::AgentFile);
        }
        if turn.activity == Activity::Done {
            // The work is over only with its last subagent, so a visit before that has not seen its end.
            let last_end_ms = self.hooks.last_subagent_end().map(|at| at.ms).filter(|&ms| ms > turn.since_ms);
            turn.since_ms = last_end_ms.unwrap_or(turn.since_ms);
            let has_mail = last_end_ms.is_some() && self.hooks.has_teammates();
            if (has_mail || self.has_goal()) && now_ms < turn.since_ms + NEXT_TURN_MS {
                return Observed { recheck_ms: Some(turn.since_ms + NEXT_TURN_MS), ..working("", Evidence::AgentFile) };
            }
        }
        let (listed_shells, others) = tasks.map_or((0, 0), |tasks| (tasks.value.shells, tasks.value.others));
        let shells = match at_rest.filter(|rest| tasks.is_none_or(|tasks| rest.ms > tasks.at.ms)) {
            Some(Report { state: Reported::Shell, .. }) => listed_shells.max(1),
            Some(_) => 0,
            None => listed_shells,
        };
        let question = if asks(&turn.detail) { turn.detail.as_str() } else { "" };
        match shells + others {
            0 => turn,
            left => Observed {
                activity: Activity::Background,
                detail: text::dotted(&[question, &format!("Watching {}", text::count(left, "background task"))]),
                ..turn
            },
        }
    }
}
