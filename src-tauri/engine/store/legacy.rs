//! `.dot` files: a title each, which older scripts write and read.

use std::path::{Path, PathBuf};

use crate::process::Tty;
use crate::status::{Color, Variant};
use crate::{clock, files};

/// The agents that have a `tab-dots` folder.
const RUNTIMES: [&str; 2] = ["claude", "codex"];
const FILE_LIMIT: u64 = 64 * 1024;
/// A label at its limit, with a dot and a ticket before it.
const TITLE_LIMIT: usize = 600;

pub enum Legacy {
    Missing,
    /// Older than the agent, or not a title.
    Stale,
    Empty,
    Status {
        color: Color,
        variant: Variant,
        label: String,
        ms: i64,
    },
}

fn path(home: &Path, runtime: &str, tty: &Tty) -> PathBuf {
    home.join(format!(".{runtime}/tab-dots")).join(tty.file_name("dot"))
}

pub fn read(home: &Path, runtime: &str, tty: &Tty, started_ms: i64) -> Legacy {
    let path = path(home, runtime, tty);
    let (Ok(Some(text)), Ok(modified)) =
        (files::read_text(&path, FILE_LIMIT), path.metadata().and_then(|about| about.modified()))
    else {
        return Legacy::Missing;
    };
    let (title, ms) = (text.trim_start_matches('\u{feff}').trim(), clock::unix_ms(modified));
    if ms / 1000 < started_ms / 1000
        || title.len() > TITLE_LIMIT
        || title.contains(|letter: char| letter.is_ascii_control())
    {
        return Legacy::Stale;
    }
    match split_title(title) {
        (Color::None, ..) => Legacy::Empty,
        (color, variant, label) => Legacy::Status { color, variant, label: label.to_owned(), ms },
    }
}

/// A title's colour, its stop mark, and the rest.
pub fn split_title(title: &str) -> (Color, Variant, &str) {
    let color = Color::of_title(title);
    let rest = title.strip_prefix(color.dot()).unwrap_or(title);
    let (variant, rest) =
        rest.strip_prefix(Variant::STOP_MARK).map_or((Variant::Plain, rest), |rest| (Variant::Stopped, rest));
    (color, variant, rest.trim())
}

/// Returns what went wrong.
pub fn write_mirrors(home: &Path, tty: &Tty, title: &str) -> Vec<String> {
    let write = |runtime| files::replace_quickly(&path(home, runtime, tty), title.as_bytes());
    RUNTIMES.into_iter().filter_map(|runtime| Some(write(runtime).err()?.to_string())).collect()
}

pub fn remove_mirrors(home: &Path, tty: &Tty) {
    for runtime in RUNTIMES {
        files::remove(&path(home, runtime, tty)).ok();
    }
}

pub fn mirror_warnings(home: &Path, tty: &Tty, title: &str) -> Vec<String> {
    let warning = |runtime| match files::read(&path(home, runtime, tty), FILE_LIMIT) {
        Ok(Some(bytes)) => (bytes != title.as_bytes()).then(|| format!("{runtime}_mirror_disagrees")),
        _ => Some(format!("{runtime}_mirror_missing")),
    };
    RUNTIMES.into_iter().filter_map(warning).collect()
}
