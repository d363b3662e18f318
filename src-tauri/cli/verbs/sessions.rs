use std::collections::HashMap;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use dotbar_engine::Engine;
use dotbar_engine::clock::{self, age};
use dotbar_engine::text::{count, first_chars};
use dotbar_insight::history::{self, Past, Search};
use parking_lot::Mutex;
use unicode_width::UnicodeWidthStr;

use super::Context;
use crate::output::{say, say_json, window_width};
use crate::table::{self, fitted};

const QUIET_FOR: Duration = Duration::from_millis(400);
const REDRAW_AFTER: Duration = Duration::from_millis(100);
const SHORTEST_ID: usize = 8;
const GREP_LIMIT: usize = 1000;

/// List past sessions by project, newest first
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status sessions checkout
  status sessions --grep 'connection refused'
  status sessions --json  every match, with whole ids")]
pub struct Args {
    /// Words that must each be in the title, the folder, the id or what was said
    query: Vec<String>,
    /// Only those in which you or the agent said exactly this
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    grep: Option<String>,
    /// Show only the newest N
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Print an array, newest first
    #[arg(long)]
    json: bool,
}

fn list_with_progress(engine: &Engine, search: &Search) -> Vec<Past> {
    let first_due = Instant::now() + QUIET_FOR;
    let (is_watched, due) = (io::stderr().is_terminal(), Mutex::new(first_due));
    let sessions = history::list(engine, search, &|done, total| {
        if is_watched
            && let Some(mut due) = due.try_lock()
            && Instant::now() >= *due
        {
            *due = Instant::now() + REDRAW_AFTER;
            write!(io::stderr(), "\rReading sessions: {done} of {total}\x1b[K").ok();
        }
        true
    });
    if due.into_inner() != first_due {
        write!(io::stderr(), "\r\x1b[K").ok();
    }
    sessions
}

/// Returns as much of `id` as tells it from the others, which are sorted. Some agents' ids open with the time.
fn short_id<'a>(id: &'a str, all: &[String]) -> &'a str {
    let at = all.partition_point(|other| other.as_str() < id);
    let neighbours = all.iter().skip(at.saturating_sub(1)).take(3).filter(|other| *other != id);
    let shared = neighbours.map(|other| other.bytes().zip(id.bytes()).take_while(|(a, b)| a == b).count()).max();
    let short = first_chars(id, SHORTEST_ID.max(shared.unwrap_or(0) + 1));
    // Only ids that nobody reads are worth cutting.
    if id.len() - short.len() < SHORTEST_ID { id } else { short }
}

/// Drops the start of a matching line if the window would otherwise hide the match.
fn match_line(line: &str, search: &Search, window: Option<usize>) -> String {
    const INDENT: &str = "      ";
    let find = |text: &str| {
        let text = text.to_lowercase();
        let at = line.char_indices().map(|(at, _)| at).find(|&at| line[at..].to_lowercase().starts_with(&text))?;
        Some((at, INDENT.len() + line[..at].width() + text.width()))
    };
    let found =
        if search.grep.is_empty() { search.query.split_whitespace().find_map(find) } else { find(&search.grep) };
    let hidden = found.filter(|&(_, end)| window.is_some_and(|width| end >= width)).map(|(at, _)| at);
    let start = hidden.map_or(0, |at| line.floor_char_boundary(at.saturating_sub(12)));
    fitted(&format!("{INDENT}{}{}", if start > 0 { "…" } else { "" }, &line[start..]), window)
}

fn by_project(engine: &Engine, sessions: &[Past], ids: &[String], search: &Search) -> Vec<String> {
    let (now, window) = (clock::now().ms, window_width());
    let row = |past: &Past| {
        [
            if past.live { "●" } else { " " }.to_owned(),
            short_id(&past.id, ids).to_owned(),
            past.agent.to_owned(),
            age(now.saturating_sub(past.updated_ms)),
            if past.title.is_empty() { "(no prompt)" } else { &past.title }.to_owned(),
        ]
    };
    let rows = table::lines([("", None); 5], sessions.iter().map(row), None);
    let (mut projects, mut places) = (Vec::<Vec<String>>::new(), HashMap::new());
    for (past, row) in sessions.iter().zip(rows.into_iter().skip(1)) {
        let place = *places.entry(&past.cwd).or_insert_with(|| {
            let folder = engine.paths.abbreviate(Path::new(&past.cwd));
            projects.push(vec![fitted(if folder.is_empty() { "(unknown folder)" } else { &folder }, window)]);
            projects.len() - 1
        });
        projects[place].push(fitted(&row, window));
        projects[place].extend(past.matched.as_ref().map(|line| match_line(line, search, window)));
    }
    let running = sessions.iter().filter(|past| past.live).count();
    let running = if running > 0 { format!(", {running} running (●)") } else { String::new() };
    projects.push(vec![fitted(&format!("{}{running}", count(sessions.len(), "session")), window)]);
    projects.join(&String::new())
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let engine = &context.engine;
    let search = Search { query: args.query.join(" "), grep: args.grep.unwrap_or_default() };
    anyhow::ensure!(
        search.grep.chars().count() <= GREP_LIMIT,
        "--grep takes at most {GREP_LIMIT} characters; search for a part of the text"
    );
    let is_filtered = search != Search::default();
    let mut sessions = list_with_progress(engine, &search);
    let limit = args.limit.unwrap_or(usize::MAX);
    if args.json {
        sessions.truncate(limit);
        return say_json(&sessions);
    }
    if sessions.is_empty() {
        return say(if is_filtered { "No session matches." } else { "No past sessions." });
    }
    // A short id must also differ from those that are not shown.
    let everything = is_filtered.then(|| list_with_progress(engine, &Search::default()));
    let mut ids: Vec<_> = everything.as_ref().unwrap_or(&sessions).iter().map(|past| past.id.clone()).collect();
    ids.sort_unstable();
    ids.dedup();
    sessions.truncate(limit);
    say(by_project(engine, &sessions, &ids, &search).join("\n"))
}
