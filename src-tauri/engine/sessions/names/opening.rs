//! Reads the first prompt and the title from the transcript of a session that began before our hooks knew of it.

use std::io;
use std::path::{Path, PathBuf};

use crate::agents::history::{Head, History, SessionTitles};
use crate::agents::{Running, is_session_id};
use crate::files::{self, MIB};
use crate::jsonl::{JsonlFile, lines, stop_if, with_record};
use crate::status::{Facts, Opening, name_of_prompt};
use crate::{Engine, text};

/// A hook may be the one that reads, so it looks only this far into each end of a transcript.
const REACH: u64 = 2 * MIB;

pub(super) fn search(engine: &Engine, owner: &Running, facts: &mut Facts) {
    let told = Some(facts.session_id()).filter(|id| !id.is_empty());
    let Some(id) = told.or_else(|| owner.resumed_id()).filter(|id| is_session_id(id)) else { return };
    let (Some(format), Some(from)) = (owner.agent.spec().history, facts.unsearched_from(id)) else { return };
    let (home, folder) = (&engine.paths.home, owner.folder(&engine.paths.home));
    let mut path = Some(PathBuf::from(facts.transcript())).filter(|path| path.is_absolute());
    if path.is_none() {
        // Finding the file means listing every session. One that started with our hooks will name its file itself.
        let connected_ms = engine.manifest.connected_ms(owner.agent.name(), &folder);
        let has_past = owner.resumed_id() == Some(id) || connected_ms.is_none_or(|ms| facts.started_ms < ms);
        if !has_past || !facts.title().is_empty() {
            return;
        }
        let places = format.places(home, &folder, &|name| owner.environment.get(name).map(str::to_owned));
        path = places.iter().find_map(|place| find(format, &place.root, &place.below, id));
    }
    let read = |path: &Path| read(format, &folder, path, id, from).ok();
    let opening = path.and_then(|path| {
        let own = read(&path)?;
        let in_earlier_file =
            || other_files(&path, id).filter_map(|path| read(&path)).find(|its| !its.prompt.is_empty());
        Some((own.prompt.is_empty() && from == 0).then(in_earlier_file).flatten().unwrap_or(own))
    });
    // A new session has no file yet, and once a hook has told its first prompt it is not searched again.
    facts.apply_opening(Opening { session_id: id.to_owned(), ..opening.unwrap_or_default() });
}

/// An agent may resume a session in a new file. The names of both then end in the start of its id.
fn other_files(path: &Path, id: &str) -> impl Iterator<Item = PathBuf> {
    let ending = format!("-{}", text::first_chars(id, 8));
    let is_named_so = move |path: &Path| path.file_stem().is_some_and(|stem| stem.to_string_lossy().ends_with(&ending));
    let entries = is_named_so(path).then(|| std::fs::read_dir(files::folder_of(path)).ok()).flatten();
    entries.into_iter().flatten().flatten().map(|entry| entry.path()).filter(move |other| is_named_so(other))
}

/// The file or the database that has the session.
fn find(format: &dyn History, root: &Path, below: &[String], id: &str) -> Option<PathBuf> {
    let entries = || std::fs::read_dir(root).into_iter().flatten().flatten();
    match (below, format.database()) {
        (_, Some(database)) => {
            let listed = entries().filter(|entry| format.is_session(&entry.file_name().to_string_lossy()));
            listed.map(|entry| entry.path()).chain([root.to_owned()]).find(|path| database.has_session(path, id))
        }
        ([], _) => entries().map(|entry| entry.path()).find(|path| format.is_file_of(path, id)),
        ([any, rest @ ..], _) if any == "*" => entries().find_map(|entry| find(format, &entry.path(), rest, id)),
        ([name, rest @ ..], _) => find(format, &root.join(name), rest, id),
    }
}

fn read(format: &dyn History, folder: &Path, path: &Path, id: &str, from: u64) -> io::Result<Opening> {
    let address = format.transcript(path, id);
    let transcript = format.open(&address)?;
    let (mut head, mut prompt) = (Head::default(), String::new());
    let searched = transcript.forwards(from..REACH, |block| {
        lines::split(block).filter(|line| !format.is_silent(line)).try_for_each(|line| {
            with_record(line, |record| {
                format.read_head(record, &mut head);
                let prompts = format.said(record).into_iter().filter(|said| said.is_user);
                prompt =
                    prompts.map(|said| name_of_prompt(&said.text)).find(|name| !name.is_empty()).unwrap_or_default();
            });
            stop_if(!prompt.is_empty())
        })
    })?;
    let mut title = String::new();
    // A session that has had no prompt has no past, and its agent will tell of its title.
    if !prompt.is_empty() {
        if let Some(database) = format.database() {
            head =
                database.sessions(path)?.into_iter().map(|(head, _)| head).find(|head| head.id == id).unwrap_or(head);
        }
        head.id = id.to_owned();
        format.amend(folder, &mut [(path, &mut head)]);
        // An agent may use the whole prompt as a title until it has made one.
        if name_of_prompt(&head.titles.generated) == prompt {
            head.titles.generated.clear();
        }
        let later = appended_titles(format, &transcript)?;
        let best_first = [later.own, head.titles.own, later.generated, head.titles.generated];
        title = best_first.into_iter().find(|title| !title.is_empty()).unwrap_or_default();
    }
    Ok(Opening { prompt, title, searched, ..Opening::default() })
}

fn appended_titles(format: &dyn History, transcript: &JsonlFile) -> io::Result<SessionTitles> {
    let mut titles = SessionTitles::default();
    if let Some(marker) = format.title_marker() {
        transcript.forwards(transcript.size.saturating_sub(REACH)..transcript.size, |block| {
            for line in lines::matching(block, marker) {
                with_record(line, |record| format.read_title(record, &mut titles));
            }
            stop_if(false)
        })?;
    }
    Ok(titles)
}
