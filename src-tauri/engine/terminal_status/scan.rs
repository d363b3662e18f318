//! The rows of `status scan`, in terminal_status.py's order and checked against the titles that tabs really show.

use super::dot_files::drop_if_contradicted;
use super::iterm_titles::Titles;
use crate::Engine;
use crate::clock;
use crate::sessions::{self, Session};
use crate::status::Variant;
use crate::views::{self, Row};

/// Scripts rely on this order: the stopped ones first, then by colour, then by tty.
pub fn scan(engine: &Engine) -> Vec<Row> {
    let titles = Titles::get(engine);
    let (mut sessions, now_ms) = (sessions::awake(engine), clock::now().ms);
    let row = |session: &mut Session| {
        drop_if_contradicted(session, &titles);
        let mut row = views::row(engine, session, now_ms);
        row.terminal_api = titles.freshness.into();
        row.terminal_visible = titles.of(session).is_some();
        if session.record.as_ref().is_some_and(|record| titles.contradict(session, record.state)) {
            row.warnings.insert(0, "window_title_disagrees".to_owned());
        }
        row
    };
    let mut rows: Vec<_> = sessions.iter_mut().map(row).collect();
    rows.sort_by_cached_key(|row| (row.variant != Variant::Stopped, row.color));
    rows
}
