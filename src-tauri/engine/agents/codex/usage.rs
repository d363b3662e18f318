//! Usage, all of which is in the rollout.

use std::ops::ControlFlow;
use std::path::Path;

use crate::agents::tail;
use crate::jsonl::{Object, stop_if};
use crate::status::{Gauge, LimitWindow, Limits, WrittenUsage};

/// Codex counts so many tokens as its own instructions, and its percent starts above them.
const BASELINE: u64 = 12_000;
const HINTS: &[&str] = &[
    r#""token_count""#,
    r#""task_started""#,
    r#""task_complete""#,
    r#""thread_settings_applied""#,
    r#""turn_context""#,
];

pub fn written(rollout: &Path) -> WrittenUsage {
    let mut reader = Reader::default();
    tail::records_backwards(rollout, HINTS, |record, ms| reader.take(record, ms));
    let Reader { usage, turn_window, is_model_new, .. } = reader;
    let window = turn_window.or(usage.gauge.window).filter(|_| !is_model_new);
    WrittenUsage { gauge: Gauge { window, ..usage.gauge }, baseline: BASELINE, ..usage }
}

/// It is given the lines from the last to the first.
#[derive(Default)]
struct Reader {
    usage: WrittenUsage,
    /// Whether the start or the end of a turn has come by.
    has_met_turn: bool,
    /// A limit ended the last turn, and its reset is yet to be found.
    lacks_reset: bool,
    /// The last turn failed, so its count may repeat the window of an earlier model.
    has_failed: bool,
    turn_window: Option<u64>,
    /// The model of settings that came after the last turn's start, until it is compared with that turn's.
    chosen_model: Option<String>,
    is_model_new: bool,
}

impl Reader {
    fn take(&mut self, record: &Object, ms: i64) -> ControlFlow<()> {
        let payload = record.object("payload");
        match (&*record.text("type"), &*payload.text("type")) {
            ("event_msg", "token_count") => self.take_count(&payload, ms),
            ("event_msg", "task_complete") if !self.has_met_turn => {
                (self.has_met_turn, self.has_failed) = (true, payload.has("error"));
                self.lacks_reset = payload.object("error").text("codex_error_info") == "usage_limit_exceeded";
            }
            ("event_msg", "task_started") => {
                (self.has_met_turn, self.has_failed) = (true, false);
                self.turn_window = self.turn_window.or(payload.get("model_context_window").number());
            }
            ("event_msg", "thread_settings_applied") if !self.has_met_turn && self.chosen_model.is_none() => {
                self.chosen_model = Some(payload.object("thread_settings").text("model").into_owned())
                    .filter(|model| !model.is_empty());
            }
            ("turn_context", _) => {
                self.is_model_new |= self.chosen_model.take().is_some_and(|model| model != payload.text("model"));
            }
            _ => {}
        }
        stop_if(self.usage.ms != 0 && !self.lacks_reset && !self.has_failed && self.chosen_model.is_none())
    }

    fn take_count(&mut self, count: &Object, ms: i64) {
        let (info, limits) = (count.object("info"), count.object("rate_limits"));
        if self.usage.ms == 0 && count.has("info") {
            let used = info.object("last_token_usage").get("total_tokens").number();
            (self.usage.gauge, self.usage.ms) = (Gauge { used, window: info.get("model_context_window").number() }, ms);
        }
        let windows = Vec::from_iter(["primary", "secondary"].iter().filter_map(|key| window(&limits.object(key))));
        if windows.is_empty() {
            return;
        }
        if std::mem::take(&mut self.lacks_reset) {
            let full = windows.iter().filter(|window| window.percent >= 100.0);
            self.usage.stopped_until_ms = full.filter_map(|window| window.resets_ms).filter(|&reset| reset > ms).max();
        }
        // Any other id is for one model alone.
        if self.usage.limits.is_none() && matches!(&*limits.text("limit_id"), "" | "codex") {
            self.usage.limits = Some(Limits { ms, windows });
        }
    }
}

fn window(window: &Object) -> Option<LimitWindow> {
    Some(LimitWindow {
        minutes: window.get("window_minutes").number()?,
        percent: window.get("used_percent").number()?,
        resets_ms: window.get("resets_at").seconds_as_ms(),
    })
}
