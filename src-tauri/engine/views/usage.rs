//! Each account's limits, as `status usage` and the board give them.

use serde::Serialize;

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
