//! Fits a hook's payload into a request.
//!
//! A tool call is known by its input, so each field is trimmed by its own size alone: the input comes out the
//! same beside a huge result as it did before there was one.

use dotbar_engine::status::CLOSING_BYTES;
use dotbar_engine::text;
use serde_json::{Map, Value};

use crate::http::BODY_LIMIT;

const FIELD_LIMIT: usize = 28 * 1024;
/// Each cut gives the bytes that a string keeps and the items that a list keeps. They are tried in turn.
const CUTS: [(usize, usize); 6] = [(8192, 1024), (8192, 64), (8192, 4), (1024, 16), (1024, 1), (256, 1)];
/// An object keeps this many keys however hard it is cut, which is more than a tool has arguments.
const FEWEST_KEYS: usize = 24;
const HASHED_BYTES: usize = 256 * 1024;
const INPUT: &str = "tool_input";

pub fn fit(payload: &Value) -> Vec<u8> {
    let fields = payload.as_object().into_iter().flatten();
    let mut fields: Vec<_> = fields.filter_map(|(name, value)| Some((name, fit_field(value)?))).collect();
    // The tool's input goes first, and then the smallest fields, which are the ids and the event's name.
    fields.sort_by_key(|(name, (_, size))| if *name == INPUT { 0 } else { name.len() + size });
    let (mut kept, mut total) = (Map::new(), "{}".len());
    for (name, (value, size)) in fields {
        total += Value::from(name.as_str()).to_string().len() + size + ":,".len();
        if total > BODY_LIMIT {
            break;
        }
        kept.insert(name.clone(), value);
    }
    Value::Object(kept).to_string().into_bytes()
}

/// Returns the first cut that fits, with its size as JSON.
fn fit_field(value: &Value) -> Option<(Value, usize)> {
    CUTS.into_iter().find_map(|(bytes, items)| {
        let trimmed = cut(value, bytes, items);
        let size = trimmed.to_string().len();
        (size <= FIELD_LIMIT).then_some((trimmed, size))
    })
}

fn cut(value: &Value, bytes: usize, items: usize) -> Value {
    match value {
        Value::String(long) if long.len() > bytes => {
            // Two commands that start alike remain two calls.
            let mark = text::hash(long.bytes().take(HASHED_BYTES).chain(long.len().to_le_bytes()));
            // A message may end in a question.
            let end_bytes = if bytes > CLOSING_BYTES { CLOSING_BYTES } else { 0 };
            let start = &long[..long.floor_char_boundary(bytes)];
            let long = long.trim_end();
            let end = &long[long.floor_char_boundary(long.len().saturating_sub(end_bytes))..];
            format!("{start}… {mark:08x}\n{end}").into()
        }
        Value::Array(list) => list.iter().take(items).map(|item| cut(item, bytes, items)).collect(),
        Value::Object(fields) => {
            let kept = fields.iter().take(items.max(FEWEST_KEYS));
            kept.map(|(name, field)| (name.clone(), cut(field, bytes, items))).collect()
        }
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use dotbar_engine::agents::{self, Payload};
    use dotbar_engine::status::EventKind;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn call_of(event: &str, input: &Value, response: Value) -> u32 {
        let whole = json!({"hook_event_name": event, "session_id": "s", "tool_name": "T", "tool_input": input, "tool_response": response});
        let body = fit(&whole);
        assert!(body.len() <= BODY_LIMIT);
        let event = agents::named("claude").unwrap().decode(&Payload::parse(&body).0);
        assert_eq!(event.about.session_id, "s");
        match event.kind.unwrap() {
            EventKind::ToolStarted { call, .. } | EventKind::ToolEnded { call } => call,
            EventKind::Asked(dialog) => dialog.call.unwrap(),
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn the_events_of_one_call_still_match_and_those_of_two_do_not() {
        let inputs = [
            json!({"command": "é".repeat(5_000) + "a"}),
            json!({"command": "é".repeat(5_000) + "b"}),
            json!({"command": "\u{1}".repeat(100_000)}),
            json!({"file_path": "/a", "content": "x".repeat(300_000)}),
            json!({"file_path": "/b", "edits": vec![json!({"old": "x".repeat(9_000), "new": "y".repeat(9_000)}); 80]}),
        ];
        let mut calls = std::collections::BTreeSet::new();
        for input in &inputs {
            let call = call_of("PreToolUse", input, Value::Null);
            assert_eq!(call_of("PermissionRequest", input, Value::Null), call);
            assert_eq!(call_of("PostToolUse", input, json!({"lines": vec!["x".repeat(900); 2_000]})), call);
            assert!(calls.insert(call));
        }
    }

    /// Some of its texts, keys and lists are far over the limits.
    fn any_value() -> impl Strategy<Value = Value> {
        let count = || prop::sample::select(vec![0, 1, 1, 1, 70, 257, 3000, 9000]);
        let text = move || ("[aé🟣\"\\x01]{1,2}", count()).prop_map(|(unit, count)| unit.repeat(count));
        let leaf = prop_oneof![text().prop_map(Value::from), count().prop_map(|count| json!(vec![0; count]))];
        leaf.prop_recursive(2, 8, 4, move |inner| {
            let list = prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from);
            prop_oneof![list, prop::collection::vec((text(), inner), 0..4).prop_map(Value::from_iter)]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), cases: 128, failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn any_call_fits_and_is_the_same_beside_any_result(command in any_value(), result in any_value()) {
            let input = json!({"command": command});
            prop_assert_eq!(call_of("PostToolUse", &input, result), call_of("PreToolUse", &input, Value::Null));
        }
    }

    #[test]
    fn a_small_payload_is_whole_and_a_wide_one_keeps_its_event() {
        let mut payload = json!({"hook_event_name": "Stop", "background_tasks": [{"id": "a", "n": 1}]});
        assert_eq!(Payload::parse(&fit(&payload)).0.0, payload);
        (0..500).for_each(|n| payload[format!("a{n}")] = "x".repeat(1_000).into());
        let body = fit(&payload);
        assert!(body.len() <= BODY_LIMIT);
        assert_eq!(Payload::parse(&body).0.event_name(), "Stop");
    }
}
