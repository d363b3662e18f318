//! A terminal device's name, checked so that it is safe in a path.

use std::fmt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Tty(String);

impl Tty {
    /// Takes `pts/3`, `pts-3`, `ttys003` or `tty2`, with or without `/dev/`.
    pub fn parse(text: &str) -> Option<Self> {
        let name = text.strip_prefix("/dev/").unwrap_or(text).replacen("pts-", "pts/", 1);
        let number = ["pts/", "ttys", "tty"].iter().find_map(|family| name.strip_prefix(family))?;
        ((1..8).contains(&number.len()) && number.bytes().all(|byte| byte.is_ascii_digit())).then_some(Self(name))
    }

    /// Majors 136 to 143 are ptys, and 4 is the console.
    pub fn of_linux_device(device: u32) -> Option<Self> {
        let (major, minor) = ((device >> 8) & 0xfff, (device & 0xff) | ((device >> 12) & 0xf_ff00));
        match major {
            136..=143 => Some(Self(format!("pts/{}", (major - 136) * 256 + minor))),
            4 if minor < 64 => Some(Self(format!("tty{minor}"))),
            _ => None,
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn device(&self) -> PathBuf {
        Path::new("/dev").join(&self.0)
    }

    /// When a program last read the user's input from it. Linux moves this only every 8 seconds.
    pub fn last_input_ms(&self) -> Option<i64> {
        self.device().metadata().ok().map(|about| about.atime() * 1000 + about.atime_nsec() / 1_000_000)
    }

    /// When a program last wrote to it, just as coarsely.
    pub fn last_output_ms(&self) -> Option<i64> {
        self.device().metadata().ok().map(|about| about.mtime() * 1000 + about.mtime_nsec() / 1_000_000)
    }

    pub fn file_name(&self, extension: &str) -> String {
        format!("{}.{extension}", self.0.replace('/', "-"))
    }
}

/// `pts/2` comes before `pts/10`.
impl Ord for Tty {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        (self.0.len(), &self.0).cmp(&(other.0.len(), &other.0))
    }
}

impl PartialOrd for Tty {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl TryFrom<String> for Tty {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text).ok_or(format!("{text:?} is not a tty name such as pts/3 or ttys003"))
    }
}

impl fmt::Display for Tty {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::Tty;

    #[test]
    fn only_terminal_names_are_taken() {
        assert_eq!(Tty::parse("/dev/pts/3"), Tty::parse("pts-3"));
        assert_eq!(Tty::parse("/dev/ttys003").unwrap().file_name("json"), "ttys003.json");
        for text in ["", "../null", "pts/../null", "tty", "pts/", "null"] {
            assert_eq!(Tty::parse(text), None, "{text}");
        }
    }

    #[test]
    fn a_pty_past_255_keeps_its_number() {
        assert_eq!(Tty::of_linux_device((136 << 8) | (1 << 20) | 44).unwrap().as_str(), "pts/300");
    }
}
