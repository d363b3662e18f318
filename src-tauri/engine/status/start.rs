//! What is shown of an agent before its first turn. Silence alone says nothing: it may be loading, asking whether to
//! trust its folder, or working without our hooks.

use serde::{Deserialize, Serialize};

use super::{Activity, Evidence, Facts, Observed, Reported};

/// No event tells that an agent has stopped at a prompt, so one that is loading is looked at this often.
const LOOK_MS: i64 = 500;
/// How long an agent must have rested before we believe that it is at the prompt that its settings foretell.
const FORETOLD_REST_MS: i64 = 1500;
/// With nothing foretold, a rest may also be a wait for the network.
const LONG_REST_MS: i64 = 6000;
/// An agent that rests this long and still takes no keys will show no prompt.
const LONGEST_REST_MS: i64 = 30_000;

/// What is known of how the agent started.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Start {
    /// It started with our hooks in place.
    pub connected: bool,
    /// A flag or a setting keeps them from running.
    pub is_blocked: bool,
    pub phase: StartPhase,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StartPhase {
    #[default]
    Unknown,
    Loading,
    Asking(StartPrompt),
    Ready,
}

/// What an agent asks before it will take a first prompt.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StartPrompt {
    FolderTrust,
    HookReview,
    LogIn,
    Onboarding,
    SessionPicker,
    /// Its own file says that it offers something.
    Offer,
    /// It has stopped short of its prompt, and its settings do not say why.
    Other,
}

/// What an agent's files say that it shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StartScreen {
    Unknown,
    /// It shows this, or soon will. `since_ms` is when it last made headway.
    Prompt {
        prompt: StartPrompt,
        since_ms: i64,
    },
    /// It takes a first prompt.
    Ready,
}

/// What the kernel says of a process that may be waiting for the user.
#[derive(Clone, Copy, Debug)]
pub struct Rest {
    /// For how much of its life it has not wanted a processor. A loaded machine does not add to this.
    pub ms: i64,
    /// Whether its terminal hands over each key as it is pressed, as a dialog needs.
    pub takes_keys: bool,
}

impl StartPrompt {
    /// A few words for the tab's title, and a line for the bar.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::FolderTrust => ("Trust folder?", "Asks at start-up whether to trust this folder"),
            Self::HookReview => ("Review hooks", "Asks at start-up whether to trust its hooks"),
            Self::LogIn => ("Log in", "Asks you at start-up to log in"),
            Self::Onboarding => ("Set up", "Waits at start-up for its first setup"),
            Self::SessionPicker => ("Pick a session", "Asks at start-up which session to resume"),
            Self::Offer | Self::Other => ("Start-up prompt", "Waits at a start-up prompt"),
        }
    }
}

impl Start {
    /// An agent that started with our hooks in place, and is at its first prompt.
    pub fn at_prompt() -> Self {
        Self { connected: true, is_blocked: false, phase: StartPhase::Ready }
    }
}

impl Facts {
    /// Whether the agent may still be short of its first prompt.
    pub fn is_starting(&self) -> bool {
        let reported = self.report.as_ref().map(|report| &report.state);
        self.start.phase != StartPhase::Ready
            && self.hooks.main.worked_at.is_none()
            && self.hooks.turn_ended_ms().is_none()
            && self.busy_ms.is_none()
            && !matches!(reported, Some(Reported::Finished(_) | Reported::Failed(_)))
    }

    /// Whether a hook or the agent's own file has said what it does.
    pub fn has_spoken(&self) -> bool {
        self.hooks.has_told_activity() || self.report.is_some()
    }

    /// Takes what the agent's files say that it shows. `rest` is asked only if the answer depends on it.
    pub fn apply_start(&mut self, screen: StartScreen, now_ms: i64, rest: impl FnOnce() -> Rest) {
        self.start.phase = match screen {
            StartScreen::Ready => StartPhase::Ready,
            StartScreen::Prompt { prompt, since_ms } => {
                let patience_ms = match (self.start.phase, prompt) {
                    // One prompt may follow another.
                    (StartPhase::Asking(_), _) => 0,
                    (_, StartPrompt::Other) => LONG_REST_MS,
                    _ => FORETOLD_REST_MS,
                };
                match (now_ms - since_ms >= patience_ms).then(rest) {
                    Some(Rest { ms, takes_keys: true }) if ms >= patience_ms => StartPhase::Asking(prompt),
                    Some(Rest { ms, .. }) if ms >= LONGEST_REST_MS => StartPhase::Unknown,
                    _ => StartPhase::Loading,
                }
            }
            StartScreen::Unknown if self.has_spoken() || self.start.is_blocked => StartPhase::Unknown,
            StartScreen::Unknown if now_ms - self.started_ms < LONG_REST_MS || rest().ms < LONG_REST_MS => {
                StartPhase::Loading
            }
            StartScreen::Unknown => StartPhase::Unknown,
        };
    }

    /// Gives `None` where the hooks or the agent's own file can tell what it does.
    pub(super) fn observed_at_start(&self, now_ms: i64) -> Option<Observed> {
        let says = |activity, detail, evidence| Observed::new(activity, detail, self.started_ms, evidence);
        // A turn that its file tells of is shown even so. But such a file may call a failed turn idle.
        let is_at_rest = self
            .report
            .as_ref()
            .is_none_or(|report| matches!(report.state, Reported::Idle | Reported::Dialog | Reported::Interrupted));
        Some(match self.start.phase {
            StartPhase::Asking(prompt) if self.is_starting() => {
                let (brief, detail) = prompt.words();
                Observed { brief: brief.to_owned(), ..says(Activity::Question, detail, Evidence::Launch) }
            }
            StartPhase::Loading if self.is_starting() => {
                Observed { recheck_ms: Some(now_ms + LOOK_MS), ..says(Activity::Unknown, "", Evidence::Launch) }
            }
            _ if self.hooks.has_told_activity() => return None,
            _ if self.start.is_blocked && is_at_rest => {
                says(Activity::Unknown, "Its hooks cannot run; `status doctor` says why", Evidence::Settings)
            }
            _ if self.report.is_some() => return None,
            StartPhase::Ready if self.start.connected => says(Activity::Idle, "", Evidence::Silence),
            _ => says(Activity::Unknown, "", Evidence::Nothing),
        })
    }
}

impl Observed {
    /// Whether nothing is known only because the agent has not finished loading.
    pub fn is_loading(&self) -> bool {
        (self.activity, self.evidence) == (Activity::Unknown, Evidence::Launch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::status::{EventKind, Report, Stamp};

    const TRUST: StartScreen = StartScreen::Prompt { prompt: StartPrompt::FolderTrust, since_ms: 400 };
    const OTHER: StartScreen = StartScreen::Prompt { prompt: StartPrompt::Other, since_ms: 400 };

    fn launched() -> Facts {
        let mut facts = Facts::default();
        facts.start.connected = true;
        facts
    }

    /// What is shown after a look at `now_ms`, of which the agent has spent `busy_ms` loading.
    fn look(facts: &mut Facts, screen: StartScreen, now_ms: i64, busy_ms: i64) -> String {
        if facts.is_starting() {
            facts.apply_start(screen, now_ms, || Rest { ms: now_ms - busy_ms, takes_keys: true });
        }
        match facts.observed(now_ms) {
            observed if observed.is_loading() => {
                assert_eq!(observed.recheck_ms, Some(now_ms + LOOK_MS));
                "loading".to_owned()
            }
            observed => crate::text::dotted(&[observed.activity.name(), &observed.brief]),
        }
    }

    fn hear(facts: &mut Facts, kind: EventKind, ms: i64) {
        facts.apply_event(&kind.into(), Stamp { ns: ms as u64 * 1_000_000, ms });
    }

    #[test]
    fn a_prompt_is_a_need_until_it_is_answered_and_one_may_follow_another() {
        let mut facts = launched();
        let looks =
            [(StartScreen::Unknown, 200), (TRUST, 900), (TRUST, 2000), (OTHER, 2500), (StartScreen::Ready, 3000)];
        assert_eq!(
            looks.map(|(screen, now_ms)| look(&mut facts, screen, now_ms, 200)),
            ["loading", "loading", "question · Trust folder?", "question · Start-up prompt", "idle"]
        );
        assert_eq!(look(&mut facts, OTHER, 60_000, 200), "idle");
    }

    #[test]
    fn a_slow_start_is_no_need() {
        for screen in [StartScreen::Unknown, TRUST, OTHER] {
            assert_eq!(look(&mut launched(), screen, 40_000, 39_000), "loading");
        }
        assert_eq!(look(&mut launched(), OTHER, 5500, 200), "loading");
        let after_long_wait = StartScreen::Prompt { prompt: StartPrompt::Other, since_ms: 38_000 };
        assert_eq!(look(&mut launched(), after_long_wait, 40_000, 200), "loading");
    }

    #[test]
    fn an_agent_that_takes_no_keys_asks_nothing() {
        for (ms, phase) in [(10_000, StartPhase::Loading), (40_000, StartPhase::Unknown)] {
            let mut facts = launched();
            facts.apply_start(TRUST, ms, || Rest { ms, takes_keys: false });
            assert_eq!(facts.start.phase, phase);
        }
    }

    #[test]
    fn silence_alone_never_becomes_idleness() {
        assert_eq!(look(&mut launched(), StartScreen::Unknown, 7000, 200), "unknown");
        assert_eq!(look(&mut Facts::default(), StartScreen::Ready, 7000, 200), "unknown");
    }

    #[test]
    fn a_greeting_does_not_answer_a_prompt_but_a_turn_does() {
        let mut facts = launched();
        hear(&mut facts, EventKind::Opened, 500);
        assert_eq!(look(&mut facts, StartScreen::Unknown, 600, 200), "idle");
        assert_eq!(look(&mut facts, TRUST, 3000, 200), "question · Trust folder?");
        hear(&mut facts, EventKind::prompted("go", true), 4000);
        assert_eq!(look(&mut facts, TRUST, 4100, 200), "working");
    }

    #[test]
    fn with_hooks_that_cannot_run_only_a_turn_in_the_agents_file_is_shown() {
        let mut facts = launched();
        facts.start.is_blocked = true;
        assert_eq!(look(&mut facts, StartScreen::Unknown, 100, 100), "unknown");
        assert_eq!(look(&mut facts, StartScreen::Ready, 500, 200), "unknown");
        for (state, ms, shown) in
            [(Reported::Busy, 1000, "working"), (Reported::Idle, 2000, "unknown"), (Reported::Dialog, 3000, "unknown")]
        {
            facts.apply_report(Report { state, ms });
            assert_eq!(look(&mut facts, StartScreen::Ready, ms + 500, 200), shown);
        }
    }
}
