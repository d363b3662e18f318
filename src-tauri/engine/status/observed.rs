//! The observed half: one activity from the hooks and the agent's own file together.

use serde::{Deserialize, Serialize};

use super::hooks::Step;
use super::{Dialog, Facts, Need, Report, Reported, Stamp};
use crate::text;

/// Claude's file says `idle` for up to 55 ms between two turns.
const IDLE_DEBOUNCE_MS: i64 = 120;
/// A file that still says `busy` this long after a stop shows that another hook kept the turn going.
const STOP_GRACE_MS: i64 = 3000;
/// How long after the file a hook may tell of the same turn, and the file after the hook.
const LATE_HOOK_MS: i64 = 1000;
/// How far apart the hook and the file may date one dialog.
const DIALOG_SKEW_MS: i64 = 2000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Activity {
    Working,
    Idle,
    Done,
    Background,
    Permission,
    Question,
    Error,
    #[default]
    Unknown,
}

impl Activity {
    pub fn name(self) -> &'static str {
        ["working", "idle", "done", "background", "permission", "question", "error", "unknown"][self as usize]
    }

    pub fn is_in_turn(self) -> bool {
        self == Self::Working || self.is_dialog()
    }

    pub fn is_dialog(self) -> bool {
        matches!(self, Self::Permission | Self::Question)
    }
}

/// Which source decided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    Hook,
    AgentFile,
    /// An approved command was seen to start.
    ProcessTable,
    /// It started with our hooks in place and has sent nothing, so it is at its first prompt.
    Silence,
    #[default]
    Nothing,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Observed {
    pub activity: Activity,
    pub detail: String,
    /// A few words for the title, where the activity needs the user.
    pub brief: String,
    pub since_ms: i64,
    pub evidence: Evidence,
    /// When the same facts will give another answer.
    pub recheck_ms: Option<i64>,
}

impl Observed {
    fn new(activity: Activity, detail: &str, since_ms: i64, evidence: Evidence) -> Self {
        let brief = if activity == Activity::Error { "API error" } else { "" };
        Self { activity, detail: detail.to_owned(), brief: brief.to_owned(), since_ms, evidence, recheck_ms: None }
    }

    fn dialog(need: Need, dialog: Option<&Dialog>, since_ms: i64, evidence: Evidence) -> Self {
        let (activity, plain) = match need {
            Need::Permission => (Activity::Permission, "Wants permission"),
            Need::Question => (Activity::Question, "Has a question"),
        };
        let (brief, detail) = dialog.map_or((plain, plain), |dialog| (&dialog.brief, &dialog.detail));
        Self { brief: brief.to_owned(), ..Self::new(activity, detail, since_ms, evidence) }
    }
}

impl Facts {
    pub fn observed(&self, now_ms: i64) -> Observed {
        if let Some(dialog) = self.dialog() {
            return dialog;
        }
        let mut report = self.report.clone();
        let mut recheck_ms = None;
        if let Some(fresh) = report
            .take_if(|report| report.state == Reported::Idle && (0..IDLE_DEBOUNCE_MS).contains(&(now_ms - report.ms)))
        {
            recheck_ms = Some(fresh.ms + IDLE_DEBOUNCE_MS);
            // With no hook to fall back on, the debounce could only say "unknown".
            report = self.hooks.main.step.is_none().then_some(fresh);
        }
        let turn = self.turn(report.as_ref(), now_ms);
        Observed { recheck_ms: recheck_ms.or(turn.recheck_ms), ..self.with_tasks(turn, report.as_ref()) }
    }

    pub fn by_hooks_alone(&self, now_ms: i64) -> Activity {
        let mut alone = Self::default();
        alone.hooks = self.hooks.clone();
        alone.observed(now_ms).activity
    }

    fn dialog(&self) -> Option<Observed> {
        if let Some((_, open)) = self.open_dialog() {
            let mut observed = Observed::dialog(open.value.need, Some(&open.value), open.at.ms, Evidence::Hook);
            if observed.detail.is_empty()
                && let Some(Step::Working(call)) = self.hooks.main.step.as_ref().map(|step| &step.value)
            {
                observed.detail = call.split_once(": ").map_or("", |(_, subject)| subject).to_owned();
            }
            return Some(observed);
        }
        let Some(Report { state: Reported::Waiting(need), ms }) = self.report else { return None };
        let dialogs = self.hooks.threads().filter_map(|(_, thread)| Some((thread, thread.dialogs.last()?)));
        let same_dialog =
            dialogs.filter(|(_, dialog)| dialog.at.ms >= ms - DIALOG_SKEW_MS).max_by_key(|(_, dialog)| dialog.at);
        let ended = same_dialog
            .map_or(self.hooks.main.settled_at, |(thread, dialog)| thread.ended_at(dialog.value.call, dialog.at));
        if ended.is_some_and(|at| at.ms > ms) {
            return None;
        }
        let dialog = same_dialog.filter(|_| ended.is_none()).map(|(_, dialog)| &dialog.value);
        Some(Observed::dialog(dialog.map_or(need, |dialog| dialog.need), dialog, ms, Evidence::AgentFile))
    }

    /// The main agent's turn, leaving aside what it started.
    fn turn(&self, report: Option<&Report>, now_ms: i64) -> Observed {
        let (hooked, filed) = (self.turn_by_hooks(), report.map(turn_by_file));
        let ((at_ms, hooked), filed) = match (hooked, filed) {
            (Some(hooked), Some(filed)) => (hooked, filed),
            (Some((_, only)), None) | (None, Some(only)) => return only,
            (None, None) if self.connected => {
                return Observed::new(Activity::Idle, "", self.started_ms, Evidence::Silence);
            }
            (None, None) => return Observed::new(Activity::Unknown, "", self.started_ms, Evidence::Nothing),
        };
        let file_is_later = filed.since_ms > at_ms;
        let is_of_this_turn = self.hooks.turn_at.is_some_and(|began| filed.since_ms > began.ms);
        let is_wordless_finish = hooked.activity == Activity::Done && hooked.detail.is_empty();
        match (hooked.activity == Activity::Working, filed.activity == Activity::Working) {
            (true, true) if file_is_later => Observed { detail: hooked.detail, ..filed },
            (true, true) => Observed { since_ms: hooked.since_ms.max(filed.since_ms), ..hooked },
            (true, false) if file_is_later => filed,
            // A turn that was cut short at once can be over before its hook has even started.
            (true, false) if self.busy_ms.is_some_and(|ms| ms < filed.since_ms && at_ms - ms < LATE_HOOK_MS) => {
                if now_ms >= at_ms + LATE_HOOK_MS {
                    filed
                } else {
                    Observed { recheck_ms: Some(at_ms + LATE_HOOK_MS), ..hooked }
                }
            }
            (true, false) => hooked,
            (false, true) if file_is_later => filed,
            // A stale `waiting` proves nothing; only `busy` outlasts a stop.
            (false, true) if report.is_some_and(|report| report.state != Reported::Busy) || self.hooks.closed() => {
                hooked
            }
            (false, true) if now_ms >= at_ms + STOP_GRACE_MS => filed,
            (false, true) => Observed { recheck_ms: Some(at_ms + STOP_GRACE_MS), ..hooked },
            // The file says `idle` after every kind of end, so the hook's word stands unless work came between.
            (false, false) if self.busy_ms > Some(at_ms) => filed,
            // Gemini's hook reports a failed turn as one that finished with nothing to say.
            (false, false)
                if filed.activity == Activity::Error && (file_is_later || (is_wordless_finish && is_of_this_turn)) =>
            {
                filed
            }
            (false, false) if is_wordless_finish && filed.activity == Activity::Done && is_of_this_turn => {
                Observed { detail: filed.detail, ..hooked }
            }
            (false, false) => hooked,
        }
    }

    /// With the time of the hook that said so.
    fn turn_by_hooks(&self) -> Option<(i64, Observed)> {
        let main = &self.hooks.main;
        let says =
            |activity, detail: &str, at_ms| Some((at_ms, Observed::new(activity, detail, at_ms, Evidence::Hook)));
        let Some(step) = &main.step else { return says(Activity::Working, "", main.worked_at?.ms) };
        match main.ending().filter(|_| matches!(step.value, Step::Settled(_))).unwrap_or(&step.value) {
            Step::Opened if main.worked_at > Some(step.at) => says(Activity::Working, "", main.worked_at?.ms),
            Step::Opened | Step::Interrupted | Step::Closed => says(Activity::Idle, "", step.at.ms),
            Step::Finished(detail) | Step::Settled(detail) => says(Activity::Done, detail, step.at.ms),
            Step::Failed(detail) => says(Activity::Error, detail, step.at.ms),
            Step::Working(detail) => {
                let since_ms =
                    self.hooks.turn_at.or(main.settled_at).unwrap_or(step.at).ms.max(self.approved_ms.unwrap_or(0));
                let evidence =
                    if self.approved_ms > Some(step.at.ms) { Evidence::ProcessTable } else { Evidence::Hook };
                Some((step.at.ms, Observed::new(Activity::Working, detail, since_ms, evidence)))
            }
        }
    }

    fn running_subagents(&self) -> impl Iterator<Item = (&String, Stamp)> {
        let ended_ms = |id: &String| self.traces.get(id).and_then(|trace| trace.turn_ended_ms);
        self.hooks.running_subagents().into_iter().filter(move |(id, at)| ended_ms(id) < Some(at.ms))
    }

    /// The id and the file of each subagent that is not known to have ended.
    pub fn subagent_transcripts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.running_subagents().filter_map(|(id, _)| {
            Some((id.as_str(), self.hooks.subagents.get(id)?.transcript.as_ref()?.value.as_str()))
        })
    }

    /// A turn that has ended is not the end while subagents or background tasks remain.
    fn with_tasks(&self, turn: Observed, report: Option<&Report>) -> Observed {
        if !matches!(turn.activity, Activity::Done | Activity::Idle) || self.hooks.closed() {
            return turn;
        }
        let at_rest = report.filter(|report| matches!(report.state, Reported::Idle | Reported::Shell));
        let running = self.running_subagents().filter(|(_, at)| at_rest.is_none_or(|rest| rest.ms <= at.ms)).count();
        if running > 0 {
            let since_ms = self.hooks.turn_at.map_or(turn.since_ms, |at| at.ms);
            return Observed::new(
                Activity::Working,
                &format!("Waiting for {}", text::count(running, "subagent")),
                since_ms,
                Evidence::Hook,
            );
        }
        let tasks = self.hooks.tasks.as_ref();
        // The agent is about to read its last subagent's report.
        if tasks.is_some_and(|tasks| !tasks.value.subagents.is_empty() && tasks.at.ms >= turn.since_ms)
            && self.report.is_some()
            && at_rest.is_none()
        {
            return Observed::new(
                Activity::Working,
                "",
                self.hooks.turn_at.map_or(turn.since_ms, |at| at.ms),
                Evidence::AgentFile,
            );
        }
        let (listed_shells, others) = tasks.map_or((0, 0), |tasks| (tasks.value.shells, tasks.value.others));
        let shells = match at_rest.filter(|rest| tasks.is_none_or(|tasks| rest.ms > tasks.at.ms)) {
            Some(Report { state: Reported::Shell, .. }) => listed_shells.max(1),
            Some(_) => 0,
            None => listed_shells,
        };
        match shells + others {
            0 => turn,
            left => Observed {
                activity: Activity::Background,
                detail: format!("Watching {}", text::count(left, "background task")),
                ..turn
            },
        }
    }
}

fn turn_by_file(report: &Report) -> Observed {
    let (activity, detail) = match &report.state {
        Reported::Busy | Reported::Waiting(_) => (Activity::Working, ""),
        Reported::Idle | Reported::Shell | Reported::Interrupted => (Activity::Idle, ""),
        Reported::Finished(detail) => (Activity::Done, detail.as_str()),
        Reported::Failed(detail) => (Activity::Error, detail.as_str()),
    };
    Observed::new(activity, detail, report.ms, Evidence::AgentFile)
}
