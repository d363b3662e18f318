//! `.dot` files: a title each, which older scripts write and read.

use std::path::{Path, PathBuf};

use super::iterm_titles::Titles;
use crate::context::{Engine, Mirror};
use crate::owners::Tab;
use crate::process::Tty;
use crate::sessions::{self, Session};
use crate::status::{Color, Face, Facts, Latest, Stamp, Ticket, Variant};
use crate::store::RecordSource;
use crate::{clock, files};

/// The agents that have a `tab-dots` folder.
const RUNTIMES: [&str; 2] = ["claude", "codex"];
const FILE_LIMIT: u64 = 64 * 1024;
/// A label at its limit, with a dot and a ticket before it.
const TITLE_LIMIT: usize = 600;
/// The kernel dates a file by its last tick, which may be before a process that had started by then.
const FILE_CLOCK_LAG_MS: i64 = 10;

fn path(home: &Path, runtime: &str, tty: &Tty) -> PathBuf {
    home.join(format!(".{runtime}/tab-dots")).join(tty.file_name("dot"))
}

/// A title's colour, its stop mark, and the rest.
pub fn split_title(title: &str) -> (Color, Variant, &str) {
    let color = Color::of_title(title);
    let rest = title.strip_prefix(color.dot()).unwrap_or(title);
    let (variant, rest) =
        rest.strip_prefix(Variant::STOP_MARK).map_or((Variant::Plain, rest), |rest| (Variant::Stopped, rest));
    (color, variant, rest.trim())
}

pub struct DotFiles;

impl Mirror for DotFiles {
    fn read(&self, engine: &Engine, tab: &Tab, facts: &mut Facts) -> RecordSource {
        let path = path(&engine.paths.home, tab.owner.agent.name(), &tab.tty);
        let (Ok(Some(text)), Ok(modified)) =
            (files::read_text(&path, FILE_LIMIT), path.metadata().and_then(|about| about.modified()))
        else {
            return RecordSource::Missing;
        };
        let (title, at) = (text.trim_start_matches('\u{feff}').trim(), Stamp { ns: 0, ms: clock::unix_ms(modified) });
        let is_title = title.len() <= TITLE_LIMIT && !title.contains(|letter: char| letter.is_ascii_control());
        if !is_title || (at.ms + FILE_CLOCK_LAG_MS) / 1000 < facts.started_ms / 1000 {
            return RecordSource::LegacyStale;
        }
        let (color, variant, rest) = split_title(title);
        if color == Color::None {
            return RecordSource::LegacyEmpty;
        }
        let (label, ticket) = engine.config.tickets.split_label(rest);
        let face = Face { color, variant, label: label.to_owned(), ..Face::default() };
        sessions::declare_title(&engine.config, facts, &face, at);
        facts.bound_ticket = ticket.map(|id| Latest { at, value: Ticket::new(&id, "fresh_legacy_label") });
        RecordSource::Legacy
    }

    fn write(&self, home: &Path, tty: &Tty, title: &str) -> Vec<String> {
        let write = |runtime| files::replace_quickly(&path(home, runtime, tty), title.as_bytes());
        RUNTIMES.into_iter().filter_map(|runtime| Some(write(runtime).err()?.to_string())).collect()
    }

    fn remove(&self, home: &Path, tty: &Tty) {
        for runtime in RUNTIMES {
            files::remove(&path(home, runtime, tty)).ok();
        }
    }

    fn check(&self, home: &Path, tty: &Tty, title: &str) -> Vec<String> {
        let warning = |runtime| match files::read(&path(home, runtime, tty), FILE_LIMIT) {
            Ok(Some(bytes)) => (bytes != title.as_bytes()).then(|| format!("{runtime}_mirror_disagrees")),
            _ => Some(format!("{runtime}_mirror_missing")),
        };
        RUNTIMES.into_iter().filter_map(warning).collect()
    }
}

/// A status that came from a `.dot` file is not believed if the tab shows another colour.
pub fn drop_if_contradicted(session: &mut Session, titles: &Titles) {
    let from_file = session.facts.declarations.current().filter(|_| session.source == RecordSource::Legacy);
    if from_file.is_some_and(|declared| titles.contradict(session, declared.color)) {
        session.source = RecordSource::LegacyConflict;
        (session.facts.declarations, session.facts.bound_ticket) = Default::default();
    }
}
