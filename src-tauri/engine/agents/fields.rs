//! Reads the fields of a JSON object in bounded memory. As a tree, `{"a":0}` takes ninety times the room of its text.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// Each field has room of its own, so that a call's input reads the same beside a huge result.
const VALUES_IN_A_FIELD: usize = 10_000;
const VALUES_IN_ALL: usize = 100_000;

/// Gives the fields before the first fault, and that fault.
pub fn read(json: &[u8]) -> (Map<String, Value>, Option<String>) {
    let (mut fields, mut reader) = (Map::new(), serde_json::Deserializer::from_slice(json));
    let fault = reader.deserialize_map(Fields(&mut fields)).and_then(|()| reader.end()).err();
    // serde would quote a payload that is one text.
    (fields, fault.map(|error| if error.is_data() { "it is not an object".to_owned() } else { error.to_string() }))
}

struct Fields<'a>(&'a mut Map<String, Value>);

impl<'de> Visitor<'de> for Fields<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let mut room = VALUES_IN_ALL;
        while let Some(key) = map.next_key()? {
            let share = room.min(VALUES_IN_A_FIELD);
            let mut left = share;
            let value = map.next_value_seed(Within(&mut left))?;
            room -= share - left;
            if self.0.len() < VALUES_IN_ALL {
                self.0.insert(key, value);
            }
        }
        Ok(())
    }
}

/// Reads a value with at most so many others in it. The rest are passed over.
struct Within<'a>(&'a mut usize);

impl<'de> DeserializeSeed<'de> for Within<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Value, D::Error> {
        reader.deserialize_any(self)
    }
}

macro_rules! as_they_are {
    ($($visit:ident: $type:ty),*) => {$(
        fn $visit<E>(self, value: $type) -> Result<Value, E> {
            Ok(value.into())
        }
    )*};
}

impl<'de> Visitor<'de> for Within<'_> {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("any value")
    }

    as_they_are!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while *self.0 > 0 {
            let Some(item) = list.next_element_seed(Within(self.0))? else { return Ok(items.into()) };
            *self.0 = self.0.saturating_sub(1);
            items.push(item);
        }
        IgnoredAny.visit_seq(list).map(|_| items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut members = Map::new();
        while *self.0 > 0 {
            let Some(key) = map.next_key()? else { return Ok(members.into()) };
            members.insert(key, map.next_value_seed(Within(self.0))?);
            *self.0 = self.0.saturating_sub(1);
        }
        IgnoredAny.visit_map(map).map(|_| members.into())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_huge_field_is_cut_and_costs_the_others_nothing() {
        let small = json!([null, true, -1, 2, 0.5, "é", {"a": [[], {}]}]);
        let (fields, fault) = read(json!({"a": vec![json!({"n": 0}); 60_000], "b": small}).to_string().as_bytes());
        assert_eq!((fields["a"].as_array().unwrap().len(), &fields["b"], fault), (VALUES_IN_A_FIELD / 2, &small, None));
    }
}
