//! The observed half: one activity from the hooks and the agent's own file together.

use serde::{Deserialize, Serialize};

use super::hooks::TurnStep;
use super::{Dialog, Evidence, Facts, Need, Report, Reported, Stamp};
use crate::text;

/// An agent's file can say `idle` for up to 55 ms between two turns.
const IDLE_DEBOUNCE_MS: i64 = 120;
/// A file that still says `busy` this long after a stop shows that another hook kept the turn going.
const STOP_GRACE_MS: i64 = 3000;
/// How long after the file a hook may tell of the same turn, and the file after the hook.
const LATE_HOOK_MS: i64 = 1000;
/// How far apart the hook and the file may date one dialog.
const DIALOG_SKEW_MS: i64 = 2000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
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
        self.into()
    }

    pub fn is_in_turn(self) -> bool {
        self == Self::Working || self.is_dialog()
    }

    pub fn is_dialog(self) -> bool {
        matches!(self, Self::Permission | Self::Question)
    }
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
    pub(super) fn new(activity: Activity, detail: &str, since_ms: i64, evidence: Evidence) -> Self {
        let brief = if activity == Activity::Error { "API error" } else { "" };
        Self { activity, detail: detail.to_owned(), brief: brief.to_owned(), since_ms, evidence, recheck_ms: None }
    }

    /// This holds until `ms`, and `later` from then on.
    pub(super) fn until(self, ms: i64, later: Self, now_ms: i64) -> Self {
        if now_ms >= ms { later } else { Self { recheck_ms: Some(ms), ..self } }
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
        let turn = self.observed_at_start(now_ms).unwrap_or_else(|| self.turn(report.as_ref(), now_ms));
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
                && let Some(TurnStep::Working(call)) = self.hooks.main.step.as_ref().map(|step| &step.value)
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

    /// The main agent's turn, leaving aside what it started. Hooks and the agent's file can each be late or silent,
    /// so where both speak, their accounts are weighed. `hook_ms` is when the last hook spoke.
    fn turn(&self, report: Option<&Report>, now_ms: i64) -> Observed {
        let ((hook_ms, hooks), file) = match (self.turn_by_hooks(), report.map(turn_by_file)) {
            (Some(hooks), Some(file)) => (hooks, file),
            (Some((_, only)), None) | (None, Some(only)) => return only,
            (None, None) => return Observed::new(Activity::Unknown, "", self.started_ms, Evidence::Nothing),
        };
        // A stale `waiting` proves nothing; only `busy` can outlast a stop.
        let can_outlast_stop = report.is_some_and(|report| report.state == Reported::Busy) && !self.hooks.closed();
        match (hooks.activity, file.activity) {
            (Activity::Working, _) => self.when_hooks_say_working(hooks, hook_ms, file, now_ms),
            (_, Activity::Working) if file.since_ms > hook_ms => file,
            (_, Activity::Working) if can_outlast_stop => hooks.until(hook_ms + STOP_GRACE_MS, file, now_ms),
            (_, Activity::Working) => hooks,
            _ => self.when_both_say_ended(hooks, hook_ms, file),
        }
    }

    fn when_hooks_say_working(&self, hooks: Observed, hook_ms: i64, file: Observed, now_ms: i64) -> Observed {
        let is_file_later = file.since_ms > hook_ms;
        // A turn that was cut short at once can be over before its hook has even started.
        let may_be_late_hook = self.busy_ms.is_some_and(|ms| ms < file.since_ms && hook_ms - ms < LATE_HOOK_MS);
        match file.activity {
            Activity::Working if is_file_later => Observed { detail: hooks.detail, ..file },
            Activity::Working => Observed { since_ms: hooks.since_ms.max(file.since_ms), ..hooks },
            _ if is_file_later => file,
            _ if may_be_late_hook => hooks.until(hook_ms + LATE_HOOK_MS, file, now_ms),
            _ => hooks,
        }
    }

    /// The file may say `idle` after every kind of end, so the hook's word stands unless the file knows more.
    fn when_both_say_ended(&self, hooks: Observed, hook_ms: i64, file: Observed) -> Observed {
        // Some hooks report a turn, even a failed one, as finished with nothing to say.
        let is_wordless = hooks.activity == Activity::Done && hooks.detail.is_empty();
        let file_has_the_words = is_wordless && self.hooks.turn_at.is_some_and(|began| file.since_ms > began.ms);
        match file.activity {
            // A whole turn has come and gone since the hook.
            _ if self.busy_ms > Some(hook_ms) => file,
            Activity::Error if file.since_ms > hook_ms || file_has_the_words => file,
            Activity::Done if file_has_the_words => Observed { detail: file.detail, ..hooks },
            _ => hooks,
        }
    }

    /// Also returns the time of the hook that said so.
    fn turn_by_hooks(&self) -> Option<(i64, Observed)> {
        let main = &self.hooks.main;
        let says =
            |activity, detail: &str, at_ms| Some((at_ms, Observed::new(activity, detail, at_ms, Evidence::Hook)));
        let Some(step) = &main.step else { return says(Activity::Working, "", main.worked_at?.ms) };
        match main.ending().filter(|_| matches!(step.value, TurnStep::Settled(_))).unwrap_or(&step.value) {
            TurnStep::Opened if main.worked_at > Some(step.at) => says(Activity::Working, "", main.worked_at?.ms),
            TurnStep::Opened | TurnStep::Interrupted | TurnStep::Closed => says(Activity::Idle, "", step.at.ms),
            TurnStep::Finished(detail) | TurnStep::Settled(detail) => says(Activity::Done, detail, step.at.ms),
            TurnStep::Failed(detail) => says(Activity::Error, detail, step.at.ms),
            TurnStep::Working(detail) => {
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
