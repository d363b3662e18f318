//! Kinds of setting that are checked as they are read.

use std::ops::Deref;
use std::sync::OnceLock;
use std::time::Duration;

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use super::PROFILES;
use super::commands::ONLY_A_MASK;
use crate::status::LABEL_LIMIT;
use crate::{secrets, text};

/// With `masked: true`, the text may hold a secret, and is written out without it.
macro_rules! checked_text {
    ($name:ident, masked: $is_masked:literal, $is_valid:expr, $rule:literal) => {
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(try_from = "String", into = "String")]
        pub struct $name(pub(super) String);

        impl From<$name> for String {
            fn from(text: $name) -> Self {
                if $is_masked { secrets::mask_words(&[text.0]).concat() } else { text.0 }
            }
        }

        impl TryFrom<String> for $name {
            type Error = &'static str;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                let is_valid: fn(&str) -> bool = $is_valid;
                if $is_masked && text.contains(secrets::MASK) {
                    return Err(ONLY_A_MASK);
                }
                if is_valid(&text) { Ok(Self(text)) } else { Err($rule) }
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }
    };
}

fn is_web(url: &str) -> bool {
    url.starts_with("https://") || url.starts_with("http://")
}

checked_text!(
    Label, masked: false,
    |text| text.len() <= LABEL_LIMIT && !text.contains(text::is_unsafe),
    "a label has at most 512 bytes and no control characters"
);
checked_text!(
    VariableName, masked: false,
    |text| text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_'),
    "a variable's name has only letters, digits and _"
);
checked_text!(
    UrlTemplate, masked: true,
    |text| text.is_empty() || (is_web(text) && (text.contains("{id}") || text.contains("{number}"))),
    "the URL must start with https:// or http:// and hold {id} or {number}"
);
checked_text!(
    WebUrl, masked: true,
    |text| text.is_empty() || (is_web(text) && !text.contains(['@', ' ', '\n'])),
    "the URL must start with https:// or http:// and hold no password"
);
checked_text!(
    Host, masked: false,
    |text| (1..=255).contains(&text.len())
        && !text.starts_with('-')
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-:[]".contains(letter)),
    "give a host's name or address"
);
checked_text!(
    ProxyName, masked: false,
    |text| !["", "direct", "best"].contains(&text.trim()) && text.len() <= 60 && !text.contains(text::is_unsafe),
    "a proxy needs a name of up to 60 bytes, other than `direct` and `best`"
);

/// One of [`PROFILES`] by name. An empty name asks for no profile, which is more than not naming one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Profile(Option<String>);

impl Profile {
    pub(super) fn name(&self) -> Option<&str> {
        self.0.as_deref()
    }
}

impl TryFrom<String> for Profile {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let is_known = name.is_empty() || PROFILES.iter().any(|(known, _)| *known == name);
        is_known.then_some(Self(Some(name))).ok_or("no such profile; the only one is terminal-status")
    }
}

impl From<Profile> for String {
    fn from(profile: Profile) -> Self {
        profile.0.unwrap_or_default()
    }
}

impl Deref for Profile {
    type Target = str;

    fn deref(&self) -> &str {
        self.name().unwrap_or_default()
    }
}

impl PartialEq for Profile {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Seconds(pub(super) f64);

impl Seconds {
    pub fn duration(self) -> Duration {
        Duration::from_secs_f64(self.0)
    }
}

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        (0.1..=86_400.0).contains(&seconds).then_some(Self(seconds)).ok_or("give a number of seconds from 0.1 to 86400")
    }
}

/// A regular expression. The default is compiled only if it is used.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern(String, OnceLock<Regex>);

impl Pattern {
    pub(super) fn new(source: &str) -> Self {
        Self(source.to_owned(), OnceLock::new())
    }

    pub fn regex(&self) -> &Regex {
        self.1.get_or_init(|| Regex::new(&self.0).expect("only the default, which the tests compile, is not checked"))
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        let regex = Regex::new(&source).map_err(|error| format!("not a regular expression: {error}"))?;
        Ok(Self(source, regex.into()))
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.0
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
