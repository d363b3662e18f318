//! The queue: who most needs the user, and who after that.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::jump;
use crate::Engine;
use crate::files::{self, Lock};
use crate::owners::Tab;
use crate::sessions::{self, Session};
use crate::status::Group;
use crate::terminals::Jump;
use crate::views::{self, Row};
use crate::{Result, clock};

/// After a pause this long, the next press starts again from the most urgent.
const ROUND_MS: i64 = 5 * 60_000;

/// The waits that this round has been to, the latest last. A session that waits anew is a new stop.
#[derive(Default, Serialize, Deserialize)]
struct Round {
    stops: Vec<String>,
    at_ms: i64,
}

impl Round {
    /// Returns an index into `queue`.
    fn advance(&mut self, queue: &[String], now_ms: i64) -> Option<usize> {
        if !(0..ROUND_MS).contains(&(now_ms - self.at_ms)) {
            self.stops.clear();
        }
        self.stops.retain(|stop| queue.contains(stop));
        let index = queue.iter().position(|stop| !self.stops.contains(stop)).or_else(|| {
            let here = std::mem::take(&mut self.stops).pop();
            queue.iter().position(|stop| Some(stop) != here.as_ref() || queue.len() == 1)
        })?;
        self.stops.push(queue[index].clone());
        self.at_ms = now_ms;
        Some(index)
    }
}

/// Each tab that needs the user or has finished, the most urgent first, under a name for this very wait.
fn queue(engine: &Engine) -> Vec<(String, Tab, Row)> {
    let now_ms = clock::now().ms;
    let stop = |session: &Session| {
        let (tab, row) = (session.tab()?, views::row(engine, session, now_ms));
        let own_wait = || format!("{} {} {}", session.key(), row.shown.cause(), row.since);
        let wait = views::cause_key(engine, session, &row.shown).unwrap_or_else(own_wait);
        (row.shown.group <= Group::Finished).then_some((wait, tab, row))
    };
    let mut queue: Vec<_> = sessions::awake(engine).iter().flat_map(Session::listed).filter_map(stop).collect();
    queue.sort_by_key(|(.., row)| row.shown.urgency());
    // An incident is one stop, at its first member.
    let mut waits = BTreeSet::new();
    queue.retain(|(wait, ..)| waits.insert(wait.clone()));
    queue
}

/// Jumps to the next session in the queue, or with `dry_run` only says which that is. The round moves on
/// even if the jump fails, so that one tab cannot block the rest.
pub fn next(engine: &Engine, dry_run: bool) -> Result<Option<(Row, Result<Jump>)>> {
    let path = engine.store.lock_path("next.round");
    // Quick presses take turns.
    let _turn = if dry_run { None } else { Lock::take(&engine.store.lock_path("next.lock"), Duration::from_secs(5))? };
    let (mut round, mut queue) = (files::read_json::<Round>(&path).unwrap_or_default(), queue(engine));
    let stops: Vec<_> = queue.iter().map(|(stop, ..)| stop.clone()).collect();
    let Some(index) = round.advance(&stops, clock::now().ms) else { return Ok(None) };
    let (_, tab, row) = queue.swap_remove(index);
    if dry_run {
        return Ok(Some((row, Ok(Jump::Exact))));
    }
    files::replace_json(&path, &round)?;
    Ok(Some((row, jump(engine, &tab))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_round_moves_on_takes_in_newcomers_and_starts_over() {
        let mut round = Round::default();
        let mut press = |queue: &str, now_ms| {
            let queue: Vec<_> = queue.chars().map(String::from).collect();
            round.advance(&queue, now_ms).map_or("-".to_owned(), |index| queue[index].clone())
        };
        let presses = [
            ("abc", 1),
            ("abc", 2),
            ("xabc", 3),
            ("xabc", 4),
            ("xabc", 5),
            ("abc", 6),
            ("abc", 7 + ROUND_MS),
            ("a", 8 + ROUND_MS),
            ("", 9),
        ];
        assert_eq!(presses.map(|(queue, now_ms)| press(queue, now_ms)).concat(), "abxcxaaa-");
    }
}
