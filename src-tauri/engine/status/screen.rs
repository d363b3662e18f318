//! What an agent's terminal tells where its hooks and files do not: when it was last typed in and drawn on.

use serde::{Deserialize, Serialize};

use super::{Activity, Evidence, Facts, Observed, Stamp};

/// Linux dates a terminal's use only this often.
const DATING_MS: i64 = 8000;
/// A shorter pause cannot be told from none.
const STILL_MS: i64 = DATING_MS + 3000;
/// A terminal answers the agent's queries as a turn ends, and that looks like a key.
const REPLY_MS: i64 = 1000;
/// How often to look for the key that ends a wait.
const LOOK_MS: i64 = 2000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Screen {
    /// When a key was pressed at a plan's menu.
    plan_answered_ms: Option<i64>,
    /// It is kept only in mid-turn, and only for an agent that draws whenever it works.
    drawing: Option<Drawing>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Drawing {
    /// It has drawn from this time to the next without a pause.
    since_ms: i64,
    last_ms: i64,
    /// When it stopped to wait. Our own paints draw too, so a single one does not undo this.
    stopped_ms: Option<i64>,
}

impl Facts {
    /// Takes one look at the terminal of an agent that draws whenever it works. A stop ends with a key, with a hook, or
    /// with drawing that lasts, as after the machine has slept.
    pub fn notice_screen(&mut self, typed_ms: i64, drawn_ms: i64, now_ms: i64) {
        let known = self.screen.drawing.take();
        if !self.observed(now_ms).activity.is_in_turn() {
            return;
        }
        let unbroken = known.filter(|known| drawn_ms - known.last_ms < STILL_MS);
        let since_ms = unbroken.map_or(drawn_ms, |known| known.since_ms);
        let acted_ms = self.hooks.heard_at.map_or(typed_ms, |at| at.ms.max(typed_ms));
        let has_stayed = |&ms: &i64| ms >= acted_ms && drawn_ms - since_ms.max(ms) < 2 * STILL_MS;
        let last_ms = drawn_ms.max(acted_ms);
        let stopped_ms = known.and_then(|known| known.stopped_ms).filter(has_stayed);
        let stopped_ms = stopped_ms.or((now_ms - last_ms >= STILL_MS).then_some(last_ms));
        self.screen.drawing = Some(Drawing { since_ms, last_ms, stopped_ms });

        // It draws nothing at a dialog, so drawing that goes on long after the last key is the approved tool's. With no
        // key since the dialog, it is a resize or our own paint.
        let is_outlasted = |at: &Stamp| {
            stopped_ms.is_none() && typed_ms > at.ms - DATING_MS && drawn_ms - at.ms.max(typed_ms) > STILL_MS
        };
        if let Some(asked_at) = self.open_dialog().map(|(_, dialog)| dialog.at).filter(is_outlasted) {
            self.approve(asked_at, typed_ms.max(asked_at.ms + 1));
        }
    }

    pub fn ends_in_plan(&self) -> bool {
        self.traces.get("").and_then(|trace| trace.planned_ms) > self.busy_ms
    }

    /// Whether the last turn proposed a plan, and nobody has been seen to answer.
    pub fn has_planned(&self) -> bool {
        let planned_ms = self.traces.get("").and_then(|trace| trace.planned_ms);
        planned_ms > self.busy_ms.max(self.screen.plan_answered_ms)
    }

    /// Nothing tells when a plan's menu is dismissed, so any key counts as the answer.
    pub fn notice_key(&mut self, typed_ms: i64, now_ms: i64) {
        let asked = self.observed(now_ms);
        if asked.activity == Activity::Question && typed_ms > asked.since_ms + REPLY_MS {
            self.screen.plan_answered_ms = Some(typed_ms);
        }
    }

    pub(super) fn with_screen(&self, observed: Observed, now_ms: i64) -> Observed {
        let look_again = |observed, ms| Observed { recheck_ms: Some(ms), ..observed };
        if observed.activity == Activity::Done && self.has_planned() {
            let asked = Observed::new(Activity::Question, "Review the plan", observed.since_ms, Evidence::AgentFile);
            return look_again(Observed { brief: "Review plan".to_owned(), ..asked }, now_ms + LOOK_MS);
        }
        let Some(drawing) = self.screen.drawing.filter(|_| observed.activity.is_in_turn()) else { return observed };
        let is_unanswered = |&ms: &i64| self.hooks.heard_at.is_none_or(|at| at.ms <= ms);
        // A tool's dialog has a hook, and a long command may leave the screen as it is.
        let is_between_calls = observed.activity == Activity::Working && !self.hooks.main.has_call_under_way();
        match drawing.stopped_ms.filter(is_unanswered) {
            Some(ms) if is_between_calls => look_again(Observed::wait(ms, Evidence::Screen), now_ms + LOOK_MS),
            Some(_) => look_again(observed, now_ms + LOOK_MS),
            None => look_again(observed, (drawing.last_ms + STILL_MS).max(now_ms + LOOK_MS)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::status::{Dialog, EventKind, Need, Queue};

    #[test]
    fn drawing_approves_a_dialog_only_after_a_key() {
        for (typed_ms, activity) in [(50_000, Activity::Permission), (101_000, Activity::Working)] {
            let (brief, detail) = ("Allow".to_owned(), "Allow it".to_owned());
            let dialog = Dialog { need: Need::Permission, call: None, brief, detail, queue: Queue::Never };
            let mut facts = Facts::default();
            facts.apply_event(&EventKind::Asked(dialog).into(), Stamp { ns: 1, ms: 100_000 });
            [108_000, 115_000].into_iter().for_each(|ms| facts.notice_screen(typed_ms, ms, ms));
            assert_eq!(facts.observed(115_000).activity, activity);
        }
    }
}
