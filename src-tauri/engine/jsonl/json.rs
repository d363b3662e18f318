//! A shallow view of a JSON line. Only what is asked for is decoded, so a line costs little more than its own size.

use std::borrow::Cow;
use std::fmt;

use serde::Deserializer;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_untagged::UntaggedEnumVisitor;

/// Members or items past this many are left out.
const WIDTH_LIMIT: usize = 100_000;
const PIECE: usize = 64 << 10;

/// A value that is not decoded yet. One that is absent or of another type reads as empty.
#[derive(Clone, Copy, Default)]
pub struct Json<'a>(&'a str);

#[derive(Default)]
pub struct Object<'a>(Vec<(&'a str, Json<'a>)>);

/// Gives `None` for a broken line. Bytes that are not UTF-8 become U+FFFD.
pub fn with_record<T>(line: &[u8], read: impl FnOnce(&Object) -> T) -> Option<T> {
    if !line.starts_with(b"{") || !line.ends_with(b"}") {
        return None;
    }
    let text = str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::Borrowed);
    Json(&text).children().map(|record| read(&record))
}

/// Decodes in pieces, because serde decodes into a buffer of its own, which would be one more copy of a huge text.
fn unescaped(mut rest: &str) -> String {
    let mut text = String::with_capacity(super::lines::room_for(rest.len()));
    while !rest.is_empty() {
        // A piece may end before a short escape that is not itself escaped, or six bytes past any backslash.
        let is_between_escapes = |&at: &usize| match &rest.as_bytes()[at - 1..] {
            [before, b'\\', letter, ..] if *before != b'\\' && *letter != b'u' => true,
            _ => rest.is_char_boundary(at) && !rest.as_bytes()[at - 6..at].contains(&b'\\'),
        };
        let (piece, after) = rest.split_at((PIECE..rest.len()).find(is_between_escapes).unwrap_or(rest.len()));
        let quoted = format!("\"{piece}\"");
        let lossy = UntaggedEnumVisitor::new().bytes(|bytes| Ok(String::from_utf8_lossy(bytes).into_owned()));
        text += &serde_json::Deserializer::from_str(&quoted).deserialize_bytes(lossy).unwrap_or_default();
        rest = after;
    }
    text
}

impl<'a> Json<'a> {
    pub fn of(text: &'a str) -> Self {
        Self(text.trim())
    }

    /// The value as it is written in the file.
    pub fn raw(self) -> &'a str {
        self.0
    }

    pub fn number<T: std::str::FromStr>(self) -> Option<T> {
        self.0.parse().ok()
    }

    pub fn seconds_as_ms(self) -> Option<i64> {
        self.number::<i64>()?.checked_mul(1000)
    }

    fn children(self) -> Option<Object<'a>> {
        serde_json::Deserializer::from_str(self.0).deserialize_any(Children).ok()
    }

    pub fn object(self) -> Object<'a> {
        self.0.starts_with('{').then(|| self.children()).flatten().unwrap_or_default()
    }

    /// The value at a path of keys, such as `/payload/type`.
    pub fn at(self, pointer: &str) -> Self {
        pointer.split('/').skip(1).fold(self, |value, key| value.object().get(key))
    }

    pub fn items(self) -> impl DoubleEndedIterator<Item = Self> {
        let items = self.0.starts_with('[').then(|| self.children()).flatten().unwrap_or_default();
        items.0.into_iter().map(|(_, item)| item)
    }

    /// A string is decoded as bytes, because JavaScript writes half of a surrogate pair when it cuts a string.
    pub fn text(self) -> Cow<'a, str> {
        match self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            None => Cow::Borrowed(""),
            Some(plain) if !plain.contains('\\') => Cow::Borrowed(plain),
            Some(escaped) => unescaped(escaped).into(),
        }
    }
}

impl<'a> Object<'a> {
    pub fn get(&self, key: &str) -> Json<'a> {
        self.0.iter().find(|member| member.0 == key).map(|member| member.1).unwrap_or_default()
    }

    pub fn has(&self, key: &str) -> bool {
        !matches!(self.get(key).0, "" | "null")
    }

    pub fn is_true(&self, key: &str) -> bool {
        self.get(key).0 == "true"
    }

    pub fn text(&self, key: &str) -> Cow<'a, str> {
        self.get(key).text()
    }

    pub fn object(&self, key: &str) -> Self {
        self.get(key).object()
    }
}

struct Children;

impl<'a> Visitor<'a> for Children {
    type Value = Object<'a>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        let mut kept = Vec::with_capacity(24);
        while let Some((key, value)) = members.next_entry::<&RawValue, &RawValue>()? {
            kept.extend((kept.len() < WIDTH_LIMIT).then(|| (key.get().trim_matches('"'), Json(value.get()))));
        }
        Ok(Object(kept))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut kept = Vec::new();
        while let Some(item) = items.next_element::<&RawValue>()? {
            kept.extend((kept.len() < WIDTH_LIMIT).then(|| ("", Json(item.get()))));
        }
        Ok(Object(kept))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_is_the_same_wherever_its_pieces_end() {
        let tail = r#"\\\\n\"\ud83d\ude00\u00e9日本語 plain\n"#;
        for lead in PIECE - tail.len()..=PIECE {
            let quoted = format!("\"{}{tail}\"", "x".repeat(lead));
            assert!(Json(&quoted).text() == serde_json::from_str::<String>(&quoted).unwrap(), "{lead}");
        }
    }

    #[test]
    fn damage_costs_only_the_characters_that_it_touches() {
        let text = |line: &[u8]| with_record(line, |record| record.object("a").text("b").replace('\u{fffd}', ""));
        assert_eq!(text(b"{\"a\": {\"b\": \"caf\xe9 \\\"x\\\"\"}}").unwrap(), "caf \"x\"");
        assert_eq!(text(br#"{"a":{"b":"cut \ud83d"}}"#).unwrap(), "cut ");
        assert_eq!(text(br#"{"a":[1]}"#).unwrap(), "");
        assert_eq!(text(br#"{"a":{"b":"x"}"#), None);
        let deep = format!(r#"{{"z":{}{},"a":{{"b":"x"}}}}"#, "[".repeat(100_000), "]".repeat(100_000));
        assert_eq!(text(deep.as_bytes()).unwrap(), "x");
    }
}
