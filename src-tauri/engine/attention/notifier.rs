//! Decides when to notify. It is pure, and is given each board and the time.

use std::collections::BTreeMap;

use crate::config::Notifications;
use crate::status::{FINISH_CONFIRMED_MS, Group};
use crate::text;
use crate::views::Tile;

/// Waits that begin within this of one another are one burst.
const BURST_GAP_MS: i64 = 2000;
/// A steady trickle must not put the first one off for ever.
const LONGEST_HOLD_MS: i64 = 20_000;
/// A session that stops this long after an incident was told of is news again.
const SAME_INCIDENT_MS: i64 = 15 * 60_000;
const NAMES_LISTED: usize = 4;

#[derive(Debug, PartialEq)]
pub struct Notice {
    pub title: String,
    pub body: String,
}

struct Wait {
    tile: Tile,
    /// Its place on the board.
    rank: usize,
    began_ms: i64,
    told_ms: Option<i64>,
    is_reminded: bool,
    /// The user was not told after all, since they were in its tab.
    was_in_front: bool,
}

#[derive(Default)]
pub struct Notifier {
    waits: BTreeMap<String, Wait>,
    has_started: bool,
}

fn delay_ms(settings: &Notifications) -> i64 {
    settings.delay_seconds.duration().as_millis() as i64
}

impl Notifier {
    /// `tiles` are the board's rows. Those that are neither needs nor finished may be left out.
    pub fn see(&mut self, tiles: &[Tile], settings: &Notifications, now_ms: i64) {
        let mut before = std::mem::take(&mut self.waits);
        let waiting = tiles.iter().filter(|tile| tile.urgent || (settings.finished && tile.group == Group::Finished));
        for (rank, tile) in waiting.enumerate() {
            // However short the delay, a finish is held for as long as another turn may follow by itself.
            let hold_ms = if tile.urgent { 0 } else { (FINISH_CONFIRMED_MS - delay_ms(settings)).max(0) };
            // What was already waiting when Dotbar started is no news.
            let new = Wait {
                tile: tile.clone(),
                rank,
                began_ms: now_ms + hold_ms,
                told_ms: (!self.has_started || tile.reminder.is_some()).then_some(now_ms),
                is_reminded: false,
                was_in_front: false,
            };
            // An incident is one wait from its first session on, however many join it.
            let key = tile.cause.as_ref().unwrap_or(&tile.key);
            let same = before.remove(key).filter(|wait| {
                let is_late = wait.told_ms.is_some_and(|told_ms| tile.since_ms > told_ms + SAME_INCIDENT_MS);
                let is_same_need = match tile.cause {
                    Some(_) => !(is_late || (wait.was_in_front && wait.tile.key != tile.key)),
                    None => wait.tile.reason == tile.reason,
                };
                wait.tile.mark == tile.mark && (is_same_need || wait.told_ms.is_none())
            });
            self.waits.insert(key.clone(), same.map_or(new, |wait| Wait { tile: tile.clone(), rank, ..wait }));
        }
        self.has_started = true;
    }

    pub fn note_in_front(&mut self, tile: &Tile) {
        self.waits.values_mut().filter(|wait| wait.tile.key == tile.key).for_each(|wait| wait.was_in_front = true);
    }

    fn news_due_ms(&self, settings: &Notifications) -> Option<i64> {
        let untold = self.waits.values().filter(|wait| wait.told_ms.is_none()).map(|wait| wait.began_ms);
        let (first, last) = (untold.clone().min()?, untold.max()?);
        let delay = delay_ms(settings);
        Some((first + delay).max((last + BURST_GAP_MS.min(delay)).min(first + LONGEST_HOLD_MS)))
    }

    fn reminder_ms(wait: &Wait, settings: &Notifications) -> Option<i64> {
        let is_wanted = settings.remind_minutes > 0 && wait.tile.urgent && !wait.is_reminded;
        wait.told_ms.filter(|_| is_wanted).map(|told| told + i64::from(settings.remind_minutes) * 60_000)
    }

    /// When [`Notifier::take_due`] will have something.
    pub fn due_ms(&self, settings: &Notifications) -> Option<i64> {
        self.waits.values().filter_map(|wait| Self::reminder_ms(wait, settings)).chain(self.news_due_ms(settings)).min()
    }

    /// The sessions to tell of now, in the board's order. A pause drops them rather than saving them up.
    pub fn take_due(&mut self, settings: &Notifications, now_ms: i64) -> Vec<Tile> {
        let has_news = self.news_due_ms(settings).is_some_and(|ms| ms <= now_ms);
        let take = |wait: &mut Wait| {
            let is_reminder = Self::reminder_ms(wait, settings).is_some_and(|ms| ms <= now_ms);
            let is_due = is_reminder
                || (has_news
                    && wait.told_ms.is_none()
                    && (wait.tile.urgent || wait.began_ms + delay_ms(settings).min(FINISH_CONFIRMED_MS) <= now_ms));
            wait.is_reminded |= is_reminder;
            wait.told_ms = wait.told_ms.or(is_due.then_some(now_ms));
            (is_due && !settings.paused).then(|| wait.tile.clone())
        };
        let mut waits: Vec<_> = self.waits.values_mut().collect();
        waits.sort_by_key(|wait| wait.rank);
        waits.into_iter().filter_map(take).collect()
    }
}

impl Notice {
    pub fn of(tiles: &[Tile]) -> Option<Self> {
        if let [tile] = tiles {
            let name = text::dotted(&[tile.remote.as_deref().unwrap_or_default(), &tile.name, &tile.ticket]);
            let body = if tile.reason.is_empty() { &tile.state } else { &tile.reason };
            return Some(Self { title: format!("{} {name}", tile.emoji), body: body.clone() });
        }
        let first = tiles.first()?;
        let verb = if tiles.iter().any(|tile| tile.urgent) { "need you" } else { "finished" };
        let names: Vec<_> = tiles.iter().take(NAMES_LISTED).map(|tile| tile.name.as_str()).collect();
        let unlisted = tiles.len() - names.len();
        let more = if unlisted > 0 { format!(" and {unlisted} more") } else { String::new() };
        let shared_reason = if tiles.iter().all(|tile| tile.reason == first.reason) { &first.reason } else { "" };
        Some(Self {
            title: format!("{} sessions {verb}", tiles.len()),
            body: text::dotted(&[shared_reason, &(names.join(", ") + &more)]),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::views::Mark;

    fn tile(name: usize, group: Group) -> Tile {
        let (key, reason, urgent) = (name.to_string(), "rate limit".into(), group == Group::Needs);
        Tile { name: key.clone(), key, reason, group, mark: Mark::Error, urgent, ..Tile::default() }
    }

    /// Each second's board is given by `needs`. Returns when it notified, and of how many.
    fn notices(settings: &Notifications, group: Group, needs: impl Fn(i64) -> usize) -> Vec<(i64, usize)> {
        let mut notifier = Notifier::default();
        let each_second = (0..200).map(|second| {
            notifier.see(
                &(0..needs(second)).map(|name| tile(name, group)).collect::<Vec<_>>(),
                settings,
                second * 1000,
            );
            let is_due = notifier.due_ms(settings).is_some_and(|ms| ms <= second * 1000);
            (second, if is_due { notifier.take_due(settings, second * 1000).len() } else { 0 })
        });
        each_second.filter(|(_, count)| *count > 0).collect()
    }

    #[test]
    fn one_after_a_few_seconds_none_for_a_quick_answer_and_one_for_a_burst() {
        let settings = Notifications::default();
        assert_eq!(notices(&settings, Group::Needs, |second| usize::from(second >= 10)), [(14, 1)]);
        assert_eq!(notices(&settings, Group::Needs, |second| usize::from((10..13).contains(&second))), []);
        assert_eq!(notices(&settings, Group::Needs, |second| (3 * second as usize).min(30)), [(12, 30)]);
        assert_eq!(notices(&settings, Group::Needs, |_| 5), []);
    }

    #[test]
    fn however_short_the_delay_a_pause_between_two_turns_is_no_news() {
        let settings =
            Notifications { finished: true, delay_seconds: 0.1.try_into().unwrap(), ..Notifications::default() };
        assert_eq!(notices(&settings, Group::Finished, |second| usize::from((10..13).contains(&second))), []);
        assert_eq!(notices(&settings, Group::Finished, |second| usize::from(second >= 10)), [(14, 1)]);
        assert_eq!(notices(&settings, Group::Needs, |second| usize::from(second >= 10)), [(11, 1)]);
    }

    #[test]
    fn a_burst_is_named_in_the_order_of_the_board() {
        let (mut notifier, settings) = (Notifier::default(), Notifications::default());
        notifier.see(&[], &settings, 0);
        notifier.see(&[2, 3, 1].map(|name| tile(name, Group::Needs)), &settings, 0);
        assert_eq!(Notice::of(&notifier.take_due(&settings, 60_000)).unwrap().body, "rate limit · 2, 3, 1");
    }

    #[test]
    fn sessions_that_join_an_incident_are_news_only_much_later_or_if_its_first_was_in_front() {
        for (joined_ms, was_in_front, is_news) in
            [(70_000, false, false), (3_600_000, false, true), (70_000, true, true)]
        {
            let (mut notifier, settings) = (Notifier::default(), Notifications::default());
            let first = Tile { cause: Some("limit".into()), ..tile(1, Group::Needs) };
            let both = Tile { key: "limit".into(), reason: "It resets".into(), since_ms: joined_ms, ..first.clone() };
            notifier.see(&[], &settings, 0);
            notifier.see(&[first], &settings, 0);
            let told = notifier.take_due(&settings, 60_000);
            was_in_front.then(|| notifier.note_in_front(&told[0]));
            notifier.see(&[both], &settings, joined_ms);
            assert_eq!((told.len(), notifier.due_ms(&settings).is_some()), (1, is_news));
        }
    }

    #[test]
    fn a_session_that_a_restore_has_queued_is_no_news() {
        let (mut notifier, settings) = (Notifier::default(), Notifications::default());
        let restored = Tile { reminder: Some(crate::status::ReminderKind::CutOff), ..tile(1, Group::Needs) };
        notifier.see(&[], &settings, 0);
        notifier.see(&[restored], &settings, 0);
        assert_eq!(notifier.due_ms(&settings), None);
    }

    #[test]
    fn finished_turns_reminders_and_a_pause_are_settings() {
        let (usual, from_ten) = (Notifications::default(), |second| usize::from(second >= 10));
        assert_eq!(notices(&usual, Group::Finished, from_ten), []);
        assert_eq!(notices(&Notifications { finished: true, ..usual.clone() }, Group::Finished, from_ten), [(14, 1)]);
        assert_eq!(
            notices(&Notifications { remind_minutes: 1, ..usual.clone() }, Group::Needs, from_ten),
            [(14, 1), (74, 1)]
        );
        assert_eq!(notices(&Notifications { paused: true, ..usual }, Group::Needs, from_ten), []);
    }
}
