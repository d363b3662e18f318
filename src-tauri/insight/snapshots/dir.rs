//! The folder of snapshots, which TermDeck shares.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use dotbar_engine::{Doing, Engine, Result, clock, files, refusal, text};

use super::layout::Layout;
use super::termdeck;

/// The name does not start with `auto-`, so that no program counts it among the autosaves.
pub const LAST_DESK: &str = "last-desk";
/// The last desk that was offered, once that offer has ended.
pub const PREVIOUS_DESK: &str = "previous-desk";
pub const SIZE_LIMIT: u64 = 2 * files::MIB;
const NAME_CHARS: usize = 60;
const AUTOSAVES_KEPT: usize = 20;
const BACKUPS_KEPT: usize = 20;

pub struct SnapshotDir(PathBuf);

pub fn is_automatic(name: &str) -> bool {
    [LAST_DESK, PREVIOUS_DESK].contains(&name) || name.starts_with("auto-") || name.starts_with("autosave")
}

/// Whether the name is `auto-YYYYMMDD-HHMM`. Only these are ever removed, since `auto-parts` is somebody's own.
fn is_autosave(name: &str) -> bool {
    let digits = |text: &str, count| text.len() == count && text.bytes().all(|byte| byte.is_ascii_digit());
    let stamp = name.strip_prefix("auto-").and_then(|stamp| stamp.split_once('-'));
    stamp.is_some_and(|(day, time)| digits(day, 8) && digits(time, 4))
}

/// Applies TermDeck's rule, and refuses the names that autosave would write over.
pub fn check_new_name(name: &str) -> Result<()> {
    let is_allowed = |letter: char| letter.is_alphanumeric() || "_ .:-".contains(letter);
    if name.trim().is_empty() || name.chars().count() > NAME_CHARS || !name.chars().all(is_allowed) {
        return Err(refusal!(
            "a snapshot's name is 1 to {NAME_CHARS} letters, digits, spaces and _ . : -";
            "choose another"
        ));
    }
    let lower = name.to_ascii_lowercase();
    if [LAST_DESK, PREVIOUS_DESK].contains(&lower.as_str()) || is_autosave(&lower) {
        return Err(refusal!("the name {name} belongs to autosave"; "choose another"));
    }
    Ok(())
}

fn backup_of(path: &Path) -> PathBuf {
    path.with_extension("json.bak")
}

/// Frees the name of the newest backup. Each older one moves down a place: `.bak`, `.bak.2`, `.bak.3` and so on.
fn shift_backups(path: &Path) -> Result<()> {
    let older = (2..=BACKUPS_KEPT).map(|place| path.with_extension(format!("json.bak.{place}")));
    let places: Vec<_> = [backup_of(path)].into_iter().chain(older).collect();
    let taken = places.windows(2).take_while(|pair| pair[0].symlink_metadata().is_ok()).collect::<Vec<_>>();
    taken.iter().rev().try_for_each(|pair| std::fs::rename(&pair[0], &pair[1]).doing("move", &pair[0]))
}

impl SnapshotDir {
    pub fn of(engine: &Engine) -> Self {
        Self(termdeck::folder(&engine.paths))
    }

    fn path(&self, name: &str) -> Result<PathBuf> {
        let is_name = !name.is_empty() && !name.contains(['/', '\0']);
        is_name.then(|| self.0.join(format!("{name}.json"))).ok_or_else(|| missing(name))
    }

    /// Returns each name with the time at which it was saved, newest first.
    pub fn names(&self) -> Vec<(String, i64)> {
        let entry = |path: PathBuf| {
            let saved = path.metadata().and_then(|about| about.modified()).unwrap_or(UNIX_EPOCH);
            Some((saved, path.file_stem()?.to_str()?.to_owned()))
        };
        let mut entries: Vec<_> = files::json_files(&self.0).filter_map(entry).collect();
        entries.sort_by(|a, b| b.cmp(a));
        entries.into_iter().map(|(saved, name)| (name, clock::unix_ms(saved))).collect()
    }

    /// Returns `None` if there is no such snapshot.
    pub fn saved_ms(&self, name: &str) -> Option<i64> {
        clock::modified_ms(&self.path(name).ok()?)
    }

    pub fn read(&self, name: &str) -> Result<Layout> {
        let path = self.path(name)?;
        let file = files::read_text(&path, SIZE_LIMIT)?.ok_or_else(|| missing(name))?;
        termdeck::read(&file).map_err(|why| {
            let backup = if backup_of(&path).exists() { ", or use the .bak file beside it" } else { "" };
            refusal!("cannot read {}: {why}", path.display(); "mend it{backup}")
        })
    }

    /// Writes the snapshot, and leaves no backup.
    pub fn write(&self, name: &str, layout: &Layout) -> Result<()> {
        let file = termdeck::write(layout);
        if layout.panes().count() > termdeck::PANE_LIMIT || file.len() as u64 > SIZE_LIMIT {
            return Err(refusal!("the desk is past a snapshot's limit of {} panes and 2 MiB", termdeck::PANE_LIMIT));
        }
        files::replace_durably(&self.path(name)?, file.as_bytes(), 0o600)
    }

    /// Makes a copy, so that the snapshot is still there if writing the next one fails.
    pub fn back_up(&self, name: &str) -> Result<()> {
        let path = self.path(name)?;
        let Some(bytes) = files::read(&path, SIZE_LIMIT)? else { return Ok(()) };
        if files::read(&backup_of(&path), SIZE_LIMIT).is_ok_and(|kept| kept.as_ref() == Some(&bytes)) {
            return Ok(());
        }
        shift_backups(&path)?;
        files::replace_durably(&backup_of(&path), &bytes, 0o600)
    }

    /// Whether writing this layout would change nothing.
    pub fn holds(&self, name: &str, layout: &Layout) -> bool {
        self.read(name).is_ok_and(|saved| termdeck::write(&saved) == termdeck::write(layout))
    }

    /// What `to` held stays as its backup.
    pub fn copy(&self, from: &str, to: &str) -> Result<()> {
        let Some(bytes) = files::read(&self.path(from)?, SIZE_LIMIT)? else { return Ok(()) };
        self.back_up(to)?;
        files::replace_durably(&self.path(to)?, &bytes, 0o600)
    }

    /// The file stays as the snapshot's backup.
    pub fn delete(&self, name: &str) -> Result<()> {
        let path = self.path(name)?;
        path.symlink_metadata().map_err(|_| missing(name))?;
        shift_backups(&path)?;
        std::fs::rename(&path, backup_of(&path)).doing("remove", &path)
    }

    /// Does nothing if the newest autosave holds this very layout.
    pub fn autosave(&self, layout: &Layout, at: &jiff::ZonedDateTime) -> Result<()> {
        let older: Vec<_> = self.names().into_iter().map(|(name, _)| name).filter(|name| is_autosave(name)).collect();
        if older.first().is_some_and(|newest| self.holds(newest, layout)) {
            return Ok(());
        }
        let name = at.strftime("auto-%Y%m%d-%H%M").to_string();
        self.write(&name, layout)?;
        // The new one stays even if the clock went back.
        let mut surplus = older.iter().filter(|old| **old != name).skip(AUTOSAVES_KEPT - 1);
        surplus.try_for_each(|old| files::remove(&self.path(old)?))
    }
}

fn missing(name: &str) -> dotbar_engine::Error {
    refusal!("there is no snapshot {:?}", text::shorten(name, NAME_CHARS); "`status snapshot list` names them")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn twenty_autosaves_stay_and_nothing_else_is_touched() {
        let folder = tempfile::tempdir().unwrap();
        let dir = SnapshotDir(folder.path().to_owned());
        let layout =
            |number: i64| termdeck::read(&format!(r#"[{{"panes": [{{"session_id": "s{number}"}}]}}]"#)).unwrap();
        let at = |minute| jiff::Timestamp::from_second(60 * minute).unwrap().to_zoned_datetime(jiff::tz::TimeZone::UTC);
        for name in [LAST_DESK, "auto-parts", "autosave"] {
            dir.write(name, &layout(0)).unwrap();
        }
        for minute in 0..30 {
            dir.autosave(&layout(minute.min(24)), &at(minute)).unwrap();
        }
        let mut names: Vec<_> = dir.names().into_iter().map(|(name, _)| name).collect();
        names.sort();
        let kept = (5..25).map(|minute| format!("auto-19700101-00{minute:02}"));
        assert_eq!(names, kept.chain(["auto-parts", "autosave", LAST_DESK].map(str::to_owned)).collect::<Vec<_>>());
    }
}
