//! Picks the sessions that a search asks for.

use dotbar_engine::Engine;
use dotbar_engine::jsonl::JsonlFile;

use super::grep::Grep;
use super::work::Work;
use super::{Past, format_of};

/// Both ignore case, and match everything when empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Search {
    /// Words that must each be in the title, the folder, the id or what was said.
    pub query: String,
    /// Text that the user or the agent must have said.
    pub grep: String,
}

struct Term {
    /// It is found if the title, the folder or the id has one of these, in lower case.
    names: Vec<String>,
    said: Option<Grep>,
}

fn terms(engine: &Engine, search: &Search) -> Vec<Term> {
    let phrase = (!search.grep.is_empty()).then(|| Term { names: Vec::new(), said: Grep::new(&search.grep) });
    // Listings show folders under `~`, so that is how people type them.
    let words = search.query.split_whitespace().map(|word| Term {
        names: vec![word.to_lowercase(), engine.paths.expand_word(word).to_lowercase()],
        said: Grep::new(word),
    });
    phrase.into_iter().chain(words).collect()
}

/// Gives `None` unless the session has every term, and else the line of the first that had to be said.
fn judge(past: &Past, terms: &[Term], work: &Work) -> Option<Option<String>> {
    let names = [&*past.title, &past.cwd, &past.id].join("\n").to_lowercase();
    let mut unnamed = terms.iter().filter(|term| !term.names.iter().any(|name| names.contains(name)));
    let Some(first) = unnamed.next() else { return Some(None) };
    let format = format_of(past.agent)?;
    let path = past.transcript();
    let transcript = format.open(&path).ok()?;
    let line_with = |term: &Term| {
        let grep = term.said.as_ref()?;
        let search = |file: &JsonlFile| grep.search(format, file, &|| work.goes_on());
        search(&transcript).or_else(|| past.other_files.iter().find_map(|path| search(&JsonlFile::open(path).ok()?)))
    };
    let line = line_with(first)?;
    unnamed.all(|term| line_with(term).is_some()).then_some(Some(line))
}

pub fn keep_matching(engine: &Engine, sessions: &mut Vec<Past>, search: &Search, work: &Work) {
    let terms = terms(engine, search);
    if terms.is_empty() {
        return;
    }
    let mut found = work.each(sessions, |past| judge(past, &terms, work));
    found.sort_unstable();
    let take = |(index, matched): (usize, _)| Past { matched, ..std::mem::take(&mut sessions[index]) };
    *sessions = found.into_iter().map(take).collect();
}
