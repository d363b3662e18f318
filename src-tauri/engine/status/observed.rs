//! The observed half: one activity from the hooks and the agent's own file together.

use serde::{Deserialize, Serialize};

use super::hooks::TurnStep;
use super::{Dialog, Evidence, Facts, Need, Report, Reported};

/// An agent's file can say `idle` for up to 55 ms between two turns.
const IDLE_DEBOUNCE_MS: i64 = 120;
/// A file that still says `busy` this long after a stop shows that another hook kept the turn going.
const STOP_GRACE_MS: i64 = 3000;
/// How long after the file a hook may tell of the same turn, and the file after the hook.
const LATE_HOOK_MS: i64 = 1000;
/// How far apart the hook and the file may date one dialog.
const DIALOG_SKEW_MS: i64 = 2000;
/// A command such as a menu's can keep the file `busy` for a moment, but not for this long.
const SHORTEST_TURN_MS: i64 = 1000;
/// Another turn that follows by itself, as a queued prompt's does, begins sooner than this.
const FINISH_HOLD_MS: i64 = 1500;
/// By then a finished turn is confirmed, or is shown as working again.
pub const FINISH_CONFIRMED_MS: i64 = STOP_GRACE_MS + 500;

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

    /// The agent waits for the user, and nothing says what for.
    pub(super) fn wait(since_ms: i64, evidence: Evidence) -> Self {
        Self {
            brief: "Waiting".to_owned(),
            ..Self::new(Activity::Question, "Waits for you in its tab", since_ms, evidence)
        }
    }

    /// Whether a turn has finished that another may yet follow by itself, so that it is too early to tell anyone.
    pub fn is_unconfirmed_finish(&self) -> bool {
        self.activity == Activity::Done && self.recheck_ms.is_some()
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
        let told = self.told().map(|held| held.observed());
        let observed = told.or_else(|| self.dialog()).unwrap_or_else(|| self.without_dialog(now_ms));
        let mut observed = self.with_screen(observed, now_ms);
        if observed.activity == Activity::Done && (0..FINISH_HOLD_MS).contains(&(now_ms - observed.since_ms)) {
            observed.recheck_ms = Some(observed.recheck_ms.unwrap_or(i64::MAX).min(observed.since_ms + FINISH_HOLD_MS));
        }
        observed
    }

    fn without_dialog(&self, now_ms: i64) -> Observed {
        let mut report = self.report.clone();
        if let Some(menu) = report.as_mut().filter(|report| report.state == Reported::Dialog) {
            if self.was_in_turn(menu.ms) {
                return Observed::wait(menu.ms, Evidence::AgentFile);
            }
            menu.state = Reported::Idle;
        }
        let mut recheck_ms = None;
        if let Some(fresh) = report
            .take_if(|report| report.state == Reported::Idle && (0..IDLE_DEBOUNCE_MS).contains(&(now_ms - report.ms)))
        {
            recheck_ms = Some(fresh.ms + IDLE_DEBOUNCE_MS);
            // With no hook to fall back on, the debounce could only say "unknown".
            report = self.hooks.main.step.is_none().then_some(fresh);
        }
        let turn = self.observed_at_start(now_ms).unwrap_or_else(|| self.turn(report.as_ref(), now_ms));
        let turn = Observed { recheck_ms: recheck_ms.or(turn.recheck_ms), ..turn };
        self.with_tasks(turn, report.as_ref(), now_ms)
    }

    /// Whether a turn had begun by this time that neither a hook nor the file has ended.
    fn was_in_turn(&self, ms: i64) -> bool {
        let hook_ms = self.hooks.main.step.as_ref().map(|step| step.at.ms);
        let (worked_ms, stopped_ms) = if self.hooks.is_mid_turn() { (hook_ms, None) } else { (None, hook_ms) };
        let busy_ms = self.busy_ms.filter(|busy_ms| ms - busy_ms > SHORTEST_TURN_MS);
        worked_ms.max(busy_ms) > stopped_ms.max(self.rested_ms)
    }

    /// Whether the main agent itself works or asks, whatever its subagents do.
    pub(super) fn turn_is_open(&self, now_ms: i64) -> bool {
        self.turn(self.report.as_ref(), now_ms).activity == Activity::Working
    }

    pub fn by_hooks_alone(&self, now_ms: i64) -> Activity {
        let mut alone = Self::default();
        alone.hooks = self.hooks.clone();
        alone.observed(now_ms).activity
    }

    fn dialog(&self) -> Option<Observed> {
        if let Some((_, open)) = self.open_dialog() {
            return Some(Observed::dialog(open.value.need, Some(&open.value), open.at.ms, Evidence::Hook));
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
        // A stale `waiting` proves nothing, and teammates in other terminals keep the file `busy` even while they rest.
        let is_busy = report.is_some_and(|report| report.state == Reported::Busy) && self.teammates_at_work.is_none();
        let can_outlast_stop = is_busy && !self.hooks.closed();
        // An agent may announce its session only once the first turn has begun.
        let has_just_opened = self.hooks.main.step.as_ref().is_some_and(|step| step.value == TurnStep::Opened);
        match (hooks.activity, file.activity) {
            (Activity::Working, _) => self.when_hooks_say_working(hooks, hook_ms, file, now_ms),
            (_, Activity::Working) if file.since_ms > hook_ms || (is_busy && has_just_opened) => file,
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
}

fn turn_by_file(report: &Report) -> Observed {
    let (activity, detail) = match &report.state {
        Reported::Busy | Reported::Waiting(_) => (Activity::Working, ""),
        Reported::Idle | Reported::Dialog | Reported::Shell | Reported::Interrupted => (Activity::Idle, ""),
        Reported::Finished(detail) => (Activity::Done, detail.as_str()),
        Reported::Failed(detail) => (Activity::Error, detail.as_str()),
    };
    Observed::new(activity, detail, report.ms, Evidence::AgentFile)
}
