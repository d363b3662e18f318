//! Bytes that nobody can guess.

use crate::{Result, refusal};

pub fn bytes<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| refusal!("the system gives no random numbers: {error}"))?;
    Ok(bytes)
}
