//! Records, their locks, and the log of what went wrong.

mod daemon;
mod limits;
mod namespace;
mod proofs;
mod quits;
mod record;

use std::fs::{self, File, OpenOptions};
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use daemon::DaemonRecord;
pub use limits::LIMITS_FILE;
use namespace::Tenure;
pub use proofs::ProvenTable;
pub use record::{APPLIED, DotbarFields, Owner, PENDING, Record, RecordSource};

use crate::error::Doing;
use crate::files::{self, Lock};
use crate::process::{ProcessId, Tty};
use crate::{Result, clock, refusal, text};

const RECORD_LIMIT: u64 = files::MIB;
const LOG_LIMIT: u64 = 64 * 1024;

#[derive(Clone, Debug, PartialEq)]
pub struct Store {
    pub folder: PathBuf,
    tenure: Tenure,
}

/// What a record's file holds.
pub enum Stored {
    Missing,
    Invalid,
    Record(Box<Record>),
}

impl Stored {
    pub fn record(self) -> Option<Record> {
        if let Self::Record(record) = self { Some(*record) } else { None }
    }
}

/// A record just saved as `pending`.
pub struct Saved {
    file: File,
    status_offset: Option<usize>,
}

impl Saved {
    /// The two words are equally long, so one small write does what would take a second save.
    pub fn mark_applied(&self) -> bool {
        const { assert!(PENDING.len() == APPLIED.len()) };
        self.status_offset.is_some_and(|offset| self.file.write_all_at(APPLIED.as_bytes(), offset as u64).is_ok())
    }
}

/// Records are not synced, so a power cut can leave an empty one, whose owner went with it.
fn is_from_an_earlier_boot(path: &Path) -> bool {
    // Linux leaves out time asleep, so this can be later than the boot. An empty file has nothing to lose by that.
    let now = clock::now();
    let booted_ms = now.ms - (now.ns / 1_000_000) as i64;
    clock::modified_ms(path).is_some_and(|ms| ms < booted_ms)
}

fn read(path: &Path) -> Stored {
    match files::read(path, RECORD_LIMIT) {
        Ok(None) => Stored::Missing,
        Ok(Some(bytes)) if bytes.iter().all(|&byte| byte == 0) && is_from_an_earlier_boot(path) => Stored::Missing,
        Ok(Some(bytes)) => Record::parse(&bytes).map_or(Stored::Invalid, |record| Stored::Record(Box::new(record))),
        Err(_) => Stored::Invalid,
    }
}

impl Store {
    pub fn at(folder: PathBuf) -> Self {
        Self { tenure: namespace::tenure(&folder), folder }
    }

    /// Whether the ttys and pids that name files under HOME are another system's.
    pub fn is_in_container(&self) -> bool {
        matches!(self.tenure, Tenure::Beside(_))
    }

    /// Holds the records, and whatever else goes by a tty or a pid.
    pub fn tabs_folder(&self) -> PathBuf {
        match self.tenure {
            Tenure::Beside(namespace) => self.folder.join(format!("containers/{namespace}")),
            _ => self.folder.clone(),
        }
    }

    pub fn record_path(&self, tty: &Tty) -> PathBuf {
        self.tabs_folder().join(tty.file_name("json"))
    }

    pub fn lock_path(&self, name: &str) -> PathBuf {
        self.folder.join(".locks").join(name)
    }

    /// The uplink's files. A container that shares HOME has its own.
    pub fn uplink_folder(&self) -> PathBuf {
        self.tabs_folder().join("uplink")
    }

    pub fn lock(&self, tty: &Tty, wait: Duration) -> Result<Lock> {
        Lock::take(&self.lock_path(&tty.file_name("lock")), wait)?.ok_or_else(|| {
            refusal!("{tty} is busy: another writer held its lock for {:.1} s", wait.as_secs_f32(); "try again")
                .declined()
        })
    }

    pub fn read(&self, tty: &Tty) -> Stored {
        read(&self.record_path(tty))
    }

    /// The ttys that have a record.
    pub fn ttys(&self) -> Vec<Tty> {
        files::json_files(&self.tabs_folder()).filter_map(|path| Tty::parse(path.file_stem()?.to_str()?)).collect()
    }

    /// The tab's lock lets every writer use the same draft name, so a killed writer leaves no litter.
    pub fn save(&self, record: &Record, _held: &Lock) -> Result<Saved> {
        let (draft, path) = (self.lock_path(&record.owner.tty.file_name("new")), self.record_path(&record.owner.tty));
        let json = serde_json::to_string(record).doing("write", &path)? + "\n";
        if json.len() as u64 > RECORD_LIMIT {
            return Err(refusal!(
                "the record of {} would pass the limit of 1 MiB", record.owner.tty;
                "delete {}", path.display()
            ));
        }
        // What a killed writer left under this name may be the record before last, which a reader can still have open.
        let mut file = files::open_private(&draft, OpenOptions::new().write(true).create_new(true))?;
        file.write_all(json.as_bytes()).doing("write", &path)?;
        match self.tenure {
            Tenure::Ours => {}
            Tenure::Beside(_) => files::create_private_folder(&self.tabs_folder())?,
            Tenure::Free => namespace::keep(&self.folder)?,
        }
        files::move_over(&draft, &path).doing("write", &path)?;
        let key = r#""render_status":""#;
        Ok(Saved { file, status_offset: json.find(&format!("{key}{PENDING}")).map(|offset| offset + key.len()) })
    }

    /// Fails as a save would.
    pub fn try_writing(&self) -> Result<()> {
        let path = self.lock_path("probe");
        let written = files::open_private(&path, OpenOptions::new().append(true))?.write_all(b"\n");
        files::remove(&path).and(written.doing("write", &path))
    }

    fn aside_path(&self, process: ProcessId) -> PathBuf {
        self.tabs_folder().join(format!("aside/{process}.json"))
    }

    /// Keeps a suspended agent's record while another uses its tab.
    pub fn set_aside(&self, record: &Record, process: ProcessId) -> Result<()> {
        files::replace_json(&self.aside_path(process), record)
    }

    pub fn read_aside(&self, process: ProcessId) -> Option<Record> {
        read(&self.aside_path(process)).record()
    }

    pub fn remove_aside(&self, process: ProcessId) -> Result<()> {
        files::remove(&self.aside_path(process))
    }

    pub fn remove_ended_asides(&self) {
        for path in files::json_files(&self.tabs_folder().join("aside")) {
            if read(&path).record().is_none_or(|record| record.living_owner().is_none()) {
                files::remove(&path).ok();
            }
        }
    }

    /// Moves an unreadable record out of the way: it may be a later release's.
    pub fn keep_invalid(&self, tty: &Tty) {
        let folder = self.tabs_folder().join("aside");
        files::create_private_folder(&folder).ok();
        fs::rename(self.record_path(tty), folder.join(tty.file_name("invalid"))).ok();
    }

    pub fn uninstalled_marker(&self) -> PathBuf {
        self.folder.join("uninstalled")
    }

    /// After `status uninstall`, a supervisor that still runs leaves the tabs alone.
    pub fn was_uninstalled(&self) -> bool {
        self.uninstalled_marker().exists()
    }

    pub fn log_path(&self) -> PathBuf {
        self.folder.join("errors.log")
    }

    /// Keeps a failure that nobody is there to read, in two files of 64 KiB at most.
    pub fn log(&self, message: &str) {
        let path = self.log_path();
        if path.metadata().is_ok_and(|about| about.len() > LOG_LIMIT) {
            fs::rename(&path, path.with_extension("log.1")).ok();
        }
        let line = format!("{} {}\n", clock::iso(clock::now().ms), text::shorten(&text::masked_line(message), 400));
        if let Ok(mut file) = files::open_private(&path, OpenOptions::new().append(true)) {
            file.write_all(line.as_bytes()).ok();
        }
    }
}
