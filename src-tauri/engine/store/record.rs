//! A tab's record: terminal_status.py's version 1, with our own part under one key.

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Number, Value};

use crate::owners::Tab;
use crate::process::{self, Pid, Process, ProcessId, Tty};
use crate::status::{Change, Color, Face, Facts, LABEL_LIMIT, Variant};
use crate::terminals::{Identity, Tint};
use crate::text::without_bom;

pub const PENDING: &str = "pending";
pub const APPLIED: &str = "applied";
const VERSION: u32 = 1;
/// This is how `ps -o lstart` prints a time, but with single spaces.
const STARTED_FORMAT: &str = "%a %b %-d %H:%M:%S %Y";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Owner {
    pub tty: Tty,
    pub pid: Pid,
    pub runtime: String,
    /// It is in the writer's time zone, so we never compare it as text.
    pub started: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    pub owner: Owner,
    pub state: Color,
    pub label: String,
    pub title: String,
    #[serde(default)]
    pub ticket: String,
    #[serde(default = "zero")]
    pub ticket_at: Number,
    #[serde(default)]
    pub ticket_source: String,
    #[serde(default)]
    pub variant: Variant,
    pub revision: u64,
    #[serde(default)]
    pub event_id: String,
    pub issued_ns: u64,
    #[serde(default)]
    pub updated_at: String,
    #[serde(default)]
    pub render_status: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub render_error: Option<String>,
    #[serde(default)]
    pub mirror_errors: Vec<String>,
    /// A record that terminal_status.py wrote has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dotbar: Option<DotbarFields>,
    #[serde(flatten)]
    pub unknown: Map<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DotbarFields {
    pub boot: String,
    pub process: ProcessId,
    /// The terminal's session, which tells this tab from a later one on the same tty.
    pub session: Pid,
    pub terminal: Identity,
    /// Whether `status` was called from or for this tab, as opposed to the supervisor finding it.
    pub called: bool,
    /// A hash of the codes last meant for the tty; `None` once the tab was given back.
    pub painted: Option<u32>,
    pub tint: Option<Tint>,
    /// The record's `issued_ns` as we left it. Another value shows that another program wrote since.
    pub issued_ns: u64,
    /// The daemon that runs the session, if the owner only shows it.
    #[serde(rename = "host")]
    pub daemon: Option<ProcessId>,
    pub changes: Vec<Change>,
    pub facts: Facts,
}

/// Where a tab's stored status came from, or why it has none. The legacy ones speak of a mirror's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RecordSource {
    Canonical,
    Missing,
    Invalid,
    OwnerChanged,
    Legacy,
    LegacyStale,
    LegacyEmpty,
    LegacyConflict,
}

impl RecordSource {
    pub fn has_status(self) -> bool {
        matches!(self, Self::Canonical | Self::Legacy)
    }

    pub fn is_damaged(self) -> bool {
        matches!(self, Self::Invalid | Self::OwnerChanged | Self::LegacyConflict)
    }

    /// Why a tab has no colour.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Canonical | Self::Legacy => "Status cleared",
            Self::Invalid => "Invalid status record — refresh dot",
            Self::OwnerChanged => "New session — status not set",
            Self::LegacyConflict => "Conflicting old status — refresh dot",
            Self::Missing | Self::LegacyStale | Self::LegacyEmpty => "Status not set",
        }
    }
}

fn zero() -> Number {
    0.into()
}

impl Owner {
    pub fn of(tab: &Tab) -> Self {
        let id = tab.owner.process.id;
        let time = jiff::Timestamp::from_millisecond(id.started_ms()).unwrap_or_default();
        let started = time.to_zoned_datetime(local_zone()).strftime(STARTED_FORMAT).to_string();
        Self { tty: tab.tty.clone(), pid: id.pid, runtime: tab.owner.agent.name().to_owned(), started }
    }

    /// The writer's zone is unknown, but every zone is a whole number of quarter hours from UTC.
    fn started_at(&self, started_ms: i64) -> bool {
        let text = self.started.split_whitespace().collect::<Vec<_>>().join(" ");
        let as_utc =
            jiff::civil::DateTime::strptime(STARTED_FORMAT, text).and_then(|time| TimeZone::UTC.to_timestamp(time));
        as_utc.is_ok_and(|time| {
            let offset = time.as_second() - started_ms / 1000;
            offset.abs() <= 14 * 3600 + 2 && (offset + 2).rem_euclid(900) <= 4
        })
    }
}

/// `TimeZone::system` would first list the whole zone database, which takes longer than a hook may.
fn local_zone() -> TimeZone {
    if std::env::var_os("TZ").is_some() {
        return TimeZone::system();
    }
    std::fs::read("/etc/localtime").ok().and_then(|bytes| TimeZone::tzif("local", &bytes).ok()).unwrap_or(TimeZone::UTC)
}

impl Record {
    pub fn new(owner: Owner) -> Self {
        Self {
            version: VERSION,
            owner,
            state: Color::None,
            label: String::new(),
            title: String::new(),
            ticket: String::new(),
            ticket_at: zero(),
            ticket_source: String::new(),
            variant: Variant::Plain,
            revision: 0,
            event_id: String::new(),
            issued_ns: 0,
            updated_at: String::new(),
            render_status: PENDING.to_owned(),
            render_error: None,
            mirror_errors: Vec::new(),
            dotbar: None,
            unknown: Map::new(),
        }
    }

    /// `None` unless the record is whole and agrees with itself.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let bytes = without_bom(bytes);
        // If only our own part cannot be read, what is shown still can.
        let without_ours = || {
            let mut fields: Map<String, Value> = serde_json::from_slice(bytes).ok()?;
            fields.remove("dotbar");
            Self::deserialize(Value::Object(fields)).ok()
        };
        let record: Self = serde_json::from_slice(bytes).ok().or_else(without_ours)?;
        let is_label = record.label.len() <= LABEL_LIMIT && (record.state != Color::None || record.label.is_empty());
        let is_title =
            record.title == record.face().title() && !record.title.contains(|letter: char| letter.is_ascii_control());
        (record.version == VERSION && is_label && is_title).then_some(record)
    }

    pub fn face(&self) -> Face {
        Face { color: self.state, variant: self.variant, ticket: self.ticket.clone(), label: self.label.clone() }
    }

    /// Only a call could make another program write a record.
    pub fn was_called(&self) -> bool {
        self.dotbar.as_ref().is_none_or(|ours| ours.called)
    }

    pub fn belongs_to(&self, process: ProcessId) -> bool {
        self.owner.pid == process.pid
            && match &self.dotbar {
                Some(ours) => ours.process == process && ours.boot == process::boot_id(),
                None => self.owner.started_at(process.started_ms()),
            }
    }

    pub fn living_owner(&self) -> Option<Process> {
        process::Table::process(&process::Kernel, self.owner.pid).filter(|process| self.belongs_to(process.id))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FROM_A_MAC: &str = r#"{"version": 1, "owner": {"tty": "ttys003", "pid": 33946, "runtime": "claude", "started": "Wed Sep 9 08:35:08 2026"},
        "state": "purple", "label": "gated", "title": "\ud83d\udfe3\ud83d\uded1 TK-7 \u00b7 gated", "ticket": "TK-7", "ticket_at": 1788968108.25,
        "ticket_source": "explicit", "variant": "stopped", "revision": 4, "event_id": "ab", "issued_ns": 91234567890123,
        "updated_at": "2026-09-09T15:40:00.123456+00:00", "render_status": "applied", "mirror_errors": [], "note": {"mine": [1]}}"#;

    #[test]
    fn a_record_from_a_mac_is_read_whole() {
        let record = Record::parse(FROM_A_MAC.as_bytes()).unwrap();
        assert_eq!(serde_json::to_value(&record).unwrap(), serde_json::from_str::<Value>(FROM_A_MAC).unwrap());
    }

    #[test]
    fn its_start_time_is_recognised_in_any_zone() {
        let owner = Record::parse(FROM_A_MAC.as_bytes()).unwrap().owner;
        let at = |text| owner.started_at(crate::clock::parse_iso(text).unwrap());
        assert!(at("2026-09-09T08:35:08.900-07:00") && at("2026-09-09T08:35:08+05:45") && at("2026-09-09T08:35:08Z"));
        assert!(!at("2026-09-09T08:35:18Z") && !at("2026-09-10T08:35:08Z"));
    }
}
