//! `opencode.db` in its data folder has every session. A subagent's is a row with a parent; a fork is a copy.

use std::io;
use std::path::Path;

use rusqlite::Connection;

use super::database::{self, Outcome};
use super::{Opencode, parts};
use crate::agents::Variables;
use crate::agents::history::{Database, Head, History, Place, SessionVariable, data_home};
use crate::agents::said::{self, Said};
use crate::jsonl::{Json, JsonlFile, Object, holds, stop_if};

const DATABASE_VARIABLE: &str = "OPENCODE_DB";
/// A session is called this, with the time, until a title has been generated.
const UNTITLED: &str = "New session - ";

/// Gives the role of a part that the user typed or the agent answered. A message that is a `summary` is a compaction's.
fn speaker<'a>(message: Json<'a>, part: Json) -> Option<Json<'a>> {
    let part = holds(part.raw().as_bytes(), r#""text""#).then(|| part.object())?;
    let message = (part.text("type") == "text" && !part.is_true("synthetic")).then(|| message.object())?;
    (!message.is_true("summary")).then(|| message.get("role"))
}

fn first_prompt(connection: &Connection, id: &str) -> Outcome<String> {
    let mut prompt = None;
    parts::visit(connection, id, |message, part| {
        let said = speaker(message, part).and_then(|role| Said::new(&role.text(), part.at("/text"), &[]));
        prompt = said.filter(|said| said.is_user).map(|said| said::title_of_prompt(&said.text));
        Ok(stop_if(prompt.is_some()))
    })?;
    Ok(prompt.unwrap_or_default())
}

impl Database for Opencode {
    fn sessions(&self, path: &Path) -> io::Result<Vec<(Head, i64)>> {
        database::read(path, |connection| {
            let mut select =
                connection.prepare("SELECT id, directory, title, time_updated FROM session WHERE parent_id IS NULL")?;
            let (mut rows, mut sessions) = (select.query([])?, Vec::new());
            while let Some(row) = rows.next()? {
                // A row that is not what we expect costs only itself.
                let Ok((id, cwd, title, updated_ms)) = <(String, String, String, i64)>::try_from(row) else { continue };
                let mut head = Head { id, cwd, ..Head::default() };
                if title.is_empty() || title.starts_with(UNTITLED) {
                    head.prompt = first_prompt(connection, &head.id).unwrap_or_default();
                } else {
                    head.titles.own = said::title(&title);
                }
                sessions.push((head, updated_ms));
            }
            Ok(sessions)
        })
    }

    fn has_session(&self, path: &Path, id: &str) -> bool {
        let has_row =
            |connection: &Connection| Ok(connection.prepare("SELECT 1 FROM session WHERE id = ?")?.exists([id])?);
        database::read(path, has_row).unwrap_or(false)
    }
}

impl History for Opencode {
    fn places(&self, home: &Path, _folder: &Path, variable: Variables) -> Vec<Place> {
        let usual = data_home(home, variable).join("opencode");
        let given = variable(DATABASE_VARIABLE).map(|given| usual.join(given));
        given.into_iter().chain([usual]).map(|root| Place::new(&root, &[])).collect()
    }

    /// A build from another channel has its own, such as `opencode-dev.db`.
    fn is_session(&self, file_name: &str) -> bool {
        file_name.starts_with("opencode") && file_name.ends_with(".db")
    }

    fn session_variable(&self) -> Option<SessionVariable> {
        Some(SessionVariable::NamesFile(DATABASE_VARIABLE))
    }

    fn database(&self) -> Option<&dyn Database> {
        Some(self)
    }

    fn open<'a>(&self, path: &'a Path) -> io::Result<JsonlFile<'a>> {
        parts::as_lines(path, |message, part| {
            Some(format!(r#"{{"role":{},"text":{}}}"#, speaker(message, part)?.raw(), part.at("/text").raw()))
        })
    }

    fn said(&self, record: &Object) -> Vec<Said> {
        Vec::from_iter(Said::new(&record.text("role"), record.get("text"), &[]))
    }
}
