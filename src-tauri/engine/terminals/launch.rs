//! The user's choice of where a new session opens.

use serde::{Deserialize, Serialize};

/// The name in the config and the name for people of each terminal that can open tabs.
pub fn launch_choices() -> Vec<(&'static str, &'static str)> {
    vec![
        ("iterm2", "iTerm2"),
        ("terminal", "Terminal.app"),
        ("ghostty", "Ghostty"),
        ("kitty", "kitty"),
        ("wezterm", "WezTerm"),
        ("tmux", "tmux"),
    ]
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LaunchTerminal {
    Auto,
    Named(&'static str),
}

impl LaunchTerminal {
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Named(name) => name,
        }
    }
}

impl Serialize for LaunchTerminal {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for LaunchTerminal {
    fn deserialize<D: serde::Deserializer<'de>>(given: D) -> Result<Self, D::Error> {
        let name = String::deserialize(given)?;
        let all = || [Self::Auto].into_iter().chain(launch_choices().into_iter().map(|(name, _)| Self::Named(name)));
        all().find(|choice| choice.name() == name).ok_or_else(|| {
            let names: Vec<_> = all().map(|choice| format!("`{}`", choice.name())).collect();
            serde::de::Error::custom(format!("unknown variant `{name}`, expected one of {}", names.join(", ")))
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OpenIn {
    Tab,
    Window,
}
