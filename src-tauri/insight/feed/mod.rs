//! The tool calls of a session, read from its transcript as it grows. Every text that leaves here is masked and printable.

mod clean;
mod diff;
mod reader;
mod thread;
mod tools;
mod transcript;

use serde::Serialize;
use strum::{Display, IntoStaticStr, VariantArray};

pub use self::reader::{Reader, Wanted};
pub use self::transcript::{Transcript, format_of, tab_running, transcript_by_id, transcript_of};

/// How many calls a feed shows unless it is asked for another number.
pub const ROWS: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, IntoStaticStr, VariantArray, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CallKind {
    Bash,
    Edit,
    Read,
    Search,
    Agent,
    Web,
    Mcp,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CallResult {
    Pending,
    Ok,
    Failed,
}

#[derive(Clone, Debug, PartialEq, Serialize, ts_rs::TS)]
pub struct Call {
    /// This is unique in a feed.
    pub id: String,
    /// The time in RFC 3339, in UTC and to the millisecond, so that it sorts as text.
    pub time: String,
    pub kind: CallKind,
    pub summary: String,
    pub result: CallResult,
    /// The call that started the subagent that made this one.
    pub parent: Option<String>,
    pub depth: u8,
    /// How many lines an edit added and removed.
    pub added: u32,
    pub removed: u32,
}

/// Each part may be empty, and says where it is cut.
#[derive(Clone, Debug, Default, PartialEq, Serialize, ts_rs::TS)]
pub struct CallDetail {
    pub input: String,
    pub output: String,
    /// Each line starts with `+`, `-`, a space or `@@`.
    pub diff: String,
}

impl Call {
    /// `14:05:09`, in this machine's zone.
    pub fn time_of_day(&self) -> String {
        let time: jiff::Timestamp = self.time.parse().unwrap_or_default();
        time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%H:%M:%S").to_string()
    }
}
