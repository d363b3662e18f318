//! Usage: the model's window from hooks, the count from the transcript, and from our plugin Claude's own figures.

use std::path::Path;

use serde_json::Value;

use crate::agents::{Payload, tail};
use crate::clock;
use crate::jsonl::stop_if;
use crate::status::{Gauge, LimitWindow, ToldUsage, WrittenUsage};

const INPUT_COUNTS: [&str; 3] = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];

pub fn told(payload: &Payload) -> ToldUsage {
    ToldUsage {
        gauge: payload.usage().gauge.or((payload.event_name() == "PostModelSwitch").then(Gauge::default)),
        model_window: payload.0["context_window"]["context_window_size"].as_u64(),
        limits: payload.list("/rateLimits").into_iter().flatten().filter_map(limit_window).collect(),
    }
}

/// Other kinds hold for one model, or for money.
fn limit_window(limit: &Value) -> Option<LimitWindow> {
    let minutes = match limit["kind"].as_str()? {
        "five_hour" => 5 * 60,
        "seven_day" => 7 * 24 * 60,
        _ => return None,
    };
    let resets_ms = limit["resetsAt"].as_str().and_then(clock::parse_iso);
    Some(LimitWindow { minutes, percent: limit["percentUsed"].as_f64()?, resets_ms })
}

pub fn written(transcript: &Path) -> WrittenUsage {
    let (mut usage, mut is_last) = (WrittenUsage::default(), true);
    tail::records_backwards(transcript, &[r#""usage":"#, r#""compact_boundary""#], |record, ms| {
        if record.text("subtype") == "compact_boundary" {
            usage.ms = ms;
        } else if record.text("type") == "assistant" && !record.is_true("isSidechain") {
            let quota = record.object("quotaLimits");
            if std::mem::take(&mut is_last) && quota.text("status") == "rejected" {
                usage.stopped_until_ms = quota.get("resetsAt").seconds_as_ms();
            }
            let counts = record.object("message").object("usage");
            let used = INPUT_COUNTS.iter().filter_map(|key| counts.get(key).number()).fold(0, u64::saturating_add);
            // Claude writes an error as a message that used nothing.
            if used > 0 {
                (usage.gauge.used, usage.ms) = (Some(used), ms);
            }
        }
        stop_if(usage.ms != 0)
    });
    usage
}
