//! Reads opencode's SQLite database while opencode has it open, without writing to it or taking any lock.
//!
//! An ordinary reader of a database in WAL mode marks its place in the `-shm` file, and holds up checkpoints for as long
//! as it reads or is suspended. This one indexes the log in its own memory. Nothing then keeps a checkpoint from
//! changing pages under it, so it looks afterwards whether one has, and if so reads again.

use std::cell::Cell;
use std::fs;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use crate::files;
use crate::jsonl::FileVersion;

const ATTEMPTS: usize = 5;

pub type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// How the database's files stand at one moment.
#[derive(PartialEq)]
struct State {
    path: PathBuf,
    main: FileVersion,
    log: Option<FileVersion>,
    /// This changes when the log is written from its start again.
    log_header: [u8; 32],
}

thread_local! {
    /// Opening reads the whole log, which a search must not do for each session.
    static LAST_OPENED: Cell<Option<(State, Connection)>> = const { Cell::new(None) };
}

impl State {
    fn of(path: &Path) -> io::Result<Self> {
        // The log is beside the file that a link leads to.
        let path = fs::canonicalize(path)?;
        let main = FileVersion::of(&files::open(&path)?.0.metadata()?);
        let mut log_path = path.clone().into_os_string();
        log_path.push("-wal");
        let (mut log, mut log_header) = (None, [0; 32]);
        if let Ok((mut file, _)) = files::open(log_path.as_ref()) {
            log = file.read_exact(&mut log_header).and(file.metadata()).ok().map(|about| FileVersion::of(&about));
        }
        Ok(Self { path, main, log, log_header })
    }

    /// Commits that were only appended to the log have changed none of the pages that a reader knows of.
    fn has_same_pages(&self, later: &Self) -> bool {
        (self.main, self.log_header) == (later.main, later.log_header)
    }

    fn connect(&self) -> Outcome<Connection> {
        // SQLite would make a log if there were none, and would delete one that is beside an empty database.
        let way = if self.log.is_some() && self.main.size > 0 { "vfs=unix-none" } else { "immutable=1" };
        let address = format!("file:{}?{way}", percent_encode(self.path.as_os_str().as_bytes(), NON_ALPHANUMERIC));
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(address, flags)?;
        // Without locks it takes itself for the last user, whose job it is to empty the log and delete it.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        // This keeps the log's index out of `-shm`. It locks nothing, since `unix-none` has no locks.
        connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
        Ok(connection)
    }
}

/// `query` may be called several times, and only its last outcome counts.
pub fn read<T>(path: &Path, query: impl Fn(&Connection) -> Outcome<T>) -> io::Result<T> {
    for _ in 0..ATTEMPTS {
        let before = State::of(path)?;
        let connection = match LAST_OPENED.take() {
            Some((state, connection)) if state == before => Ok(connection),
            _ => before.connect(),
        };
        let outcome = connection.and_then(|connection| Ok((query(&connection)?, connection)));
        if before.has_same_pages(&State::of(path)?) {
            let (found, connection) = outcome.map_err(io::Error::other)?;
            LAST_OPENED.set(Some((before, connection)));
            return Ok(found);
        }
    }
    Err(io::Error::other("it keeps changing while it is read"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_read_that_a_checkpoint_crosses_is_done_again_and_holds_nothing_up() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a b?#%.db");
        let writer = Connection::open(&path).unwrap();
        writer.execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE t (n); INSERT INTO t VALUES (1), (1)").unwrap();
        let attempts = Cell::new(0);
        let numbers = read(&path, |reader| {
            let mut select = reader.prepare("SELECT n FROM t")?;
            let mut rows = select.query_map([], |row| row.get::<_, i64>(0))?;
            let first = rows.next();
            if attempts.replace(attempts.get() + 1) == 0 {
                writer.execute_batch("UPDATE t SET n = 2")?;
                assert!(!writer.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>("busy"))?);
            }
            Ok(first.into_iter().chain(rows).collect::<Result<Vec<_>, _>>()?)
        });
        assert_eq!((numbers.unwrap(), attempts.get()), (vec![2, 2], 2));
    }
}
