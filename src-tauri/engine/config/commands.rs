//! The commands in the config, and the variables that go with them. None is written out with a secret in it.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_untagged::UntaggedEnumVisitor;

use crate::secrets::{self, MASK};

pub(super) const ONLY_A_MASK: &str = "this holds the mask that `status config` prints; give the real value";

/// A program and its arguments, as a list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Command(Vec<String>);

impl TryFrom<Vec<String>> for Command {
    type Error = &'static str;

    fn try_from(words: Vec<String>) -> Result<Self, Self::Error> {
        if words.iter().any(|word| word.contains(MASK)) { Err(ONLY_A_MASK) } else { Ok(Self(words)) }
    }
}

impl From<Command> for Vec<String> {
    fn from(command: Command) -> Self {
        secrets::mask_words(&command)
    }
}

/// A list of words, or one text that is split as a shell would, with nothing expanded.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Words(Command);

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(given: D) -> Result<Self, D::Error> {
        let words: Vec<String> = UntaggedEnumVisitor::new()
            .expecting("a list of words, or one text")
            .string(|text| shlex::split(text).ok_or_else(|| de::Error::custom("a quote is not closed")))
            .seq(|list| list.deserialize())
            .deserialize(given)?;
        if words.iter().any(|word| ["&&", "||", ";", "|", "&", ">", "<"].contains(&word.as_str())) {
            let rule = "no shell runs this, so it cannot hold &&, ; or |; put those in a script and name that";
            return Err(de::Error::custom(rule));
        }
        words.try_into().map(Self).map_err(de::Error::custom)
    }
}

/// Part of an agent's command line, which anyone can read for as long as the agent runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Words")]
pub struct PublicWords(Words);

impl TryFrom<Words> for PublicWords {
    type Error = &'static str;

    fn try_from(words: Words) -> Result<Self, Self::Error> {
        let rule = "this holds a secret, which anyone could read on a command line; put it in `environment`";
        if secrets::mask_words(&words) == *words { Ok(Self(words)) } else { Err(rule) }
    }
}

macro_rules! lists_of_words {
    ($($name:ident),*) => {$(
        impl Deref for $name {
            type Target = [String];

            fn deref(&self) -> &[String] {
                &self.0
            }
        }
    )*};
}

lists_of_words!(Command, Words, PublicWords);

/// `NAME=value`. Any value may be a secret, so it is masked wherever it is written out, unless it is a template.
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
            Some((_, MASK)) => Err(ONLY_A_MASK),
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
        let is_plain = |letter: char| letter.is_ascii_lowercase() || "{}_-/".contains(letter);
        let is_template = self.1.contains('{') && self.1.chars().all(is_plain);
        write!(out, "{}={}", self.0, if is_template { &self.1 } else { MASK })
    }
}
