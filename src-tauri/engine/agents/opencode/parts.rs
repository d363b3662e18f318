//! A session is rows of `message`, each with rows of `part`. Both keep their fields as JSON in `data`.

use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::path::Path;

use rusqlite::Connection;

use super::database::{self, Outcome};
use crate::files;
use crate::jsonl::{Json, JsonlFile};

/// The indexes give this order, so nothing has to be sorted.
const PARTS: &str = "
    SELECT message.data, part.data FROM message CROSS JOIN part ON part.message_id = message.id
    WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id";

/// Takes a session's path apart into its database and its id.
pub fn address(session: &Path) -> (&Path, &str) {
    (files::folder_of(session), session.file_name().and_then(|id| id.to_str()).unwrap_or_default())
}

/// Visits each part, oldest first, after the message that it belongs to.
pub fn visit(
    connection: &Connection,
    id: &str,
    mut visit: impl FnMut(Json, Json) -> io::Result<ControlFlow<()>>,
) -> Outcome<()> {
    let mut select = connection.prepare(PARTS)?;
    let mut rows = select.query([id])?;
    while let Some(row) = rows.next()? {
        let [message, part] = [0, 1].map(|column| {
            String::from_utf8_lossy(row.get_ref(column).ok().and_then(|data| data.as_bytes().ok()).unwrap_or_default())
        });
        if visit(Json::of(&message), Json::of(&part))?.is_break() {
            break;
        }
    }
    Ok(())
}

/// Gives a session as JSON Lines, in a file that has no name. `line` makes the line of a part that is wanted.
pub fn as_lines(session: &Path, line: impl Fn(Json, Json) -> Option<String>) -> io::Result<JsonlFile<'_>> {
    let (path, id) = address(session);
    let file = database::read(path, |connection| {
        let mut out = BufWriter::new(tempfile::tempfile()?);
        visit(connection, id, |message, part| {
            if let Some(line) = line(message, part) {
                writeln!(out, "{}", line.replace('\n', " "))?;
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(out.into_inner()?)
    })?;
    JsonlFile::standing_for(session, file)
}
