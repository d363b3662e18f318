//! Tables whose keys the agents give.

use serde::de::{DeserializeSeed, Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The value of such a table.
pub trait AgentKeys: Sized {
    /// Every key that the table may have, in the order in which they are printed, with its default.
    fn defaults() -> Vec<(&'static str, Self)>;
}

#[derive(Clone, Debug, PartialEq)]
pub struct ByAgent<T>(Vec<(&'static str, T)>);

impl<T> ByAgent<T> {
    pub fn of(&self, key: &str) -> Option<&T> {
        self.iter().find_map(|(known, value)| (known == key).then_some(value))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &T)> {
        self.0.iter().map(|(key, value)| (*key, value))
    }
}

impl<T: AgentKeys> Default for ByAgent<T> {
    fn default() -> Self {
        Self(T::defaults())
    }
}

impl<T: Serialize> Serialize for ByAgent<T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.iter())
    }
}

impl<'de, T: AgentKeys + Deserialize<'de>> Deserialize<'de> for ByAgent<T> {
    fn deserialize<D: Deserializer<'de>>(given: D) -> Result<Self, D::Error> {
        given.deserialize_map(Self::default())
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for ByAgent<T> {
    type Value = Self;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("a table")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut entries: M) -> Result<Self, M::Error> {
        while let Some(index) = entries.next_key_seed(&self)? {
            self.0[index].1 = entries.next_value()?;
        }
        Ok(self)
    }
}

/// Reads a key as its index. A key that is refused while it is read gets its own line in the message.
impl<'de, T> DeserializeSeed<'de> for &ByAgent<T> {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, given: D) -> Result<usize, D::Error> {
        let key = String::deserialize(given)?;
        self.iter().position(|(known, _)| known == key).ok_or_else(|| {
            let known: Vec<_> = self.iter().map(|(known, _)| format!("`{known}`")).collect();
            Error::custom(format!("unknown key `{key}`, expected one of {}", known.join(", ")))
        })
    }
}
