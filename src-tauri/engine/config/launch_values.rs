//! The parts of an agent's launch settings. A command line is public, so only a variable may hold a secret.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_untagged::UntaggedEnumVisitor;

use crate::secrets::{self, MASK};

/// Part of a command: a list of words, or one text that is split as a shell would, with nothing expanded.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Words(Vec<String>);

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(given: D) -> Result<Self, D::Error> {
        let words = UntaggedEnumVisitor::new()
            .expecting("a list of words, or one text")
            .string(|text| shlex::split(text).ok_or_else(|| de::Error::custom("a quote is not closed")))
            .seq(|list| list.deserialize())
            .deserialize(given)?;
        Self::try_from(words).map_err(de::Error::custom)
    }
}

impl TryFrom<Vec<String>> for Words {
    type Error = &'static str;

    fn try_from(words: Vec<String>) -> Result<Self, Self::Error> {
        if words.iter().any(|word| ["&&", "||", ";", "|", "&", ">", "<"].contains(&word.as_str())) {
            return Err("no shell runs this, so it cannot hold &&, ; or |; put those in a script and name that");
        }
        // Such as `--max-token 4000` or `cache_key=true`.
        let is_harmless = |word: &str| {
            let value = word.rsplit('=').next().unwrap_or(word);
            value.parse::<bool>().is_ok() || value.parse::<u32>().is_ok()
        };
        let line: String =
            words.iter().map(|word| if is_harmless(word) { " ;".into() } else { format!(" {word}") }).collect();
        if secrets::mask(&line) != line {
            return Err("this holds a secret, which anyone could read on a command line; put it in `environment`");
        }
        Ok(Self(words))
    }
}

impl Deref for Words {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

/// `NAME=value`. Its value is masked wherever it is written out.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Variable(String, String);

impl Variable {
    pub fn name_and_value(&self) -> (&str, &str) {
        (&self.0, &self.1)
    }
}

impl TryFrom<String> for Variable {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_name =
            |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        match text.split_once('=') {
            Some((_, MASK)) => Err("this value is only the mask that `status config` prints; give the real one"),
            Some((name, value)) if is_name(name) && !value.contains('\0') => {
                Ok(Self(name.to_owned(), value.to_owned()))
            }
            _ => Err("write each variable as NAME=value"),
        }
    }
}

impl From<Variable> for String {
    fn from(variable: Variable) -> Self {
        format!("{variable:?}")
    }
}

impl fmt::Debug for Variable {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}={MASK}", self.0)
    }
}
