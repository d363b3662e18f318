//! A hook's JSON, read leniently: a field that is missing or of another type is empty.

use serde_json::Value;

use super::fields;
use crate::status::{About, Gauge, ToldUsage};
use crate::{files, text};

pub const PAYLOAD_LIMIT: u64 = 32 * files::MIB;
const ID_CHARS: usize = 128;
const PATH_CHARS: usize = 4096;

pub struct Payload(pub Value);

impl Payload {
    /// Also says what is wrong if the JSON is broken, cut off or too deep. The fields before the fault still count.
    pub fn parse(bytes: &[u8]) -> (Self, Option<String>) {
        let bytes = text::without_bom(bytes);
        let (fields, fault) = match fields::read(bytes) {
            // A lone surrogate is fine in JavaScript, so agents do send them.
            (_, Some(_)) => fields::read(without_surrogates(&String::from_utf8_lossy(bytes)).as_bytes()),
            whole => whole,
        };
        (Self(Value::Object(fields)), fault)
    }

    /// The text at a JSON pointer such as `/tool_input/command`.
    pub fn text(&self, pointer: &str) -> &str {
        self.0.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn list(&self, pointer: &str) -> Option<&[Value]> {
        Some(self.0.pointer(pointer)?.as_array()?)
    }

    pub fn event_name(&self) -> &str {
        self.text("/hook_event_name")
    }

    pub fn id(&self, pointer: &str) -> String {
        text::printable(text::first_chars(self.text(pointer), ID_CHARS))
    }

    /// The first line of the text at `pointer`, fit to be shown.
    pub fn headline(&self, pointer: &str) -> String {
        text::headline(self.text(pointer))
    }

    /// Reads the `context` that our extensions and plugins send.
    pub fn usage(&self) -> ToldUsage {
        // An agent's estimate may have a fraction.
        let tokens = |count: &Value| count.as_f64().map(|count| count.round() as u64);
        let gauge =
            |context: &Value| Gauge { used: tokens(&context["tokens"]), window: tokens(&context["contextWindow"]) };
        ToldUsage {
            gauge: self.0.get("context").filter(|context| context.is_object()).map(gauge),
            ..ToldUsage::default()
        }
    }

    /// Reads the keys that most agents' hooks have for the session.
    pub fn about(&self) -> About {
        let path = |pointer| text::first_chars(self.text(pointer), PATH_CHARS).to_owned();
        About {
            session_id: self.id("/session_id"),
            cwd: path("/cwd"),
            transcript: path("/transcript_path"),
            title: self.headline("/session_title"),
        }
    }
}

fn without_surrogates(json: &str) -> String {
    let mut repaired = String::with_capacity(json.len());
    let mut rest = json;
    while let Some((before, escape)) = rest.split_once('\\') {
        repaired.push_str(before);
        let code = escape.strip_prefix('u').and_then(|digits| u32::from_str_radix(digits.get(..4)?, 16).ok());
        if code.is_some_and(|code| (0xd800..0xe000).contains(&code)) {
            rest = &escape[5..];
        } else {
            let escaped = text::first_chars(escape, 1);
            repaired.extend(["\\", escaped]);
            rest = &escape[escaped.len()..];
        }
    }
    repaired + rest
}

#[cfg(test)]
mod tests {
    use super::Payload;

    #[test]
    fn the_event_is_told_from_a_payload_that_is_cut_off_or_too_deep() {
        for tail in ["\"unfinished".to_owned(), "[".repeat(100_000)] {
            let (payload, fault) = Payload::parse(format!(r#"{{"hook_event_name":"Stop","x":{tail}"#).as_bytes());
            assert_eq!(payload.event_name(), "Stop");
            assert!(fault.is_some());
        }
    }

    #[test]
    fn half_an_emoji_loses_nothing_else() {
        let (payload, fault) = Payload::parse(br#"{"a":"x\ud83d \\ud83d","hook_event_name":"Stop"}"#);
        assert_eq!((payload.text("/a"), payload.event_name(), fault), ("x \\ud83d", "Stop", None));
    }
}
