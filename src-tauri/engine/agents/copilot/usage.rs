//! The context, from the log's record of each call of the model.

use std::ops::ControlFlow;
use std::path::Path;

use crate::agents::tail;
use crate::jsonl::Object;
use crate::status::{Gauge, WrittenUsage};

const HINTS: &[&str] = &[r#""session.usage_record""#, r#""session.compaction_complete""#, r#""session.model_change""#];

pub fn written(log: &Path) -> WrittenUsage {
    let mut usage = WrittenUsage::default();
    tail::records_backwards(log, HINTS, |record, ms| {
        let Some(gauge) = gauge(record).filter(|_| !record.has("agentId")) else { return ControlFlow::Continue(()) };
        (usage.gauge, usage.ms) = (gauge, ms);
        ControlFlow::Break(())
    });
    usage
}

fn gauge(record: &Object) -> Option<Gauge> {
    let (data, call) = (record.object("data"), record.object("data").object("usage"));
    let of =
        |fields: &Object, used, window| Gauge { used: fields.get(used).number(), window: fields.get(window).number() };
    match &*record.text("type") {
        "session.usage_record" if call.text("interactionType") == "conversation-agent" => {
            Some(of(&call, "inputTokens", "maxPromptTokens"))
        }
        "session.compaction_complete" if data.is_true("success") => {
            Some(of(&data, "postCompactionTokens", "tokenLimit"))
        }
        "session.model_change" if data.text("newModel") != data.text("previousModel") => Some(Gauge::default()),
        _ => None,
    }
}
