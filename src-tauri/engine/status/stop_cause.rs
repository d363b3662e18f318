//! Why a turn ended on an error, where that is something which stops many sessions at once.

use super::{Activity, Observed};

const LIMIT_WORDS: [&str; 6] =
    ["usage limit", "rate limit", "hit your", "quota", "too many requests", "resource_exhausted"];
const OUTAGE_WORDS: [&str; 4] = ["overloaded", "server error", "unavailable", "high demand"];
/// Agents use these words when they could not reach their API, or it turned their region away.
const NETWORK_WORDS: [&str; 14] = [
    "connect",
    "econn",
    "enotfound",
    "etimedout",
    "eai_again",
    "timed out",
    "network",
    "fetch failed",
    "socket",
    "proxy",
    "certificate",
    "error sending request",
    "request not allowed",
    "country",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StopCause {
    Limit,
    /// The API answers, with errors of its own.
    Outage,
    Network,
}

impl Observed {
    pub fn stop_cause(&self) -> Option<StopCause> {
        let detail = (self.activity == Activity::Error).then(|| self.detail.to_lowercase())?;
        let says = |words: &[&str]| words.iter().any(|sign| detail.contains(sign));
        let has_code = |codes: &[&str]| detail.split([' ', ':', '(', ')']).any(|word| codes.contains(&word));
        match () {
            () if says(&LIMIT_WORDS) || has_code(&["429"]) => Some(StopCause::Limit),
            () if says(&NETWORK_WORDS) => Some(StopCause::Network),
            () if says(&OUTAGE_WORDS) || has_code(&["500", "502", "503", "504", "529"]) => Some(StopCause::Outage),
            () => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::status::Evidence;

    #[test]
    fn an_error_of_one_session_alone_has_no_cause() {
        for (detail, cause) in [
            ("API error: rate limit · You've hit your 5-hour limit", Some(StopCause::Limit)),
            ("API error: usage limit exceeded", Some(StopCause::Limit)),
            ("API error · 429 slow down", Some(StopCause::Limit)),
            ("API error: server error · 529 Overloaded", Some(StopCause::Outage)),
            ("API error · unexpected status 502: bad gateway", Some(StopCause::Outage)),
            ("API error: server error · Connection error.", Some(StopCause::Network)),
            ("API error: invalid request · 205000 tokens is over the limit of 200000", None),
            ("API error: authentication failed", None),
        ] {
            assert_eq!(Observed::new(Activity::Error, detail, 0, Evidence::Hook).stop_cause(), cause, "{detail}");
        }
        assert_eq!(Observed::new(Activity::Done, "Raised the rate limit", 0, Evidence::Hook).stop_cause(), None);
    }
}
