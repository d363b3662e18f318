//! Each account's limits, as `status usage` and the board give them.

use serde::Serialize;

use crate::sessions::Session;
use crate::status::{AccountLimits, Accounts, LimitWindow};
use crate::{Engine, agents, clock};

#[derive(Clone, Debug, PartialEq, Serialize, ts_rs::TS)]
pub struct Account {
    pub agent: String,
    pub display_name: String,
    /// Its settings folder, which tells two accounts of one agent apart.
    pub folder: String,
    pub as_of: String,
    /// There is at least one, and the shortest comes first.
    pub windows: Vec<AccountWindow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ts_rs::TS)]
pub struct AccountWindow {
    pub minutes: u32,
    pub percent: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub resets_at: Option<String>,
}

/// The accounts for a caller that has no supervisor: what was saved, and what these sessions have written since.
pub fn current_accounts(engine: &Engine, sessions: &[Session]) -> Vec<Account> {
    let mut known = engine.store.limits();
    for (session, limits) in sessions.iter().filter_map(|session| Some((session, session.usage().limits?))) {
        known.offer(session.owner.account(&engine.paths.home, limits), clock::now());
    }
    accounts(&known, clock::now().ms)
}

pub(super) fn accounts(known: &Accounts, now_ms: i64) -> Vec<Account> {
    let window = |&LimitWindow { minutes, percent, resets_ms }: &LimitWindow| AccountWindow {
        minutes,
        percent,
        resets_at: resets_ms.map(clock::iso),
    };
    let account = |AccountLimits { agent, folder, limits }: &AccountLimits| {
        Some(Account {
            agent: agent.clone(),
            display_name: agents::named(agent)?.display_name().to_owned(),
            folder: folder.to_string_lossy().into_owned(),
            as_of: clock::iso(limits.ms),
            windows: limits.open_windows(now_ms).map(window).collect(),
        })
    };
    known.iter().filter_map(account).filter(|account| !account.windows.is_empty()).collect()
}
