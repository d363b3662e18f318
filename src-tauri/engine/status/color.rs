//! The colours and their variants.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The colours stand in order of urgency.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Color {
    Lightblue,
    Orange,
    Purple,
    Yellow,
    Green,
    Pink,
    #[default]
    None,
}

impl Color {
    pub const DECLARABLE: [Self; 6] =
        [Self::Lightblue, Self::Orange, Self::Purple, Self::Yellow, Self::Green, Self::Pink];

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn dot(self) -> &'static str {
        match self {
            Self::Lightblue => "🔵",
            Self::Orange => "🟠",
            Self::Purple => "🟣",
            Self::Yellow => "🟡",
            Self::Green => "🟢",
            Self::Pink => "🩷",
            Self::None => "⚪",
        }
    }

    /// Only a leading dot is a status: a label may mention other colours.
    pub fn of_title(title: &str) -> Self {
        Self::DECLARABLE.into_iter().find(|color| title.starts_with(color.dot())).unwrap_or_default()
    }

    pub fn needs_user(self) -> bool {
        self < Self::Green
    }

    /// Lightblue only says that the user is needed; these three say what for.
    pub fn gives_reason(self) -> bool {
        self.needs_user() && self != Self::Lightblue
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Variant {
    #[default]
    #[serde(rename = "")]
    #[strum(serialize = "")]
    Plain,
    Waiting,
    Monitoring,
    Stopped,
}

impl Variant {
    pub const ALL: [Self; 4] = [Self::Plain, Self::Waiting, Self::Monitoring, Self::Stopped];
    pub const STOP_MARK: &str = "🛑";

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// A tint is a shade of green; `stopped` is a mark beside any colour.
    pub fn is_tint(self) -> bool {
        matches!(self, Self::Waiting | Self::Monitoring)
    }

    pub fn fits(self, color: Color) -> bool {
        !self.is_tint() || color == Color::Green
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Rgb(pub u8, pub u8, pub u8);

impl Rgb {
    /// Black or white, whichever reads better on this colour.
    pub fn ink(self) -> Self {
        let brightness = 299 * u32::from(self.0) + 587 * u32::from(self.1) + 114 * u32::from(self.2);
        if brightness > 110_000 { Self(0, 0, 0) } else { Self(255, 255, 255) }
    }

    pub fn number(self) -> u32 {
        u32::from_be_bytes([0, self.0, self.1, self.2])
    }
}

impl fmt::Display for Rgb {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "#{:06x}", self.number())
    }
}

impl From<Rgb> for String {
    fn from(rgb: Rgb) -> Self {
        rgb.to_string()
    }
}

impl TryFrom<String> for Rgb {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6 && !digits.starts_with('+'));
        let number = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let [_, red, green, blue] = number.ok_or(format!("{text:?} is not a colour like \"#00c853\""))?.to_be_bytes();
        Ok(Self(red, green, blue))
    }
}
