//! The commands that need no window. The app and the Toolbelt each list those that their pages may call.

pub mod calls;
pub mod card;
pub mod git;
pub mod history;
pub mod network;
pub mod snapshots;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub fn argument<T: DeserializeOwned>(given: &Value, name: &str) -> Result<T> {
    T::deserialize(&given[name]).with_context(|| format!("the argument {name} is not valid"))
}
