//! How much of each account's limits is spent. An account is an agent with one settings folder.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Stamp;

/// An agent has a few. This bounds what a broken one can make us store.
const WINDOWS_KEPT: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LimitWindow {
    pub minutes: u32,
    pub percent: f64,
    pub resets_ms: Option<i64>,
}

/// All that an agent said of its account's limits at one time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub ms: i64,
    pub windows: Vec<LimitWindow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AccountLimits {
    pub agent: String,
    pub folder: PathBuf,
    pub limits: Limits,
}

/// The newest word on each account.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Accounts(Vec<AccountLimits>);

impl LimitWindow {
    /// With no time for its reset, a figure holds for the window's length at most.
    fn end_ms(&self, told_ms: i64) -> i64 {
        self.resets_ms.unwrap_or(told_ms.saturating_add(i64::from(self.minutes) * 60_000))
    }
}

impl Limits {
    /// The windows that have not reset, the shortest first.
    pub fn open_windows(&self, now_ms: i64) -> impl Iterator<Item = &LimitWindow> {
        self.windows.iter().filter(move |window| now_ms < window.end_ms(self.ms))
    }
}

impl Accounts {
    /// Returns whether this was news. A word whose windows have all reset is kept too, or an older one would return.
    pub fn offer(&mut self, mut account: AccountLimits, now: Stamp) -> bool {
        let Limits { ms, windows } = &mut account.limits;
        windows.retain(|window| window.minutes > 0 && (0.0..f64::INFINITY).contains(&window.percent));
        windows.sort_by_key(|window| window.minutes);
        windows.truncate(WINDOWS_KEPT);
        // A word from before the clock was set back would outrank all that are true now.
        if windows.is_empty() || now.is_well_before(*ms) {
            return false;
        }
        match self.0.binary_search_by_key(&(&account.agent, &account.folder), |held| (&held.agent, &held.folder)) {
            Ok(index) if self.0[index].limits.ms >= *ms && !now.is_well_before(self.0[index].limits.ms) => {
                return false;
            }
            Ok(index) => self.0[index] = account,
            Err(index) => self.0.insert(index, account),
        }
        true
    }

    pub fn iter(&self) -> impl Iterator<Item = &AccountLimits> {
        self.0.iter()
    }

    /// When the next window resets.
    pub fn recheck_ms(&self, now_ms: i64) -> Option<i64> {
        let all = self.0.iter().map(|account| &account.limits);
        all.flat_map(|limits| limits.open_windows(now_ms).map(|window| window.end_ms(limits.ms))).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Stamp = Stamp { ns: 0, ms: 100_000 };

    fn word(folder: &str, ms: i64, windows: &[(u32, f64, Option<i64>)]) -> AccountLimits {
        let windows = windows.iter().map(|&(minutes, percent, resets_ms)| LimitWindow { minutes, percent, resets_ms });
        AccountLimits { agent: "a".into(), folder: folder.into(), limits: Limits { ms, windows: windows.collect() } }
    }

    fn percents(accounts: &Accounts, now_ms: i64) -> Vec<f64> {
        accounts.iter().flat_map(|account| account.limits.open_windows(now_ms)).map(|window| window.percent).collect()
    }

    #[test]
    fn the_newest_word_on_each_account_wins_but_not_an_empty_or_a_broken_one() {
        let mut accounts = Accounts::default();
        let words = [
            word("/work", 20, &[(10080, 61.0, None), (300, 23.0, None)]),
            word("/work", 10, &[(300, 99.0, None)]),
            word("/home", 5, &[(300, 1.0, None)]),
            word("/work", 30, &[]),
            word("/work", 30, &[(0, 5.0, None), (300, -1.0, None), (300, f64::NAN, None)]),
        ];
        assert_eq!(words.map(|word| accounts.offer(word, NOW)), [true, false, true, false, false]);
        assert_eq!(percents(&accounts, NOW.ms), [1.0, 23.0, 61.0]);
    }

    #[test]
    fn a_window_goes_at_its_reset_or_after_its_length() {
        let mut accounts = Accounts::default();
        accounts.offer(word("/a", 1000, &[(1, 5.0, None), (300, 23.0, Some(2000))]), NOW);
        let at = |ms| (percents(&accounts, ms), accounts.recheck_ms(ms));
        assert_eq!(at(1999), (vec![5.0, 23.0], Some(2000)));
        assert_eq!(at(2000), (vec![5.0], Some(61_000)));
        assert_eq!(at(61_000), (vec![], None));
    }

    #[test]
    fn a_clock_that_is_set_back_holds_up_no_news() {
        let (mut accounts, ahead) = (Accounts::default(), word("/a", 900_000, &[(300, 1.0, None)]));
        assert!(accounts.offer(ahead.clone(), Stamp { ns: 0, ms: 900_000 }));
        assert!(accounts.offer(word("/a", NOW.ms, &[(300, 2.0, None)]), NOW));
        assert!(!accounts.offer(ahead, NOW));
    }
}
