//! `sessions/<pid>.json`, which follows approvals and Esc where no hook does. It is undocumented,
//! so any part of it may be missing.

use std::path::{Path, PathBuf};

use crate::agents::{Payload, Reading};
use crate::process::{Kernel, ProcessId, Table};
use crate::status::{About, Need, Report, Reported};
use crate::{clock, files, text};

pub const FOLDER: &str = "sessions";
/// The kernel dates a start a little differently than the process does.
const START_SKEW_MS: i64 = 2000;

pub struct SessionFile {
    fields: Payload,
    written_ms: i64,
}

impl SessionFile {
    /// Gives `None` while the file is half rewritten.
    fn read(path: &Path) -> Option<Self> {
        Self::new(Payload(files::read_json(path)?), path)
    }

    pub fn new(fields: Payload, path: &Path) -> Option<Self> {
        Some(Self { written_ms: fields.0["statusUpdatedAt"].as_i64().or_else(|| clock::modified_ms(path))?, fields })
    }

    /// The file outlives a `kill -9`, so it may be that of an earlier process with this pid.
    pub fn of(folder: &Path, process: ProcessId) -> Option<Self> {
        Self::read(&Self::path(folder, process)).filter(|file| {
            let same_ticks =
                file.fields.text("/procStart").parse().ok().is_none_or(|ticks: u64| ticks == process.start);
            same_ticks && file.written_ms >= process.started_ms() - START_SKEW_MS
        })
    }

    pub fn path(folder: &Path, process: ProcessId) -> PathBuf {
        folder.join(format!("{FOLDER}/{}.json", process.pid))
    }

    /// Every session's file with its path, those of dead processes too.
    pub fn all(folder: &Path) -> impl Iterator<Item = (PathBuf, Self)> {
        files::json_files(&folder.join(FOLDER)).filter_map(|path| Some((path.clone(), Self::read(&path)?)))
    }

    /// The files of the sessions that still run.
    pub fn live(folder: &Path) -> impl Iterator<Item = Self> {
        files::json_files(&folder.join(FOLDER))
            .filter_map(|path| Self::of(folder, Kernel.process(path.file_stem()?.to_str()?.parse().ok()?)?.id))
    }

    /// The background job that a worker runs.
    pub fn job(&self) -> &str {
        self.fields.text("/jobId")
    }

    /// The background job that a tab's conversation has moved into.
    pub fn parked_job(&self) -> &str {
        self.fields.text("/parkedJobId")
    }

    /// Whether this is a worker that is kept warm and has no conversation yet.
    pub fn is_spare(&self) -> bool {
        self.fields.0["spare"] == true
    }

    pub fn release(&self) -> Option<[u32; 3]> {
        text::version(self.fields.text("/version"))
    }

    pub fn reading(&self) -> Reading {
        let fields = &self.fields;
        let state = match (fields.text("/status"), fields.text("/waitingFor")) {
            ("busy", _) => Some(Reported::Busy),
            ("shell", _) => Some(Reported::Shell),
            ("idle", _) => Some(Reported::Idle),
            ("waiting", "dialog open") => Some(Reported::Dialog),
            ("waiting", "permission prompt" | "sandbox request" | "worker request") => {
                Some(Reported::Waiting(Need::Permission))
            }
            ("waiting", _) => Some(Reported::Waiting(Need::Question)),
            _ => None,
        };
        // A derived name is only the folder with a random ending.
        let title = if fields.text("/nameSource") == "derived" { String::new() } else { fields.headline("/name") };
        Reading {
            about: Some(About { session_id: fields.id("/sessionId"), title, ..fields.about() }),
            report: state.map(|state| Report { state, ms: self.written_ms }),
            ..Reading::default()
        }
    }
}
