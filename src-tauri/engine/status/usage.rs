//! How full a session's context is. Events tell of it and so do transcripts, and the newer word stands.

use serde::{Deserialize, Serialize};

use super::{Activity, Event, Facts, Latest, LimitWindow, Limits, Stamp};

/// How full a session's context is, in tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
pub struct ContextUse {
    pub used: u64,
    pub window: u64,
    /// This is the agent's own figure where that can be had, so it need not be `used` over `window`.
    pub percent: u8,
}

/// One word on the context. With no `used`, as after a compaction, it says that the earlier figure holds no longer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gauge {
    pub used: Option<u64>,
    /// What the agent measures against.
    pub window: Option<u64>,
}

/// What an event says of usage.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToldUsage {
    pub gauge: Option<Gauge>,
    /// The model's own window, which serves where no gauge has one.
    pub model_window: Option<u64>,
    pub limits: Vec<LimitWindow>,
}

/// What the end of a transcript says of usage.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WrittenUsage {
    pub gauge: Gauge,
    /// When the gauge was written.
    pub ms: i64,
    /// Tokens that are always there, and that the agent leaves out of its percent.
    pub baseline: u64,
    pub limits: Option<Limits>,
    /// When the limit that ended the last turn resets.
    pub stopped_until_ms: Option<i64>,
}

/// Each word is kept with the id of its session, since a tab goes on to others.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Gauges {
    told: Option<Latest<(String, Gauge)>>,
    model_window: Option<Latest<(String, u64)>>,
}

impl Gauges {
    pub fn apply_event(&mut self, Event { thread, about, usage, .. }: &Event, at: Stamp) {
        // A subagent has a context of its own.
        if !thread.is_empty() {
            return;
        }
        if let Some(gauge) = usage.gauge {
            Latest::offer(&mut self.told, at, (about.session_id.clone(), gauge));
        }
        if let Some(window) = usage.model_window {
            Latest::offer(&mut self.model_window, at, (about.session_id.clone(), window));
        }
    }
}

impl Facts {
    pub fn context(&self, written: &WrittenUsage) -> Option<ContextUse> {
        if let Some(held) = self.told() {
            return held.state.context;
        }
        let told = self.gauges.told.as_ref().filter(|told| told.value.0 == self.session_id());
        // A later gauge with no window means that the model has changed.
        let model_window = (self.gauges.model_window.as_ref())
            .filter(|window| window.value.0 == self.session_id() && told.is_none_or(|told| told.at <= window.at));
        let used = told.filter(|told| told.at.ms >= written.ms).map_or(written.gauge.used, |told| told.value.1.used);
        let window = written.gauge.window.or(told.and_then(|told| told.value.1.window));
        let window =
            window.or(model_window.map(|window| window.value.1)).filter(|&window| window > written.baseline)?;
        let used = used.filter(|&used| used > 0)?;
        let share = used.saturating_sub(written.baseline) as f64 / (window - written.baseline) as f64;
        Some(ContextUse { used, window, percent: (share * 100.0).round().min(100.0) as u8 })
    }
}

impl WrittenUsage {
    /// When the limit resets, for as long as the session stands where that limit stopped it.
    pub fn resets_ms(&self, activity: Activity) -> Option<i64> {
        self.stopped_until_ms.filter(|_| activity == Activity::Error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::status::{About, EventKind};

    fn event(kind: EventKind, session_id: &str, usage: ToldUsage) -> Event {
        Event { about: About { session_id: session_id.into(), ..About::default() }, usage, ..kind.into() }
    }

    fn hook(session_id: &str, window: u64) -> Event {
        event(EventKind::ToolsSettled, session_id, ToldUsage { model_window: Some(window), ..ToldUsage::default() })
    }

    fn measure(session_id: &str, used: Option<u64>, window: Option<u64>) -> Event {
        event(EventKind::Measured, session_id, ToldUsage { gauge: Some(Gauge { used, window }), ..Default::default() })
    }

    /// The events are at 10, 20 and so on. They are delivered in both orders, which must make no difference.
    fn percent(events: &[Event], used: Option<u64>, ms: i64) -> Option<u8> {
        let written = WrittenUsage { gauge: Gauge { used, window: None }, ms, ..WrittenUsage::default() };
        let stamped = || events.iter().zip(1..9).map(|(event, step)| (event, Stamp { ns: step, ms: step as i64 * 10 }));
        let [mut forwards, mut backwards] = [Facts::default(), Facts::default()];
        stamped().for_each(|(event, at)| forwards.apply_event(event, at));
        Vec::from_iter(stamped()).into_iter().rev().for_each(|(event, at)| backwards.apply_event(event, at));
        assert_eq!(forwards.context(&written), backwards.context(&written));
        forwards.context(&written).map(|context| context.percent)
    }

    #[test]
    fn the_newer_count_is_set_against_the_agents_own_window_or_else_the_models() {
        let (model, own) = (hook("a", 1000), measure("a", Some(100), Some(400)));
        assert_eq!(percent(&[], Some(200), 5), None);
        assert_eq!(percent(std::slice::from_ref(&model), Some(200), 5), Some(20));
        assert_eq!(percent(&[own.clone(), model.clone()], Some(200), 5), Some(25));
        assert_eq!(percent(&[own.clone(), model.clone()], Some(200), 15), Some(50));
        assert_eq!(percent(&[own, model], Some(u64::MAX), 15), Some(100));
        assert_eq!(percent(&[hook("a", 0)], Some(200), 5), None);
    }

    #[test]
    fn no_figure_outlives_a_compaction_its_model_or_its_session() {
        let (model, own, switch) = (hook("a", 1000), measure("a", Some(100), Some(400)), measure("a", None, None));
        assert_eq!(percent(&[model.clone(), own.clone()], None, 25), None);
        assert_eq!(percent(&[model.clone(), own.clone(), switch.clone()], Some(100), 35), None);
        assert_eq!(percent(&[model.clone(), own.clone(), switch, hook("a", 200)], Some(100), 35), Some(50));
        let cleared = event(EventKind::Opened, "b", ToldUsage::default());
        assert_eq!(percent(&[model.clone(), cleared, own], Some(100), 5), None);
        let subagents = Event { thread: "child".into(), ..hook("a", 200) };
        assert_eq!(percent(&[model, subagents], Some(100), 5), Some(10));
    }

    #[test]
    fn a_measure_changes_nothing_else() {
        let mut facts = Facts::default();
        facts.apply_event(&measure("a", Some(1), Some(2)), Stamp::default());
        facts.gauges = Gauges::default();
        assert_eq!(facts, Facts::default());
    }
}
