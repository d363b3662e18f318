//! The tool calls of a session, read from its transcript as it grows. Every text that leaves here is masked and printable.

mod clean;
mod cursor;
mod diff;
mod formats;
mod reader;
mod source;
mod thread;
mod tools;

use serde::Serialize;

pub use self::reader::{Reader, Wanted};
pub use self::source::{Source, check_agent, source_by_id, source_of};

/// How many calls a feed shows unless it is asked for another number.
pub const ROWS: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum CallResult {
    Pending,
    Ok,
    Failed,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Call {
    /// Unique in a feed.
    pub id: String,
    /// RFC 3339, in UTC and to the millisecond, so that it sorts as text.
    pub time: String,
    pub kind: CallKind,
    pub summary: String,
    pub result: CallResult,
    /// The call that started the subagent that made this one.
    pub parent: Option<String>,
    pub depth: u8,
    /// Lines, for an edit.
    pub added: u32,
    pub removed: u32,
}

/// Each part may be empty, and says where it is cut.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct CallDetail {
    pub input: String,
    pub output: String,
    /// Each line starts with `+`, `-`, a space or `@@`.
    pub diff: String,
}

impl CallKind {
    pub const ALL: [Self; 8] =
        [Self::Bash, Self::Edit, Self::Read, Self::Search, Self::Agent, Self::Web, Self::Mcp, Self::Other];

    pub fn name(self) -> &'static str {
        match self {
            Self::Bash => "bash",
            Self::Edit => "edit",
            Self::Read => "read",
            Self::Search => "search",
            Self::Agent => "agent",
            Self::Web => "web",
            Self::Mcp => "mcp",
            Self::Other => "other",
        }
    }
}

impl CallResult {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Ok => "ok",
            Self::Failed => "failed",
        }
    }
}

impl Call {
    /// `14:05:09`, in this machine's zone.
    pub fn time_of_day(&self) -> String {
        let time: jiff::Timestamp = self.time.parse().unwrap_or_default();
        time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%H:%M:%S").to_string()
    }
}
