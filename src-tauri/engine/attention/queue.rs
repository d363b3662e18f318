//! The queue: who most needs the user, and who after that.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::files::{self, Lock};
use crate::owners::Tab;
use crate::status::Group;
use crate::tabs::Row;
use crate::terminal_status::iterm_titles::Titles;
use crate::terminals::Jump;
use crate::{Engine, Result, clock};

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

impl Engine {
    fn queue(&self) -> Vec<(String, Tab, Row)> {
        let sessions = self.sessions(&Titles::default());
        let now_ms = clock::now().ms;
        let rows = sessions
            .iter()
            .filter(|session| !session.facts.is_closed())
            .map(|session| (session, self.row(session.view(), None, now_ms)));
        let mut queue: Vec<_> = rows
            .filter(|(_, row)| row.shown.group <= Group::Finished)
            .map(|(session, row)| {
                (format!("{} {} {}", session.view().key(), row.shown.cause(), row.since), session.tab.clone(), row)
            })
            .collect();
        queue.sort_by_key(|(.., row)| row.shown.urgency());
        queue
    }

    /// Jumps to the next session in the queue, or with `dry_run` only says which that is. The round moves on
    /// even if the jump fails, so that one tab cannot block the rest.
    pub fn next(&self, dry_run: bool) -> Result<Option<(Row, Result<Jump>)>> {
        let path = self.store.lock_path("next.round");
        // Quick presses take turns.
        let _turn =
            if dry_run { None } else { Lock::take(&self.store.lock_path("next.lock"), Duration::from_secs(5))? };
        let (mut round, mut queue) = (files::read_json::<Round>(&path).unwrap_or_default(), self.queue());
        let stops: Vec<_> = queue.iter().map(|(stop, ..)| stop.clone()).collect();
        let Some(index) = round.advance(&stops, clock::now().ms) else { return Ok(None) };
        let (_, tab, row) = queue.swap_remove(index);
        if dry_run {
            return Ok(Some((row, Ok(Jump::Exact))));
        }
        files::replace_quickly(&path, serde_json::json!(round).to_string().as_bytes())?;
        Ok(Some((row, self.focus(&tab))))
    }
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
